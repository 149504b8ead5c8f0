"""The answers at the top of a report: how fast is the model, is it right, and will it fit?"""

from collections.abc import Sequence
from typing import TypeVar

from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.evaluate.result import EvaluateResult
from litegauge.catalog.report import Answer, Missing, Tone
from litegauge.html_report.cards import speed
from litegauge.html_report.cards.agreement import agreement
from litegauge.html_report.cards.reply import Reply, ended
from litegauge.html_report.cards.room import room
from litegauge.html_report.topics import ESTIMATE
from litegauge.html_report.warnings import warnings_by_topic
from litegauge.micro.fit.result import FitResult
from litegauge.render.views import evaluate
from litegauge.results.records import Machine, ModelInfo, Result
from litegauge.timing.bench.result import BenchResult

_Result = TypeVar("_Result", bound=Result)

# By the kind of result that answers each.
_QUESTIONS = {
    "bench": "How fast?",
    "diff": "Is it right?",
    "fit": "Will it fit?",
    "evaluate": "How accurate?",
}
_CHECK_FAILED = 1  # An exit code.


def answers(
    model: ModelInfo | None, results: Sequence[Result], missing: Sequence[Missing], here: Machine
) -> list[Answer]:
    """Answer the three questions. `missing` has the reason for each kind that has no result.

    A result of `evaluate` adds a fourth. `here` is the machine that makes the report.
    """
    replies = {each.kind: Reply("Not known", ended(each.reason), "quiet") for each in missing}
    benches = [result for result in results if isinstance(result, BenchResult)]
    if benches:
        replies["bench"] = speed.measured(model, benches, here)
    if diff := deciding(DiffResult, results):
        replies["diff"] = agreement(diff, here)
    if fit := deciding(FitResult, results):
        replies["fit"] = room(fit)
    if evaluation := deciding(EvaluateResult, results):
        replies["evaluate"] = _how_accurate(evaluation)

    warnings = warnings_by_topic(results)
    benchmarks = speed.timed_benchmarks(model, benches)
    if fit and leads_with_estimate(results):
        reply = speed.estimated(fit)
        if benchmarks:
            beside = speed.measured_detail(benchmarks[0], here)
            reply = reply._replace(details=[*reply.details, beside])
        # An estimated profile warns of the same gaps that the fit has.
        replies["bench"] = reply._replace(warnings=warnings[ESTIMATE] or reply.warnings)
        warnings["bench"] = []  # They are about the computer's times, so they stay with those.
    elif fit and fit.settings.get("target") and "bench" in replies:
        reply = replies["bench"]
        replies["bench"] = reply._replace(details=[*reply.details, *speed.estimated_detail(fit)])
    return [_answer(kind, replies[kind], warnings[kind]) for kind in _QUESTIONS if kind in replies]


def deciding(kind: type[_Result], results: Sequence[Result]) -> _Result | None:
    """Choose among the results of one kind: the last whose check failed, or else the last."""
    found = [result for result in results if isinstance(result, kind)]
    failed = [result for result in found if result.exit_code == _CHECK_FAILED]
    return (failed or found)[-1] if found else None


def leads_with_estimate(results: Sequence[Result]) -> bool:
    """Whether the time that matters is that of a microcontroller on which nothing was timed."""
    fit = deciding(FitResult, results)
    benches = [result for result in results if isinstance(result, BenchResult)]
    if not fit or any(each.host.board for bench in benches for each in bench.benchmarks):
        return False
    estimate = fit.targets[fit.judged[0]].estimate
    return bool(fit.settings.get("target") and estimate and estimate.clock_hz)


def _answer(kind: str, reply: Reply, warnings: Sequence[str]) -> Answer:
    all_warnings = (*reply.warnings, *warnings)
    # A pass that comes with a warning must not look like a clean one.
    tone = "plain" if reply.tone == "good" and all_warnings else reply.tone
    return Answer(
        kind=kind,
        question=_QUESTIONS[kind],
        headline=reply.headline,
        sentence=reply.sentence,
        tone=tone,
        scope=reply.scope,
        details=tuple(reply.details),
        warnings=all_warnings,
    )


def _how_accurate(result: EvaluateResult) -> Reply:
    figures = [evaluate.main_figure(score) for score in result.models]
    headline = f"A {figures[0]}, B {figures[1]}" if len(figures) > 1 else figures[0]
    tone: Tone = "plain"
    if result.exit_code:
        tone = "bad"
    elif result.gates and all(gate.status == "passed" for gate in result.gates):
        tone = "good"
    return Reply(headline, evaluate.sentence(result), tone, "on labelled data")
