"""Notice when other programs took the CPU during timed runs."""

from collections.abc import Iterator

from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig

_OWN_CPU = 0.85  # CPU time over the time of the runs.
_LONG_ENOUGH_NS = 200e6  # Shorter than this, some systems' CPU clocks are too coarse.


def contention(config: RuntimeConfig, cpu_ns: float, timed_ns: float) -> Iterator[Notice]:
    """A long run that is always interrupted looks steady, so the spread alone would miss this."""
    if not config.may_wait and timed_ns > _LONG_ENOUGH_NS and cpu_ns < _OWN_CPU * timed_ns:
        yield Notice(
            "shared-cpu",
            f"The runtime had a CPU for only {cpu_ns / timed_ns:.0%} of the timed runs, so other "
            "programs' time is in these figures. Close them.",
        )
