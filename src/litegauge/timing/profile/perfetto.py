"""A profile as a file that Perfetto opens."""

from collections.abc import Sequence
from typing import Any

import msgspec

from litegauge.errors import UsageError
from litegauge.timing.profile.result import OperatorTime


def trace_events(rows: Sequence[OperatorTime], total_ns: float | None, label: str) -> bytes:
    """A typical invoke in the Trace Event format: the rows end to end, beside the whole model."""
    if total_ns is None:
        raise UsageError("a trace needs times, but the log has only ticks", "Give --tick-rate.")
    events: list[dict[str, Any]] = [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": {"name": name}}
        for track, name in ((1, "whole model"), (2, "ops, each timed alone"))
    ]

    def span(track: int, name: str, start: int, ns: int, details: object) -> None:
        place = {"pid": 1, "tid": track, "ts": start / 1000, "dur": ns / 1000}
        events.append({"ph": "X", "name": name, **place, "args": details})

    span(1, f"invoke on {label}", 0, round(total_ns), {})
    start = 0
    for row in rows:
        if row.median_ns is not None:
            span(2, row.name, start, round(row.median_ns), row)
            start += round(row.median_ns)
    return msgspec.json.encode({"traceEvents": events, "displayTimeUnit": "ns"})
