"""An estimate of time in words, as `fit`, `profile` and `compare` show it."""

from collections.abc import Iterable

from litegauge.hardware.estimate import Estimate
from litegauge.render.words import duration_range
from litegauge.units import duration, magnitude, megahertz


def estimated_time(estimate: Estimate) -> str:
    """The latency with its range and its rate; or else the cycles; or else that there is none."""
    if estimate.cycles is None:
        return "no estimate"
    bound = "at least " if estimate.unestimated_operators else ""
    if estimate.latency_ns is None:
        advice = "" if estimate.clock_hz else "; --clock or --board turns that into a time"
        return f"estimated at {bound}{magnitude(estimate.cycles)} cycles{advice}"
    assert estimate.latency_low_ns and estimate.latency_high_ns
    if bound:
        return f"estimated at {duration(estimate.latency_ns)} or more"
    span = duration_range(estimate.latency_low_ns, estimate.latency_high_ns)
    rate = 1e9 / estimate.latency_ns
    runs = f"{rate:,.0f}" if rate >= 100 else f"{rate:.2g}"
    return f"estimated at {duration(estimate.latency_ns)} ({span}), or {runs} runs a second"


def evidence(estimates: Iterable[Estimate | None]) -> str:
    """Say that these times are estimates, and what they rest on. It is empty if there are none."""
    texts = dict.fromkeys(each.evidence for each in estimates if each and each.evidence)
    return " ".join(["The time is an estimate, not a measurement.", *texts]) if texts else ""


def processor(estimate: Estimate) -> str:
    """The core, the clock and the build that an estimate is for."""
    words = [f"the {estimate.build} build of {estimate.target}"]
    if estimate.core:
        words.append(f"on {estimate.core}")
    if estimate.clock_hz:
        words.append(f"at {megahertz(estimate.clock_hz)}")
    return " ".join(words)
