"""What Windows has in place of process groups and signals."""

import ctypes
import sys

CTRL_C_EXIT_CODE = 0xC000013A

# A crashed process exits with the status of its exception. These are named as in ntstatus.h.
_CRASHES = {
    0x80000003: "STATUS_BREAKPOINT",
    0xC0000005: "STATUS_ACCESS_VIOLATION",
    0xC0000006: "STATUS_IN_PAGE_ERROR",
    0xC0000017: "STATUS_NO_MEMORY",
    0xC000001D: "STATUS_ILLEGAL_INSTRUCTION",
    0xC0000094: "STATUS_INTEGER_DIVIDE_BY_ZERO",
    0xC0000095: "STATUS_INTEGER_OVERFLOW",
    0xC00000FD: "STATUS_STACK_OVERFLOW",
    0xC0000135: "STATUS_DLL_NOT_FOUND",
    0xC0000374: "STATUS_HEAP_CORRUPTION",
    0xC0000409: "STATUS_STACK_BUFFER_OVERRUN, as abort() does",
}
_FIRST_EXCEPTION_STATUS = 0x80000000


def crash_name(exit_code: int) -> str | None:
    """The exception that this exit code stands for, or None if the process chose to exit."""
    if exit_code < _FIRST_EXCEPTION_STATUS:
        return None
    return _CRASHES.get(exit_code, f"exception 0x{exit_code:08X}")


if sys.platform == "win32":
    _EXTENDED_LIMIT_INFORMATION = 9
    _DIE_ON_UNHANDLED_EXCEPTION = 0x400  # Or a dialog could hold a crashed worker.
    _KILL_ON_JOB_CLOSE = 0x2000
    _SET_QUOTA_AND_TERMINATE = 0x101  # The rights that it takes to put a process in a job.

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64 bits, of which only the flags are used."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("others", ctypes.c_int64 * 15),
        )

    class Job:
        """A process and all that it starts. They end with this process, even if it is killed."""

        def __init__(self, pid: int) -> None:
            self._kernel = kernel = ctypes.WinDLL("kernel32")
            self._handle = kernel.CreateJobObjectW(None, None)
            limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
            kernel.SetInformationJobObject(
                self._handle,
                _EXTENDED_LIMIT_INFORMATION,
                ctypes.byref(limits),
                ctypes.sizeof(limits),
            )
            process = kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)
            kernel.AssignProcessToJobObject(self._handle, process)
            kernel.CloseHandle(process)

        def __del__(self) -> None:
            self._kernel.CloseHandle(self._handle)

        def kill(self) -> None:
            """End all of them."""
            self._kernel.TerminateJobObject(self._handle, 1)
