"""Run the commands whose results a report still needs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from litegauge.accuracy.diff.command import diff
from litegauge.backends import BUILTIN, MICRO, XNNPACK
from litegauge.catalog.report import Missing, ReportedResult
from litegauge.errors import LitegaugeError
from litegauge.hardware.choice import choose_targets
from litegauge.inspection.command import inspect
from litegauge.micro.fit.command import fit
from litegauge.model.file import Model
from litegauge.session.config import RuntimeConfig, sweep_configs
from litegauge.session.feeds import feed_for
from litegauge.timing.bench.command import bench
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.profile.command import profile

MEASURED_KINDS = ("inspect", "bench", "profile", "diff", "fit")  # In the order in which they run.
_DEFAULT_BACKENDS = (XNNPACK.name, BUILTIN.name, MICRO.name)


class Measured(NamedTuple):
    """The results of the commands that ran, and the reasons of those that failed."""

    results: list[ReportedResult]
    missing: list[Missing]


def measure_remaining(
    model: Model,
    given: Sequence[ReportedResult],
    options: Mapping[str, Any],
    fit_options: Mapping[str, Any],
) -> Measured:
    """Run the command of each of the `MEASURED_KINDS` of which no result is given.

    `options` are the shared ones, and `fit_options` choose the microcontroller and its arena.
    """
    bench_options = _with_default_backends(options)
    configs = sweep_configs(bench_options)
    # A mistake in the options must raise, and not become the reason for every missing result.
    feed_for(model, options, *configs)
    hardware = {name: fit_options[name] for name in ("target", "board", "clock", "build")}
    choose_targets(**hardware).arena_budget(fit_options["max_arena"])

    results: list[ReportedResult] = []
    missing: list[Missing] = []

    def profile_options() -> dict[str, Any]:
        config = _first_that_ran(configs, [*given, *results])
        return {**options, **config.options}

    for_fit: dict[str, Any] = {name: options.get(name) for name in ("port", "baud", "timeout")}
    commands: dict[str, Callable[[], ReportedResult]] = {
        "inspect": lambda: inspect(
            model, signature=options.get("signature"), shape=options.get("shape")
        ),
        "bench": lambda: bench(model, **bench_options),
        "profile": lambda: profile(model, **profile_options()),
        "diff": lambda: diff(model, **options),
        "fit": lambda: fit(model, **for_fit, **fit_options),
    }
    given_kinds = {result.kind for result in given}
    for kind in MEASURED_KINDS:
        if kind in given_kinds:
            continue
        try:
            results.append(commands[kind]())
        except LitegaugeError as error:
            missing.append(Missing(kind, error.message, error.hint))
    return Measured(results, missing)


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
