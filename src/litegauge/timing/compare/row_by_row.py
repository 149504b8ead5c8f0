"""Join the comparisons of the rows of two saved results into one result."""

from collections.abc import Sequence

import msgspec

from litegauge.results.records import Notice
from litegauge.timing.compare.result import BenchmarkChange, CompareResult
from litegauge.timing.compare.saved_rows import Pairing
from litegauge.units import listed

_VERDICTS_BY_CONCERN = ("faster", "same", "inconclusive", "slower")


def joined(results: Sequence[CompareResult], pairing: Pairing) -> CompareResult:
    """Make the worst row's result stand for all. `results` has one for each of `pairing.both`."""
    if len(results) == 1 and not pairing.only_in_a and not pairing.only_in_b:
        return results[0]
    warnings = list(dict.fromkeys(warning for each in results for warning in each.warnings))
    if pairing.only_in_a:
        message = f"B lacks {listed(pairing.only_in_a)}. It failed there, or was not measured."
        warnings.append(Notice("missing-rows", message))
    names = [a.name for a, _ in pairing.both]
    return msgspec.structs.replace(
        max(results, key=_concern),
        warnings=warnings,
        benchmarks=list(map(_change, names, results)),
        only_in_a=pairing.only_in_a,
        only_in_b=pairing.only_in_b,
    )


def _concern(result: CompareResult) -> tuple[int, float]:
    """Rank a row by its verdict, with a regression above any, and then by its ratio."""
    rank = len(_VERDICTS_BY_CONCERN)
    if not result.regression:
        rank = _VERDICTS_BY_CONCERN.index(result.verdict)
    return rank, result.ratio


def _change(name: str, result: CompareResult) -> BenchmarkChange:
    return BenchmarkChange(
        name=name,
        a=result.a,
        b=result.b,
        ratio=result.ratio,
        ratio_low=result.ratio_low,
        ratio_high=result.ratio_high,
        verdict=result.verdict,
        gate=result.gate,
    )
