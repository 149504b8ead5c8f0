"""Set up the process of the program `litegauge`, so that no way of ending it loses work."""

import atexit
import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn, TextIO

if TYPE_CHECKING:
    from typing_extensions import Buffer

SIGNAL_EXIT_BASE = 128  # A shell reports the end by a signal as this plus the signal's number.

_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGBREAK")
_RUNS_USERS_CODE = "litegauge.tensors.streams.preprocess"
_READER_GONE = (errno.EPIPE, errno.EINVAL)  # The second is what Windows says.
_REPEAT_SECONDS = 0.1


class _Signalled(SystemExit):
    """What an ending signal raises.

    Some code drops any exception, as numpy's does while it is imported. So if this one is freed
    before it has reached the top of the program, its signal is sent again.
    """

    def __init__(self, number: int) -> None:
        super().__init__(SIGNAL_EXIT_BASE + number)
        self.number = number
        self.has_arrived = False

    def __del__(self) -> None:
        if not self.has_arrived:
            timer = threading.Timer(_REPEAT_SECONDS, os.kill, (os.getpid(), self.number))
            timer.daemon = True
            timer.start()


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """End by an exception, as for Ctrl-C, so that no worker and no partial file is left."""
    for name in _ENDING_SIGNALS:
        number = getattr(signal, name, None)  # Windows has SIGBREAK for SIGHUP.
        # nohup starts a program with the signal ignored, and that must hold.
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _exit_by_signal)
    try:
        yield
    except _Signalled as signalled:
        signalled.has_arrived = True
        raise


def _exit_by_signal(number: int, frame: object) -> None:
    raise _Signalled(number)


def exit_quickly(code: int) -> NoReturn:
    """Exit without freeing every module, which takes a twentieth of a short command's time."""
    # A user's script may count on that to close its files, and a profiler on getting control back.
    if _RUNS_USERS_CODE in sys.modules or sys.getprofile() or sys.gettrace():
        sys.exit(code)
    atexit._run_exitfuncs()  # These remove temporary files.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


def prepare_streams() -> None:
    """Make standard output and error take any text, even if nobody reads them.

    A reader such as `head` may leave early. The command's files and its exit code still count.
    """
    _fill_closed_descriptors()
    sys.stdout = _prepared(sys.stdout, descriptor=1)
    sys.stderr = _prepared(sys.stderr, descriptor=2)


def _fill_closed_descriptors() -> None:
    """A new file gets the lowest free descriptor, and must not become a standard stream."""
    descriptor = os.open(os.devnull, os.O_RDWR)
    while descriptor <= 2:
        os.set_inheritable(descriptor, True)
        descriptor = os.open(os.devnull, os.O_RDWR)
    os.close(descriptor)


def _prepared(stream: TextIO | None, descriptor: int) -> TextIO:
    # A name from a model may hold characters that the stream's encoding lacks.
    errors = "backslashreplace"
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors=errors)
        return stream
    file = _QuietPipe(descriptor, "w", closefd=False)
    encoding = stream.encoding if stream else "utf-8"
    return io.TextIOWrapper(io.BufferedWriter(file), encoding, errors, line_buffering=True)


class _QuietPipe(io.FileIO):
    """A pipe or a file that drops what it cannot write. A reader that has gone is no error."""

    _has_failed = False

    def write(self, data: "Buffer", /) -> int:
        if not self._has_failed:
            try:
                return super().write(data)
            except OSError as error:
                if error.errno not in _READER_GONE:
                    self._has_failed = True  # Or the flush at exit would report it again.
                    raise
        return memoryview(data).nbytes
