"""report: gather results, from saved files or by measuring, and write them as a page."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from litegauge import files
from litegauge.accuracy.evaluate.result import EvaluateResult
from litegauge.catalog.kinds import load
from litegauge.catalog.report import Missing, ReportedResult, ReportResult
from litegauge.errors import UsageError
from litegauge.html_report.answers import answers
from litegauge.html_report.check_page import check_answers, only_checks
from litegauge.html_report.measure import MEASURED_KINDS, measure_remaining
from litegauge.html_report.page import page
from litegauge.html_report.warnings import report_warnings
from litegauge.model.collection import listed_models
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import ManyRunOptions
from litegauge.options.signature import shared_options
from litegauge.options.values import flags_in_use, input_sources
from litegauge.results.json_file import blaming_saved, is_saved_result
from litegauge.results.records import ModelInfo, Result
from litegauge.session.machine import local_machine
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.compare.result import CompareResult

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SHORT_HASH_LENGTH = 8


@shared_options(ManyRunOptions)
def report(
    model: ModelLike | Result | Iterable[ModelLike | Result],
    output: files.PathLike,
    *,
    target: str | None = None,
    board: str | None = None,
    clock: float | str | None = None,
    build: str | None = None,
    max_arena: int | str | None = None,
    max_flash: int | str | None = None,
    max_latency: float | str | None = None,
    **options: "Unpack[ManyRunOptions]",
) -> ReportResult:
    """Write one offline HTML page about a model: how fast it is, whether it is right and will fit.

    Given a model, this runs each of `inspect`, `bench`, `profile`, `diff` and `fit` for which no
    result is given. If one of them fails, the page says why in its place. `backend` may be a list;
    without it, xnnpack, builtin and micro are timed, or the board at `port`. Given only results, it
    measures nothing, and takes no options.

    Args:
        model: A model, a result, the path of a saved result, or any iterable of these. All must
            be about the same model.
        output: The HTML file to write.
        target: The only microcontroller target to judge, as for `fit`.
        board: The board to judge, as for `fit`.
        clock: The processor's clock, as for `fit`.
        build: How the firmware is compiled, as for `fit`.
        max_arena: The arena that the board can spare: bytes, or text such as "64KiB".
        max_flash: The budget for the model and the runtime's code, as for `fit`.
        max_latency: The budget for one invoke, as for `fit`. With `port`, the measured median is
            held to it. If any option from `target` to here is set, a given result of `fit` is
            made again with it.

    Returns:
        The three answers, with the results behind them. Its `exit_code` is 0, whatever they say.

    Raises:
        UsageError: A file or an option cannot be used, or the sources are of different models.
    """
    sources = listed_models(model)
    files.check_writable(output, *sources, *input_sources(options))
    given = _open(sources)
    model_info = _common_model(given)

    results = given.results
    missing = given.missing
    fit_options = {
        "target": target,
        "board": board,
        "clock": clock,
        "build": build,
        "max_arena": max_arena,
        "max_flash": max_flash,
        "max_latency": max_latency,
    }
    if given.model is None:
        _refuse_options({**options, **fit_options})
    else:
        with blaming_saved(sources):
            results, missing = measure_remaining(given.model, given.results, options, fit_options)

    # The other commands take one model, so a page about several lacks nothing.
    is_about_several = model_info is None and any(map(_models_of, results))
    checks = only_checks(results)
    all_missing = [] if is_about_several or checks else _all_missing(results, missing)
    here = local_machine()
    with blaming_saved(sources):
        replies = (
            check_answers(checks, here)
            if checks
            else answers(model_info, results, all_missing, here)
        )
        result = ReportResult(
            model=model_info,
            settings={"measured": given.model is not None},
            host=here,
            warnings=report_warnings(results, missing),
            file=files.path_text(output),
            answers=list(replies),
            results=results,
            missing=all_missing,
            date=given.date or datetime.now().astimezone().isoformat(timespec="seconds"),
        )
        html = page(result)
    files.write(output, html)
    return result


class _Given(NamedTuple):
    """What a report's sources hold."""

    model: Model | None
    results: list[ReportedResult]
    missing: list[Missing]  # What the earlier reports among the sources lacked.
    date: str | None  # That of an earlier report, if it is the only source.


def _open(sources: Sequence[Any]) -> _Given:
    """Open the model and load the results. An earlier report stands for the results in it."""
    model_sources = []
    result_sources = []
    for source in sources:
        if isinstance(source, Result) or is_saved_result(source):
            result_sources.append(source)
        else:
            model_sources.append(source)
    models = [Model(source) for source in model_sources]
    if len(models) > 1:
        raise UsageError("a report is about one model", "To set two side by side, use compare.")

    results: list[ReportedResult] = []
    missing: list[Missing] = []
    date = None
    for source in result_sources:
        result = source if isinstance(source, Result) else load(source)
        if isinstance(result, ReportResult):
            results += result.results
            missing += result.missing
            date = result.date if len(sources) == 1 else None
        else:
            results.append(cast(ReportedResult, result))
    return _Given(models[0] if models else None, results, missing, date)


def _common_model(given: _Given) -> ModelInfo | None:
    """Find the one model that all sources are about. There is none if each is about several."""
    infos = [] if given.model is None else [given.model.info]
    groups = [_models_of(result) for result in given.results]
    infos += [group[0] for group in groups if len(group) == 1]
    # An evaluation of two models is mainly about the first.
    evaluations = [result for result in given.results if isinstance(result, EvaluateResult)]
    infos += [evaluation.models[0].model for evaluation in evaluations]
    if not infos:
        return None
    first = infos[0]
    for group in filter(None, groups):
        if first.sha256 not in {info.sha256 for info in group}:
            raise UsageError(
                f"these are of different models: {_with_hash(first)} and {_with_hash(group[0])}",
                "Make a report for each.",
            )
    return first


def _models_of(result: Result) -> list[ModelInfo]:
    """List the distinct models that a result is about."""
    infos = [result.model] if result.model else []
    if isinstance(result, EvaluateResult):
        infos = [score.model for score in result.models]
    elif isinstance(result, BenchResult):
        infos += [benchmark.model for benchmark in result.benchmarks]
    elif isinstance(result, CompareResult):
        infos += [row.a.model for row in result.benchmarks]
    return list(dict.fromkeys(infos))


def _with_hash(info: ModelInfo) -> str:
    return f"{info.name} ({info.sha256[:_SHORT_HASH_LENGTH]})"


def _refuse_options(options: Mapping[str, Any]) -> None:
    flags = flags_in_use(options)
    if flags:
        hint = "Name the model beside them, or leave it out."
        raise UsageError(f"{flags[0]} needs a model, not saved results", hint)


def _all_missing(results: Sequence[Result], explained: Sequence[Missing]) -> list[Missing]:
    """List each of the measured kinds that has no result, with its reason if one is known."""
    present = {result.kind for result in results}
    reasons = {each.kind: each for each in explained}
    return [
        reasons.get(kind, Missing.not_given(kind)) for kind in MEASURED_KINDS if kind not in present
    ]
