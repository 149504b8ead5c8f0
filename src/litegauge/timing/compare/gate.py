"""The gate of --fail-if-slower: whether it passed, and what to do if that is undecided."""

from collections.abc import Sequence

from litegauge.results.records import Gate, Notice


def judge(limit: float, ratio_high: float, regression: bool, warnings: Sequence[Notice]) -> Gate:
    """Pass only if the ratio's whole interval is within `limit`, a share, and is of whole runs."""
    if regression:
        return "failed"
    if ratio_high > 1 + limit or _has_partial_runs(warnings):
        return "undecided"
    return "passed"


def why_undecided(ratio_high: float, warnings: Sequence[Notice], narrowing: str) -> str:
    """Give the cause and the next step. `narrowing` says how to get a narrower interval."""
    if _has_partial_runs(warnings):
        return (
            "the times may be of runs that a streaming op ended early. "
            "Compare the means that bench gives."
        )
    return f"B may be up to {ratio_high - 1:.1%} slower. {narrowing} to settle it."


def narrowing_step(interleaved: bool, processes: int | None) -> str:
    """What narrows the ratio's interval, as the start of a sentence."""
    if not interleaved:
        return "Compare the models themselves"
    return "Raise --max-time" if processes is None else "Raise --processes"


def _has_partial_runs(warnings: Sequence[Notice]) -> bool:
    return any(warning.code == "partial-runs" for warning in warnings)
