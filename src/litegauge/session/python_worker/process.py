"""A worker's operating-system process: start it, keep its log, and make sure that it ends."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from functools import cache
from pathlib import Path
from typing import IO, cast

from litegauge.session.parallel import abandoned
from litegauge.session.python_worker import windows
from litegauge.session.python_worker.relay import Relay
from litegauge.worker import boot

# The same fixed text on every machine: the program itself is the first line of standard input.
BOOT_ARGUMENTS = ("-c", "import sys; exec(sys.stdin.buffer.readline())")

# --timeout is for the model's own work. Starting Python and moving data get this much instead.
CHORE_SECONDS = 120.0
_LOG_LINES = 500
_MAX_LINE_BYTES = 8192

log = logging.getLogger("litegauge.runtime")


@cache
def _program(expects_litert: bool) -> bytes:
    """The source of the `worker` package, as one line of Python that installs and runs it."""
    folder = Path(boot.__file__).parent
    sources = {path.stem: path.read_text("utf-8") for path in folder.glob("[a-z]*.py")}
    return f"exec({sources.pop('boot')!a}); boot({sources!a}, {expects_litert})\n".encode()


class Process:
    """A running worker. No read or write blocks past its deadline, because it is killed then."""

    def __init__(
        self, command: list[str], relay: Relay | None = None, *, expects_litert: bool = False
    ) -> None:
        self._abandoned = abandoned.get() or threading.Event()
        if self._abandoned.is_set():
            raise CancelledError
        self._relay = relay
        self.expects_litert = expects_litert  # Then it imports that before it is asked to.
        self.timed_out = False
        self._deadline: float | None = None
        # The newest lines of the log, each with the number of the request that it came in.
        self._lines: deque[tuple[int, str]] = deque(maxlen=_LOG_LINES)
        self._marks = 0  # The requests whose logs are complete.
        self._marked = threading.Condition()
        self._drained = threading.Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._spawn_and_drain, args=(command, started), daemon=True).start()
        self._child = started.result()
        self.pid = self._child.pid
        if sys.platform == "win32":
            self._job = windows.Job(self.pid)
        self.stdin = cast(IO[bytes], self._child.stdin)
        self.stdout = cast(IO[bytes], self._child.stdout)
        self._ended = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()
        self.set_deadline(CHORE_SECONDS)
        with contextlib.suppress(OSError):  # If it is dead already, `await_ready` says so.
            self.stdin.write(_program(expects_litert))
            self.stdin.flush()
        self.set_deadline(None)

    def _spawn_and_drain(
        self, command: list[str], started: "Future[subprocess.Popen[bytes]]"
    ) -> None:
        # Linux ties the child's life to the thread that made it, and this one outlives the child.
        pipe = subprocess.PIPE
        options = self._relay.popen_options() if self._relay else {}
        try:
            child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, **options
            )
        except (OSError, ValueError) as error:
            started.set_exception(error)
            return
        started.set_result(child)
        with cast(IO[bytes], child.stderr) as stream:
            while raw := stream.readline(_MAX_LINE_BYTES):
                self._keep(raw.decode(errors="replace"))
        self._drained.set()
        child.wait()

    def _keep(self, text: str) -> None:
        """Add one line of standard error to the log."""
        line, mark, _ = text.partition(boot.LOG_MARK)
        line = line.rstrip()
        has_started = self._marks > 0  # Until then, the lines are Python's own.
        if line and has_started and self._relay:
            self._relay.print_line(line, stderr=True)
        with self._marked:
            if line:
                self._lines.append((self._marks, line))
                log.debug("%s", line)
            if mark:
                self._marks += 1
            self._marked.notify_all()

    def _watch(self) -> None:
        """Kill the process when its deadline passes, or when its thread is abandoned."""
        while not self._ended.wait(0.1):
            deadline = self._deadline
            self.timed_out = deadline is not None and time.monotonic() > deadline
            if self.timed_out or self._abandoned.is_set():
                self._signal()
                return

    def set_deadline(self, seconds: float | None) -> None:
        """Kill the process unless this is called again within `seconds`. None lifts the limit."""
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def await_ready(self) -> None:
        """Skip whatever a login script printed. Raises EOFError if the worker never starts."""
        while line := self.stdout.readline(_MAX_LINE_BYTES):
            if line.endswith(boot.READY):
                return
        raise EOFError

    def log_of(self, request: int) -> list[str]:
        """What the worker logged during its request of that number, counted from 0."""
        with self._marked:
            if not self._drained.is_set():
                self._marked.wait_for(lambda: self._marks > request, timeout=2)
            return [line for number, line in self._lines if number == request]

    def wait(self, seconds: float) -> int:
        """The exit code, negative for a signal. Kills the process if it does not end in time."""
        self.set_deadline(seconds)
        try:
            return self._child.wait()
        finally:
            self.kill()

    def kill(self) -> None:
        """End the process if it still runs, and release its pipes and threads."""
        self._signal()
        self._child.wait()
        self._ended.set()
        self._drained.wait(1)
        if self._relay:
            self._relay.close()
        for stream in (self.stdin, self.stdout):
            with contextlib.suppress(OSError):
                stream.close()

    def _signal(self) -> None:
        if self._child.returncode is not None:
            return
        # The whole job or group, since --python may name a wrapper script.
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                self._job.kill()
                self._child.kill()  # In case Windows refused it a job.
            else:
                os.killpg(self._child.pid, signal.SIGKILL)


_early: list[Process] = []  # The worker that `head_start` started, until a session takes it.


@contextlib.contextmanager
def head_start(*, expects_litert: bool) -> Iterator[None]:
    """Let a local worker do its imports on another core while this process does its own."""
    with contextlib.suppress(OSError):  # `start` will meet the same error, and report it.
        _early.append(Process([sys.executable, *BOOT_ARGUMENTS], expects_litert=expects_litert))
    try:
        yield
    finally:
        while _early:
            _early.pop().kill()


def start(command: list[str], relay: Relay | None, *, is_litert: bool) -> Process:
    """Start a worker, or hand over the one that got a head start."""
    is_plain = relay is None and command == [sys.executable, *BOOT_ARGUMENTS]
    has_match = bool(_early) and (is_litert or not _early[0].expects_litert)
    # The early worker would not end with a thread that is abandoned.
    if has_match and is_plain and abandoned.get() is None:
        return _early.pop()
    return Process(command, relay)
