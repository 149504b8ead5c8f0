"""Pass on what a runtime or a delegate prints in a local worker, and say on which stream."""

import os
import sys
import tempfile
from typing import Any, Protocol

from litegauge.worker import boot


class LinePrinter(Protocol):
    """Takes one line. It may be called on another thread, and must not raise."""

    def __call__(self, line: str, *, stderr: bool) -> None: ...


class Relay:
    """Holds a worker's standard output in a file, since its pipe carries the protocol."""

    def __init__(self, print_line: LinePrinter) -> None:
        self.print_line = print_line
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._passed_bytes = 0

    def popen_options(self) -> dict[str, Any]:
        """The keywords with which to start the worker."""
        # This turns off the buffer of C's printf too, whose lines would come late or be lost.
        environment = os.environ | {"PYTHONUNBUFFERED": "1"}
        if sys.platform == "win32":  # A child cannot be given a descriptor there.
            return {"env": environment}
        environment[boot.OUTPUT_VARIABLE] = str(self._file.fileno())
        return {"env": environment, "pass_fds": [self._file.fileno()]}

    def pass_output(self) -> None:
        """Pass on the standard output since the last call."""
        if self._file.closed:
            return
        self._file.seek(self._passed_bytes)
        data = self._file.read()
        self._passed_bytes += len(data)
        for line in data.decode(errors="replace").splitlines():
            self.print_line(line, stderr=False)

    def close(self) -> None:
        """Pass on the rest, once the worker has ended. This can be repeated."""
        self.pass_output()
        self._file.close()
