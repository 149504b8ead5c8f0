"""Headless Chromium, driven through its DevTools pipe."""

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_FLAGS = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --remote-debugging-pipe"
_OFFLINE = "--disable-background-networking --no-first-run --disable-component-update"
_TIMEOUT_SECONDS = 60
_PHONE_WIDTH = 500  # A narrower window is emulated as a phone's.


class Browser:
    """One tab. Its messages are JSON, each ended by a NUL byte."""

    def __init__(self, process):
        self._process = process
        self._unread = b""
        self._last_id = 0
        self._messages = []  # All that came since the page was opened.
        self._tab = {}  # Until this names the tab, calls go to the browser itself.
        target = self.call("Target.createTarget", url="about:blank")
        self._tab = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def call(self, method, **params):
        """Call a DevTools method, and return its result."""
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": params, **self._tab}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        reply = self._receive()
        while reply.get("id") != self._last_id:
            reply = self._receive()
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, width=1100, scheme="light", scale=1):
        """Load a file in a window of this width and colour scheme, and wait until it is loaded."""
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=800,
            deviceScaleFactor=scale,
            mobile=width < _PHONE_WIDTH,
        )
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self._messages.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self._receive()

    def heard(self, *events):
        """List the parameters of each of these events that came since the page was opened."""
        return [each["params"] for each in self._messages if each.get("method") in events]

    def value(self, expression):
        """Evaluate JavaScript in the page."""
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def _receive(self):
        pipe = self._process.stdout
        while b"\0" not in self._unread:
            readable, _, _ = select.select([pipe], [], [], _TIMEOUT_SECONDS)
            assert readable, "Chromium is silent"
            more = os.read(pipe.fileno(), 2**20)
            assert more, "Chromium ended"
            self._unread += more
        text, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(text)
        self._messages.append(message)
        return message


@contextlib.contextmanager
def browser(profile):
    """Start Chromium with its profile in this folder, and end all its processes afterwards."""
    # Chromium talks on descriptors 3 and 4.
    redirections = "3<&0 4>&1 >/dev/null 2>&1 </dev/null"
    script = f'exec "$0" {_FLAGS} {_OFFLINE} --user-data-dir="$1" {redirections}'
    with subprocess.Popen(
        ["sh", "-c", script, CHROMIUM, profile],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
    ) as process:
        try:
            yield Browser(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
