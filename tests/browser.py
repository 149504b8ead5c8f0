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


class Browser:
    def __init__(self, process):
        self._process, self._pending, self._count, self._session = process, b"", 0, {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def _next(self):
        while b"\0" not in self._pending:
            assert select.select([self._process.stdout], [], [], 60)[0], "Chromium is silent"
            more = os.read(self._process.stdout.fileno(), 2**20)
            assert more, "Chromium ended"
            self._pending += more
        text, _, self._pending = self._pending.partition(b"\0")
        self.events.append(message := json.loads(text))
        return message

    def call(self, method, **params):
        self._count += 1
        request = {"id": self._count, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (reply := self._next()).get("id") != self._count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, width=1100, scheme="light", scale=1):
        size = {"width": width, "height": 800, "deviceScaleFactor": scale, "mobile": width < 500}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self._next()

    def heard(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")


@contextlib.contextmanager
def browser(profile):
    # Chromium talks on descriptors 3 and 4.
    script = (
        f'exec "$0" {_FLAGS} {_OFFLINE} --user-data-dir="$1" 3<&0 4>&1 >/dev/null 2>&1 </dev/null'
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(
        ["sh", "-c", script, CHROMIUM, profile], start_new_session=True, **pipes
    ) as process:
        try:
            yield Browser(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
