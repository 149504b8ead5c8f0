"""The gate of --fail-if-slower: whether it passed, and what to do if that is undecided."""

from collections.abc import Sequence

from litegauge.results.records import Gate, Notice

# The codes of the warnings with which no gate passes, each with the cause and the next step.
_DOUBTS = {
    "partial-runs": (
        "the times may be of runs that a streaming op ended early. "
        "Compare the means that bench gives."
    ),
    "missing-rows": "B lacks some of A's benchmarks. Measure those too, or save A without them.",
    "partial-estimate": "the estimate does not hold for every op. Measure it with --port.",
}


def judge(limit: float, ratio_high: float, regression: bool, warnings: Sequence[Notice]) -> Gate:
    """Pass only if the ratio's whole interval is within `limit`, a share, and is of whole runs."""
    if regression:
        return "failed"
    if ratio_high > 1 + limit or any(warning.code in _DOUBTS for warning in warnings):
        return "undecided"
    return "passed"


def why_undecided(ratio_high: float, warnings: Sequence[Notice], narrowing: str) -> str:
    """Give the cause and the next step. `narrowing` says how to get a narrower interval."""
    for warning in warnings:
        if warning.code in _DOUBTS:
            return _DOUBTS[warning.code]
    return f"B may be up to {ratio_high - 1:.1%} slower. {narrowing} to settle it."


def narrowing_step(is_live: bool, processes: int | None, is_estimate: bool) -> str:
    """What narrows the ratio's interval, as the start of a sentence."""
    if is_estimate:
        return "Measure on the board with --port"
    if not is_live:
        return "Compare the models themselves"
    return "Raise --max-time" if processes is None else "Raise --processes"
