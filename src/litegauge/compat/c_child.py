"""The process behind one call of the C API. benchmark_c_api.c holds the other end."""

import json
import os
import select
import signal
import socket
import struct
import sys
import threading
from contextlib import suppress
from typing import Any

from litegauge.compat import log
from litegauge.compat.benchmark_model.flags import FLAGS
from litegauge.compat.benchmark_model.main import benchmark, initialize, prepare
from litegauge.compat.benchmark_model.measurement import Measurement
from litegauge.compat.flags import Flags, read
from litegauge.errors import LitegaugeError
from litegauge.timing.bench.listeners import Audience, Listener, RunType

_STAT = "?qqqqqqd?dq"
_RESULTS = struct.Struct(f"@{_STAT}{_STAT}qQd")


def main() -> None:
    """The arguments are the mode, the flags that earlier calls set, and this call's arguments."""
    # Ctrl-C is the host's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # An ignored SIGCHLD is inherited, and would hide a worker's crash at exit.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    threading.Thread(target=_end_with_host, daemon=True).start()
    mode, earlier, *arguments = sys.argv[1:]
    with socket.socket(fileno=os.dup(0)) as link, suppress(ConnectionError):
        link.sendall(b"0" if _serve(link, mode, json.loads(earlier), arguments) else b"1")


def _end_with_host() -> None:
    """Exit once the socket closes, even in the middle of a phase. The worker then exits too."""
    watch = select.poll()
    watch.register(0, select.POLLHUP)
    watch.poll()
    os._exit(1)


def _serve(link: socket.socket, mode: str, earlier: dict[str, Any], arguments: list[str]) -> bool:
    def tell(event: bytes) -> None:
        link.sendall(event)
        if not link.recv(1):
            raise ConnectionResetError

    flags = Flags(FLAGS).changed(**earlier)
    if not read(flags, "benchmark_model", arguments):
        return False
    kept = json.dumps(flags.given).encode()
    tell(b"p" + struct.pack("@I", len(kept)) + kept)
    hooks: dict[str, Any] = {
        "on_benchmark_start": lambda _: tell(b"s"),
        "on_benchmark_end": lambda found: tell(b"E" + _results(found)),
    }
    if mode == "step":
        hooks["on_single_run_start"] = lambda kind: tell(b"w" if kind is RunType.WARMUP else b"r")
        hooks["on_single_run_end"] = lambda: tell(b"e")
    try:
        if mode == "init":
            initialize(flags, prepare(flags))
        else:
            benchmark(flags, prepare(flags), Audience([Listener(**hooks)]))
    except LitegaugeError as error:
        log.failure(error)
        return False
    return True


def _results(found: Measurement) -> bytes:
    figures = found.startup_us, found.input_bytes, found.throughput_mib_per_s
    return _RESULTS.pack(*found.regular, *found.warmup, *figures)
