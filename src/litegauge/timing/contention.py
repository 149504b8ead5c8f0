"""Notice when other programs took the CPU during timed runs.

A long run that is always interrupted looks steady, so the spread of the times would miss this.
"""

from collections.abc import Iterator, Sequence

from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.protocol import Session

_MIN_CPU_SHARE = 0.85  # CPU time over the time of the runs.
_MIN_TIMED_NS = 200e6  # Below this, some systems' CPU clocks are too coarse.


def cpu_ns_since(session: Session, earlier_ns: int | None) -> int | None:
    """The runtime's CPU time since an earlier `cpu_ns()`, or None if it shares no CPU."""
    if earlier_ns is None:
        return None
    later_ns = session.cpu_ns()
    return None if later_ns is None else later_ns - earlier_ns


def contention_warnings(
    config: RuntimeConfig, cpu_times_ns: Sequence[int | None], timed_ns: float
) -> Iterator[Notice]:
    """Warn if the sessions' CPU times fall well short of `timed_ns`, the sum of all their runs."""
    known = [cpu_ns for cpu_ns in cpu_times_ns if cpu_ns is not None]
    if len(known) < len(cpu_times_ns):
        return
    if config.may_wait or timed_ns <= _MIN_TIMED_NS:
        return
    cpu_ns = sum(known)
    if cpu_ns < _MIN_CPU_SHARE * timed_ns:
        yield Notice(
            "shared-cpu",
            f"The runtime had a CPU for only {cpu_ns / timed_ns:.0%} of the timed runs, so other "
            "programs' time is in these figures. Close them.",
        )
