"""Open a serial port, or say why that cannot be done."""

import contextlib
import errno
import os

import serial

from litegauge.errors import UsageError
from litegauge.units import listed

_READ_SECONDS = 0.02
# A USB board takes no bytes while it is busy. The longest frame needs 4.3 s at 9,600 baud.
_WRITE_SECONDS = 5.0


def open_port(name: str, baud: int) -> serial.Serial:
    """Open the port for this program alone. A read from it waits only for a moment."""
    write_seconds = None if name.lower().startswith("rfc2217:") else _WRITE_SECONDS  # It has none.
    try:
        return serial.serial_for_url(
            name, baud, timeout=_READ_SECONDS, write_timeout=write_seconds, exclusive=True
        )
    except (OSError, ValueError, OverflowError) as error:
        problem, step = _explain(name, error)
        raise UsageError(problem, f"{step} {_ports_there_are()}") from None


def close_port(port: serial.Serial) -> None:
    """Close a port, even one that has vanished."""
    # The system would wait for the board to take what is unsent. termios has errors of its own.
    with contextlib.suppress(Exception):
        port.reset_output_buffer()
    with contextlib.suppress(OSError):
        port.close()


def _explain(name: str, error: Exception) -> tuple[str, str]:
    """The problem and the next step."""
    number = getattr(error, "errno", None)
    if os.path.isdir(name):  # noqa: PTH112  Path.is_dir raises for a name that is too long.
        return f"cannot open {name} as a serial port: it is a folder", "Check --port."
    # On Windows pyserial only quotes the system's error, and "access denied" means busy.
    if number == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"there is no serial port {name}", "Check the name and the cable."
    if number in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"serial port {name} is busy", "Close the program that has it, such as a monitor."
    if number in (errno.EACCES, errno.EPERM):
        step = f"Join the group that 'ls -lL {name}' shows, often dialout, and log in again."
        return f"you have no permission to use serial port {name}", step
    reason = os.strerror(number) if number else str(error.__context__ or error)
    return f"cannot open {name} as a serial port: {reason}", "Check --port and --baud."


def _ports_there_are() -> str:
    from serial.tools.list_ports import comports

    names = [
        port.device if port.description == "n/a" else f"{port.device} ({port.description})"
        for port in sorted(comports())
    ]
    return f"The ports here: {listed(names)}." if names else "This computer has no serial ports."
