"""Write a profile in the Trace Event format, which Perfetto opens."""

from typing import Any

import msgspec

from litegauge.backends import recorded_backend
from litegauge.errors import UsageError
from litegauge.timing.profile.result import ProfileResult

_PROCESS = 1
_WHOLE_TRACK = 1
_OPS_TRACK = 2


def trace_json(result: ProfileResult) -> bytes:
    """Lay out a typical invoke: the rows end to end on one track, the whole model on another."""
    if result.total_ns is None:
        hint = "Give --tick-rate for a log, or --clock for a target."
        raise UsageError("a trace needs times, but there are only ticks or cycles", hint)
    events = [
        _track_name(_WHOLE_TRACK, "whole model"),
        _track_name(_OPS_TRACK, f"ops, {_method(result)}"),
        _span(_WHOLE_TRACK, f"invoke on {result.label}", 0, round(result.total_ns), details={}),
    ]
    start_ns = 0
    for row in result.operators:
        if row.median_ns is not None:
            duration_ns = round(row.median_ns)
            events.append(_span(_OPS_TRACK, row.name, start_ns, duration_ns, details=row))
            start_ns += duration_ns
    return msgspec.json.encode({"traceEvents": events, "displayTimeUnit": "ns"})


def _method(result: ProfileResult) -> str:
    if result.estimate:
        return "estimated"
    is_logged = result.runtime_host is None
    if is_logged or recorded_backend(result.settings["backend"]).has_native_profiler:
        return "timed by the runtime's profiler"
    return "each timed alone"


def _track_name(track: int, name: str) -> dict[str, Any]:
    """A metadata event. The format calls a track a thread."""
    return {"ph": "M", "name": "thread_name", "pid": _PROCESS, "tid": track, "args": {"name": name}}


def _span(
    track: int, name: str, start_ns: int, duration_ns: int, details: object
) -> dict[str, Any]:
    """A complete event. The format counts in microseconds."""
    return {
        "ph": "X",
        "name": name,
        "pid": _PROCESS,
        "tid": track,
        "ts": start_ns / 1000,
        "dur": duration_ns / 1000,
        "args": details,
    }
