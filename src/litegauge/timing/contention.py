"""Notice when other programs took the CPU during timed runs.

A long run that is always interrupted looks steady, so the spread of the times would miss this.
"""

from collections.abc import Iterator, Sequence

from litegauge.results.records import Notice
from litegauge.session.protocol import CpuUse, Session

_MIN_CPU_SHARE = 0.85  # CPU time over wall time.
_MIN_WALL_NS = 200e6  # Below this, some systems' CPU clocks are too coarse.

IN_THE_FIGURES = "Other programs' time is in these figures. Close them."
LEFT_OUT = "These figures are CPU time, which leaves out the waiting."


def cpu_use_since(session: Session, earlier: CpuUse | None) -> CpuUse | None:
    """The runtime's use of a CPU since an earlier `cpu_use()`. None if that tells nothing."""
    if earlier is None or session.config.may_wait:
        return None
    later = session.cpu_use()
    assert later is not None
    return CpuUse(later.cpu_ns - earlier.cpu_ns, later.wall_ns - earlier.wall_ns)


def short_cpu_share(uses: Sequence[CpuUse | None]) -> float | None:
    """The share of the time for which the sessions had a CPU, if it was surely short of all."""
    cpu_ns = sum(use.cpu_ns for use in uses if use)
    wall_ns = sum(use.wall_ns for use in uses if use)
    if wall_ns <= _MIN_WALL_NS:
        return None
    return short_share(cpu_ns, wall_ns)


def short_share(cpu_ns: float, wall_ns: float) -> float | None:
    """CPU time over wall time, or None if it is nearly all."""
    return cpu_ns / wall_ns if cpu_ns < _MIN_CPU_SHARE * wall_ns else None


def contention_warnings(cpu_share: float | None, consequence: str) -> Iterator[Notice]:
    """Warn of a short share of the CPU, if there is one. `consequence` is a sentence."""
    if cpu_share is not None:
        finding = f"The runtime had a CPU for only {cpu_share:.0%} of the timed runs."
        yield Notice("shared-cpu", f"{finding} {consequence}")
