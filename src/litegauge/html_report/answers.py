"""How fast, is it right, will it fit: each as a few words and a sentence."""

from collections.abc import Iterator, Mapping, Sequence

from litegauge.accuracy.diff.result import DiffResult
from litegauge.catalog.report import Answer, Tone
from litegauge.micro.fit.result import FitResult
from litegauge.render.views import diff, fit
from litegauge.results.records import Result
from litegauge.timing.bench.result import BenchResult
from litegauge.units import duration, listed, size

_Reply = tuple[str, str, Tone]


def answers(results: Sequence[Result], missing: Mapping[str, str]) -> Iterator[Answer]:
    """`missing` has the reason for each kind of result that is not there."""
    replies: dict[str, _Reply] = {
        kind: ("Not known", f"{reason.rstrip('.')}.", "quiet") for kind, reason in missing.items()
    }
    if benches := [each for each in results if isinstance(each, BenchResult)]:
        replies["bench"] = _speed(benches)
    # Of several results of a kind, the worst comes last and so gives the answer.
    for result in sorted(results, key=lambda each: each.exit_code == 1):
        if isinstance(result, DiffResult):
            words = {"identical": "Identical", "rounding": "Only rounding", "mismatch": "Mismatch"}
            tone: Tone = "bad" if result.verdict == "mismatch" else "good"
            sentence = (
                diff.sentence(result).partition(": ")[2]
                if tone == "good"
                else diff.sentence(result)
            )
            replies["diff"] = words[result.verdict], sentence[:1].upper() + sentence[1:], tone
        elif isinstance(result, FitResult):
            replies["fit"] = _room(result)
    for kind, question in (
        ("bench", "How fast?"),
        ("diff", "Is it right?"),
        ("fit", "Will it fit?"),
    ):
        yield Answer(kind, question, *replies[kind])


def _speed(benches: list[BenchResult]) -> _Reply:
    rows = [row for each in benches for row in each.benchmarks if row.model == each.model]
    if not rows:
        reasons = [failure.error for each in benches for failure in each.failures]
        return "Does not run", f"No backend ran it. {''.join(reasons[:1]).rstrip('.')}.", "bad"
    rows.sort(key=lambda row: row.latency.median_ns)
    times = listed((f"{duration(row.latency.median_ns)} on {row.label}" for row in rows), 4)
    where = listed(dict.fromkeys(row.host.cpu for row in rows), 3)
    sentence = f"The median inference takes {times}, measured on {where}."
    tone: Tone = "bad" if any(row.over_budget for row in rows) else "plain"
    return duration(rows[0].latency.median_ns), sentence, tone


def _room(result: FitResult) -> _Reply:
    sentence = fit.sentence(result)
    if result.exit_code:
        is_blocked = any(set(each.targets) & set(result.judged) for each in result.blockers)
        some = "Partly blocked" if any(map(result.fits, result.judged)) else "Blocked"
        return some if is_blocked else "Over budget", sentence, "bad"
    sizes = sorted(result.targets[name].min_arena_bytes or 0 for name in result.judged)
    bound = "" if sizes[0] == sizes[-1] else "Up to "
    is_gated = result.settings.get("max_arena_bytes") is not None
    return f"{bound}{size(sizes[-1])} arena", sentence, "good" if is_gated else "plain"
