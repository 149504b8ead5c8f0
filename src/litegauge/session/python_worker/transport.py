"""The ways to reach a worker: as a child process, or through ssh."""

import shlex
import shutil
import sys
from abc import ABC, abstractmethod

from litegauge.session.config import RuntimeConfig
from litegauge.session.python_worker.process import BOOT_ARGUMENTS

# PR_SET_PDEATHSIG survives an exec. A preexec_fn could set it too, but is unsafe among threads.
_DIE_WITH_PARENT = (
    "import ctypes, os, sys; ctypes.CDLL(None).prctl(1, 9); os.execv(sys.argv[1], sys.argv[1:])"
)


class Transport(ABC):
    """Starts a Python whose standard input and output carry the worker's protocol."""

    python: str | None  # The Python that the user chose, if any.
    address: str | None = None  # The other machine, if it is not this one.
    missing_program_hint: str  # For when the first word of `command` cannot be started.

    @abstractmethod
    def command(self) -> list[str]:
        """The command line to start on this machine."""

    @property
    def place(self) -> str:
        """Where the worker runs, for a message: "on pi@raspberrypi" or "in this environment"."""
        if self.address:
            return f"on {self.address}"
        return f"in {self.python or 'this environment'}"

    @property
    def shares_files(self) -> bool:
        """Whether the worker can open this machine's paths."""
        return self.address is None

    @property
    def is_our_python(self) -> bool:
        """Whether the worker runs in litegauge's own environment."""
        return self.address is None and self.python is None

    def transfer_seconds(self, size_bytes: int) -> float:
        """The time to allow for sending this much."""
        return 0.0

    def may_be_lost_link(self, exit_code: int) -> bool:
        """Whether this exit code can be the transport's own, and not the worker's."""
        return False


class ChildProcess(Transport):
    """A worker on this machine."""

    missing_program_hint = "Check --python."

    def __init__(self, python: str | None) -> None:
        self.python = python

    def command(self) -> list[str]:
        return [self.python or sys.executable, *BOOT_ARGUMENTS]


class Ssh(Transport):
    """A worker on another machine, behind the system's ssh client."""

    missing_program_hint = "Install the OpenSSH client."
    address: str

    _OPTIONS = (
        # A prompt would wait unseen, and a silent link must not wait for the timeout.
        "-oBatchMode=yes",
        "-oConnectTimeout=15",
        "-oServerAliveInterval=5",
        # The rest turn off, as scp does, what a user's configuration sets up for logins.
        "-oRequestTTY=no",  # A terminal would alter the protocol's bytes.
        "-oRemoteCommand=none",  # ssh refuses to run ours beside it.
        "-oPermitLocalCommand=no",  # A local command would share the protocol's pipes.
        "-oClearAllForwardings=yes",  # Connections side by side cannot listen on one port.
        "-oForwardAgent=no",  # The device has no use for the user's keys, or for the display.
        "-oForwardX11=no",
    )
    _SLOWEST_BYTES_PER_SECOND = 2**20
    _OWN_EXIT_CODE = 255  # For a broken link, and also for a command that a signal killed.

    def __init__(self, address: str, python: str | None) -> None:
        self.address = address
        self.python = python

    def command(self) -> list[str]:
        python = self.python or "python3"
        # ssh hands its command to a shell. That starts in the home folder, so ~/ can become ./
        if python.startswith("~/"):
            python = "." + python.removeprefix("~")
        if python.startswith("-"):
            python = f"./{python}"
        remote = "exec " + shlex.join([python, *BOOT_ARGUMENTS])
        return _dying_with_parent(["ssh", *self._OPTIONS, "--", self.address, remote])

    def transfer_seconds(self, size_bytes: int) -> float:
        return size_bytes / self._SLOWEST_BYTES_PER_SECOND

    def may_be_lost_link(self, exit_code: int) -> bool:
        return exit_code == self._OWN_EXIT_CODE


def transport_for(config: RuntimeConfig) -> Transport:
    """Choose the transport that `--host` and `--python` ask for."""
    if config.host:
        return Ssh(config.host, config.python)
    return ChildProcess(config.python)


def _dying_with_parent(command: list[str]) -> list[str]:
    """On Linux, wrap a command so that its program ends with litegauge, even if that is killed."""
    program = shutil.which(command[0])
    if sys.platform == "linux" and program:
        return [sys.executable, "-ISc", _DIE_WITH_PARENT, program, *command[1:]]
    return command
