"""benchmark_model_performance_options: benchmark_model for each CPU setting, then a ranking."""

import random
import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from litegauge.compat import delegates, log
from litegauge.compat.benchmark_model import flags as benchmark_flags
from litegauge.compat.benchmark_model.log_lines import phase_text
from litegauge.compat.benchmark_model.main import benchmark, prepare, run_tool
from litegauge.compat.benchmark_model.measurement import MAX_PAUSE_SECONDS, Measurement
from litegauge.compat.flags import Flag, Flags
from litegauge.errors import LitegaugeError, UsageError, choices
from litegauge.model.file import Model

OWN_FLAGS = (
    Flag("perf_options_list", "all", "all, cpu or none", status="different"),
    Flag("option_benchmark_run_delay", -1.0, "seconds slept before each option"),
    Flag("random_shuffle_benchmark_runs", True, "run the options in a random order"),
)
FLAGS = (*OWN_FLAGS, *benchmark_flags.FLAGS)

_OPTIONS = ("all", "cpu", "none")
_UNAVAILABLE_OPTIONS = ("gpu", "nnapi", "coreml", "dsp")
_THREAD_COUNTS = (1, 2, 4)
_TITLE = "==============Summary of All Runs w/ Different Performance Options=============="


class _Row(NamedTuple):
    """A line of the ranking. Rows sort from the fastest to the slowest."""

    mean_us: float
    text: str


def main(arguments: Sequence[str]) -> int:
    """Run benchmark_model_performance_options, and return its exit code."""
    sweep = partial(_sweep, arguments)
    return run_tool("benchmark_model_performance_options", Flags(FLAGS), arguments, sweep)


def _sweep(arguments: Sequence[str], flags: Flags) -> None:
    _, unconsumed = flags.parse(arguments)
    for argument in unconsumed:
        log.warn(f"WARNING: unrecognized commandline flag: {argument}")
    settings = _settings(flags)
    delay = flags["option_benchmark_run_delay"]
    if delay > MAX_PAUSE_SECONDS:
        raise UsageError("--option_benchmark_run_delay may be a day at most")
    log.info(
        f"The list of TFLite runtime options to be benchmarked: [{flags['perf_options_list']}]"
    )

    try:
        model = prepare(settings[-1])  # This one has XNNPACK, so it uses every file that any does.
        if flags["random_shuffle_benchmark_runs"]:
            random.shuffle(settings)
        rows = _measure_each(settings, model, delay)
    except LitegaugeError as error:
        log.failure(error)
        raise LitegaugeError("Error while running a single-option run: 1") from None
    log.info("")
    log.plain(_TITLE)
    for row in sorted(rows):
        log.info(row.text)


def _measure_each(settings: list[Flags], model: Model, delay: float) -> list[_Row]:
    rows = []
    has_created_delegate = False
    for setting in settings:
        time.sleep(max(delay, 0))
        measurement = benchmark(setting, model, print_created=not has_created_delegate)
        rows.append(_row(setting, measurement))
        if delegates.explicit_names(setting):
            has_created_delegate = True
    return rows


def _settings(flags: Flags) -> list[Flags]:
    """Make the flags of each benchmark that --perf_options_list asks for."""
    options = flags["perf_options_list"].split(",")
    for option in options:
        _check_option(option)
    if "none" in options:
        if len(options) > 1:
            raise UsageError("'none' must stand alone in --perf_options_list")
        return [flags]
    if "all" in options:
        log.warn("--perf_options_list=all means cpu: no accelerator is available in litegauge")
    if flags["xnnpack_force_fp16"]:
        log.warn("A sweep resets --xnnpack_force_fp16. To time it, add --perf_options_list=none.")
    reset = flags.changed(use_gpu=False, xnnpack_force_fp16=False)
    return [
        reset.changed(num_threads=threads, use_xnnpack=use_xnnpack)
        for threads in _THREAD_COUNTS
        for use_xnnpack in (False, True)
    ]


def _check_option(option: str) -> None:
    if option in _UNAVAILABLE_OPTIONS:
        raise UsageError(f"the option '{option}' is not available in litegauge", "Use cpu.")
    if option not in _OPTIONS:
        raise UsageError(f"--perf_options_list has no option '{option}'", choices(option, _OPTIONS))


def _row(setting: Flags, measurement: Measurement) -> _Row:
    name = f"cpu w/ {setting['num_threads']} threads"
    if setting["use_xnnpack"]:
        name += " (xnnpack-fp16)" if setting["xnnpack_force_fp16"] else " (xnnpack)"
    return _Row(measurement.regular.avg, f"{name:>26}: {phase_text(measurement.regular_ns)}")
