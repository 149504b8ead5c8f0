"""The child process behind one call of the C API. benchmark_c_api.c is the other end.

Libraries that are already built import `main` from here by name, so neither it nor the protocol
may change. The child's standard input is a socket to the calling program. The child sends events,
each one byte and maybe a payload. After each but the last, it waits for one byte in reply, so
that the program's callbacks run outside the timing.
"""

import json
import os
import select
import signal
import socket
import struct
import sys
import threading
from contextlib import suppress

from litegauge.compat import log
from litegauge.compat.benchmark_model.flags import FLAGS
from litegauge.compat.benchmark_model.main import Hooks, benchmark, check_loads, prepare
from litegauge.compat.benchmark_model.measurement import Measurement
from litegauge.compat.flags import Flags, parse_or_print_usage
from litegauge.errors import LitegaugeError
from litegauge.timing.bench.listeners import RunType

# The events, under the names that they have in C.
_FLAGS_PARSED = b"p"  # Its payload is a uint32 length, then the given flags as JSON.
_BENCHMARK_START = b"s"
_WARMUP_RUN_START = b"w"
_REGULAR_RUN_START = b"r"
_RUN_END = b"e"
_BENCHMARK_END = b"E"  # Its payload is a TfLiteBenchmarkResults.
_SUCCEEDED = b"0"
_FAILED = b"1"

_LENGTH = struct.Struct("@I")
_INT64_STAT = "?qqqqqqd?dq"  # TfLiteBenchmarkInt64Stat, whose fields are UpstreamStat's.
_RESULTS = struct.Struct(f"@{_INT64_STAT}{_INT64_STAT}qQd")
_STDIN = 0


def main() -> None:
    """Serve one call. The arguments are the mode, earlier calls' flags as JSON, and the call's own.

    Mode "init" only loads the model, "batch" runs the benchmark, and "step" also sends an event
    before and after each run.
    """
    # Ctrl-C is the calling program's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An ignored SIGCHLD is inherited, and would hide a worker's crash at exit.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=_exit_when_caller_is_gone, daemon=True).start()

    mode, earlier_json, *arguments = sys.argv[1:]
    earlier = Flags(FLAGS, json.loads(earlier_json))
    with socket.socket(fileno=os.dup(_STDIN)) as link, suppress(ConnectionError):
        has_succeeded = _serve(_Caller(link), mode, earlier, arguments)
        link.sendall(_SUCCEEDED if has_succeeded else _FAILED)


def _exit_when_caller_is_gone() -> None:
    """Exit once the socket closes, even in the middle of a phase. The worker then exits too."""
    watch = select.poll()
    watch.register(_STDIN, select.POLLHUP)
    watch.poll()
    os._exit(1)


class _Caller:
    """The C program at the other end of the socket. Each method sends it one event."""

    def __init__(self, link: socket.socket) -> None:
        self._link = link

    def flags_parsed(self, flags: Flags) -> None:
        encoded = json.dumps(flags.given).encode()
        self._send(_FLAGS_PARSED + _LENGTH.pack(len(encoded)) + encoded)

    def benchmark_start(self) -> None:
        self._send(_BENCHMARK_START)

    def run_start(self, run_type: RunType) -> None:
        self._send(_WARMUP_RUN_START if run_type is RunType.WARMUP else _REGULAR_RUN_START)

    def run_end(self) -> None:
        self._send(_RUN_END)

    def benchmark_end(self, measurement: Measurement) -> None:
        results = _RESULTS.pack(
            *measurement.regular,
            *measurement.warmup,
            measurement.startup_us,
            measurement.input_bytes,
            measurement.throughput_mib_per_s,
        )
        self._send(_BENCHMARK_END + results)

    def _send(self, event: bytes) -> None:
        self._link.sendall(event)
        reply = self._link.recv(1)
        if not reply:
            raise ConnectionResetError


def _serve(caller: _Caller, mode: str, earlier: Flags, arguments: list[str]) -> bool:
    """Do what the call asks, and return whether it succeeded."""
    flags = parse_or_print_usage("benchmark_model", earlier, arguments)
    if flags is None:
        return False
    caller.flags_parsed(flags)
    hooks = Hooks(
        on_start=caller.benchmark_start,
        on_run_start=caller.run_start if mode == "step" else None,
        on_run_end=caller.run_end if mode == "step" else None,
        on_end=caller.benchmark_end,
    )
    try:
        model = prepare(flags)
        if mode == "init":
            check_loads(flags, model)
        else:
            benchmark(flags, model, hooks)
    except LitegaugeError as error:
        log.failure(error)
        return False
    return True
