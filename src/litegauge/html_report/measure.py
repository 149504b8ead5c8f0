"""Run the commands whose results a report still needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import structs

from litegauge.accuracy.diff.command import diff
from litegauge.backends import BUILTIN, MICRO, XNNPACK
from litegauge.catalog.report import Missing, ReportedResult
from litegauge.errors import LitegaugeError
from litegauge.hardware.choice import choose_targets
from litegauge.html_report.answers import deciding
from litegauge.html_report.fit_options import hardware_of, overriding
from litegauge.html_report.topics import topic_of
from litegauge.inspection.command import inspect
from litegauge.micro.fit.budgets import choose_budgets
from litegauge.micro.fit.command import fit
from litegauge.micro.fit.result import FitResult
from litegauge.model.file import Model
from litegauge.options.values import flags_in_use
from litegauge.session.config import RuntimeConfig, sweep_configs
from litegauge.session.feeds import feed_for
from litegauge.timing.bench.command import bench
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.profile.command import profile
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import parse_seconds

MEASURED_KINDS = ("inspect", "bench", "profile", "diff", "fit")  # In the order in which they run.
_DEFAULT_BACKENDS = (XNNPACK.name, BUILTIN.name, MICRO.name)


class Measured(NamedTuple):
    """The given results and the new ones, and the reasons of the commands that failed."""

    results: list[ReportedResult]
    missing: list[Missing]


def measure_remaining(
    model: Model,
    given: Sequence[ReportedResult],
    options: Mapping[str, Any],
    fit_options: Mapping[str, Any],
) -> Measured:
    """Run the command of each of the `MEASURED_KINDS` of which no result is given.

    `options` are the shared ones. `fit_options` choose the microcontroller and its budgets, so if
    any is set, `fit` runs again in the place of a given result.
    """
    results = list(given)
    bench_options = _with_default_backends(options)
    if options.get("port") and not any(result.kind == "bench" for result in given):
        # A board's measured time is a better judge of the budget than an estimate.
        bench_options["max_median"] = fit_options["max_latency"]
        fit_options = {**fit_options, "max_latency": None}
    saved_fit = deciding(FitResult, given)
    if saved_fit and flags_in_use(fit_options):
        fit_options = overriding(saved_fit, fit_options)
        results = [result for result in given if result.kind != "fit"]
    configs = sweep_configs(bench_options)
    # A mistake in the options must raise, and not become the reason for every missing result.
    feed_for(model, options, *configs)
    _check_budgets(fit_options, bench_options.get("max_median"))

    def profile_options() -> dict[str, Any]:
        return {**options, **_first_that_ran(configs, results).options}

    for_fit: dict[str, Any] = {name: options.get(name) for name in ("port", "baud", "timeout")}
    commands: dict[str, Callable[[], ReportedResult]] = {
        "inspect": lambda: inspect(
            model, signature=options.get("signature"), shape=options.get("shape")
        ),
        "bench": lambda: bench(model, **bench_options),
        "profile": lambda: profile(model, **profile_options()),
        "diff": lambda: diff(model, **options),
        "fit": lambda: _with_board_run(fit(model, **for_fit, **fit_options), saved_fit),
    }
    missing: list[Missing] = []
    given_topics = set(map(topic_of, results))
    for kind in MEASURED_KINDS:
        if kind in given_topics:
            continue
        try:
            results.append(commands[kind]())
        except LitegaugeError as error:
            missing.append(Missing(kind, error.message, error.hint))
    return Measured(results + _estimate_by_op(model, results), missing)


def _with_board_run(result: FitResult, saved: FitResult | None) -> FitResult:
    """Keep what a saved fit measured on a board, which no budget changes."""
    if saved and saved.on_board and not result.on_board:
        return structs.replace(result, on_board=saved.on_board)
    return result


def _check_budgets(fit_options: Mapping[str, Any], max_median: float | str | None) -> None:
    hardware = {name: fit_options.get(name) for name in ("board", "clock", "build")}
    budgets = {name: fit_options.get(name) for name in ("max_arena", "max_flash", "max_latency")}
    choose_budgets(choose_targets(fit_options.get("target"), **hardware), **budgets)
    if max_median is not None:
        parse_seconds(max_median, need_unit=True)


def _estimate_by_op(model: Model, results: Sequence[ReportedResult]) -> list[ProfileResult]:
    """Split the estimate for a named board or target by op, unless a result does that already."""
    judged = deciding(FitResult, results)
    if not judged or not judged.settings.get("target"):
        return []
    target = judged.judged[0]
    estimate = judged.targets[target].estimate
    is_blocked = any(target in blocker.targets for blocker in judged.blockers)
    if is_blocked or not estimate or estimate.cycles is None:
        return []
    if any(isinstance(each, ProfileResult) and each.estimate == estimate for each in results):
        return []
    return [profile(model, **hardware_of(judged))]


def _with_default_backends(options: Mapping[str, Any]) -> dict[str, Any]:
    """Copy the options, and add the backends to time unless they choose or imply one."""
    if any(options.get(name) for name in ("backend", "delegate", "accelerator", "port")):
        return dict(options)
    return {**options, "backend": _DEFAULT_BACKENDS}


def _first_that_ran(
    configs: Sequence[RuntimeConfig], results: Sequence[ReportedResult]
) -> RuntimeConfig:
    """Find the first config on which bench could time the model, or else the first of all."""
    timed_labels: set[str] = set()
    for result in results:
        if isinstance(result, BenchResult):
            timed_labels.update(benchmark.label for benchmark in result.benchmarks)
    for config in configs:
        if config.label in timed_labels:
            return config
    return configs[0]
