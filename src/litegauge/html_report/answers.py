"""The answers at the top of a report: how fast is the model, is it right, and will it fit?"""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple, TypeVar

from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.evaluate.result import EvaluateResult
from litegauge.catalog.report import Answer, Missing, Tone
from litegauge.micro.fit.result import FitResult
from litegauge.render.views import diff, evaluate, fit_verdict
from litegauge.render.words import duration_range
from litegauge.results.records import ModelInfo, Result
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.units import counted, duration, listed, size

_Result = TypeVar("_Result", bound=Result)

# By the kind of result that answers each.
_QUESTIONS = {"bench": "How fast?", "diff": "Is it right?", "fit": "Will it fit?"}
_CHECK_FAILED = 1  # An exit code.
_MAX_TIMES = 4
_MAX_CPUS = 3


class _Reply(NamedTuple):
    """An `Answer` without its question."""

    headline: str
    sentence: str
    tone: Tone


def answers(
    model: ModelInfo | None, results: Sequence[Result], missing: Sequence[Missing]
) -> list[Answer]:
    """Answer the three questions. `missing` has the reason for each kind that has no result.

    A result of `evaluate` adds a fourth.
    """
    replies = {each.kind: _Reply("Not known", _ended(each.reason), "quiet") for each in missing}
    benches = [result for result in results if isinstance(result, BenchResult)]
    diffs = [result for result in results if isinstance(result, DiffResult)]
    fits = [result for result in results if isinstance(result, FitResult)]
    if benches:
        replies["bench"] = _how_fast(model, benches)
    if diffs:
        replies["diff"] = _is_it_right(_deciding(diffs))
    if fits:
        replies["fit"] = _will_it_fit(_deciding(fits))
    questions = dict(_QUESTIONS)
    evaluations = [result for result in results if isinstance(result, EvaluateResult)]
    if evaluations:
        questions["evaluate"] = "How accurate?"
        replies["evaluate"] = _how_accurate(_deciding(evaluations))
    return [
        Answer(kind, question, *replies[kind])
        for kind, question in questions.items()
        if kind in replies
    ]


def _deciding(results: Sequence[_Result]) -> _Result:
    """Choose among results of one kind: the last whose check failed, or else the last of all."""
    failed = [result for result in results if result.exit_code == _CHECK_FAILED]
    return failed[-1] if failed else results[-1]


def _ended(words: str) -> str:
    """End some words with exactly one full stop."""
    return f"{words.rstrip('.')}."


def _how_fast(model: ModelInfo | None, results: Sequence[BenchResult]) -> _Reply:
    benchmarks: list[Benchmark] = []
    errors: list[str] = []
    for result in results:
        # A bench may also have timed other models than the report's.
        benchmarks += [
            each for each in result.benchmarks if model is None or each.model.sha256 == model.sha256
        ]
        errors += [failure.error for failure in result.failures]
    if not benchmarks:
        first_error = errors[0] if errors else ""
        return _Reply("Does not run", f"No backend ran it. {_ended(first_error)}", "bad")

    benchmarks.sort(key=lambda each: each.latency.median_ns)
    cpus = listed(dict.fromkeys(each.host.cpu for each in benchmarks), _MAX_CPUS)
    tone: Tone = "bad" if any(each.over_budget for each in benchmarks) else "plain"
    fastest = benchmarks[0]
    slowest = benchmarks[-1]
    if model is None:
        headline = duration_range(fastest.latency.median_ns, slowest.latency.median_ns)
        sentence = (
            f"The fastest median is that of {_title(fastest)}, and the slowest that of "
            f"{_title(slowest)}, measured on {cpus}."
        )
        if errors:
            sentence += f" {counted(len(errors), 'benchmark')} failed."
        return _Reply(headline, sentence, tone)
    times = [f"{duration(each.latency.median_ns)} on {each.label}" for each in benchmarks]
    sentence = f"The median inference takes {listed(times, _MAX_TIMES)}, measured on {cpus}."
    return _Reply(duration(fastest.latency.median_ns), sentence, tone)


def _title(benchmark: Benchmark) -> str:
    return f"{PurePath(benchmark.model.name).name} on {benchmark.label}"


def _is_it_right(result: DiffResult) -> _Reply:
    if result.verdict == "mismatch":
        return _Reply("Mismatch", diff.sentence(result), "bad")
    if result.is_undecided:
        return _Reply("Undecided", diff.sentence(result), "bad")
    headline = "Identical" if result.verdict == "identical" else "Only rounding"
    agreement = diff.agreement(result)
    return _Reply(headline, agreement[:1].upper() + agreement[1:], "good")


def _how_accurate(result: EvaluateResult) -> _Reply:
    figures = [evaluate.main_figure(score) for score in result.models]
    headline = f"A {figures[0]}, B {figures[1]}" if len(figures) > 1 else figures[0]
    tone: Tone = "plain"
    if result.exit_code:
        tone = "bad"
    elif result.gates and all(gate.status == "passed" for gate in result.gates):
        tone = "good"
    return _Reply(headline, evaluate.sentence(result), tone)


def _will_it_fit(result: FitResult) -> _Reply:
    sentence = fit_verdict.sentence(result)
    if result.exit_code:
        return _Reply(fit_verdict.failure(result), sentence, "bad")
    arenas = {result.targets[name].min_arena_bytes or 0 for name in result.judged}
    if result.on_board:
        arenas = {result.on_board.min_arena_bytes or 0}
    bound = "Up to " if len(arenas) > 1 else ""
    has_budget = result.settings.get("max_arena_bytes") is not None
    return _Reply(f"{bound}{size(max(arenas))} arena", sentence, "good" if has_budget else "plain")
