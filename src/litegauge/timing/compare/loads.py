"""Time A and then B, each on a board.

Nothing else runs on a board, so turns would cancel no noise. They would only send both models again
and again, to a board whose RAM holds one at a time. A fresh load is the unit of evidence.
"""

import math
from contextlib import ExitStack

from litegauge.progress import progress
from litegauge.timing import clock, stats
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.pairs import MAX_PAIRS, MIN_PAIRS, StoppingRule
from litegauge.timing.compare.turn_timer import SideTimes

_RUNS_PER_LOAD = 32
_SECONDS_PER_LOAD = 0.1
_STEADY_SPREAD = 0.001  # If all loads agree within this share, more of them would add nothing.


def time_loads(side: LiveSide, rule: StoppingRule) -> list[SideTimes]:
    """Time fresh loads of one side, within its half of the rule's time. Sending is not counted."""
    loads = [_time_load(side)]
    end = clock.now() + (rule.max_seconds or math.inf) / 2
    least = rule.pairs or MIN_PAIRS
    most = rule.pairs or MAX_PAIRS
    while len(loads) < least or (len(loads) < most and clock.now() < end and _vary(loads)):
        progress(f"Timing {side.name} on {side.config.label}", len(loads), least)
        loads.append(_time_load(side))
    return loads


def _vary(loads: list[SideTimes]) -> bool:
    medians = [load.median_ns for load in loads]
    return max(medians) > (1 + _STEADY_SPREAD) * min(medians)


def _time_load(side: LiveSide) -> SideTimes:
    with ExitStack() as stack, side.naming_errors():
        session = side.acquire(stack)
        loaded = session.load(side.feed.entry, side.feed.shapes)
        loaded.set_inputs(side.inputs)
        loaded.time(1)  # The first invoke may set things up.
        median_ns = stats.median(loaded.time(_RUNS_PER_LOAD, _SECONDS_PER_LOAD))
        machine = side.machine(session)
        side.release(session, [loaded])
    return SideTimes(
        median_ns=median_ns,
        memory=None,
        machine=machine,
        cut_short=loaded.cut_short > 0,
        has_idle_delegate=False,
        arena_used_bytes=loaded.used_bytes,
    )
