"""benchmark_model_performance_options: benchmark_model for each CPU setting, then a ranking."""

import random
import time
from collections.abc import Sequence

from litegauge.compat import log
from litegauge.compat.benchmark_model import flags as benchmark_flags
from litegauge.compat.benchmark_model.main import benchmark, prepare, run_tool
from litegauge.compat.benchmark_model.measurement import MAX_PAUSE
from litegauge.compat.benchmark_model.stat_text import phase_text
from litegauge.compat.flags import Flag, Flags
from litegauge.errors import UsageError, choices

OWN_FLAGS = (
    Flag("perf_options_list", "all", status="different", note="all, cpu or none"),
    Flag("option_benchmark_run_delay", -1.0, note="seconds slept before each option"),
    Flag("random_shuffle_benchmark_runs", True, note="run the options in a random order"),
)
FLAGS = (*OWN_FLAGS, *benchmark_flags.FLAGS)
_OPTIONS = ("all", "cpu", "none")
_ACCELERATORS = ("gpu", "nnapi", "coreml", "dsp")
_TITLE = "Summary of All Runs w/ Different Performance Options"


def main(arguments: Sequence[str]) -> int:
    return run_tool("benchmark_model_performance_options", Flags(FLAGS), arguments, _sweep)


def _sweep(flags: Flags) -> None:
    options, delay = _options(flags), flags["option_benchmark_run_delay"]
    if delay > MAX_PAUSE:
        raise UsageError("--option_benchmark_run_delay may be a day at most")
    model = prepare(flags)
    if flags["random_shuffle_benchmark_runs"]:
        random.shuffle(options)
    rows = []
    for option in options:
        time.sleep(max(delay, 0))
        found = benchmark(option, model)
        name = f"cpu w/ {max(option['num_threads'], 1)} threads"
        name += " (xnnpack)" if option["use_xnnpack"] else ""
        rows.append((found.regular.avg, f"{name:>26}: {phase_text(found.regular_ns)}"))
    log.info("")
    log.plain(f"{'=' * 14}{_TITLE}{'=' * 14}")
    for _, line in sorted(rows):
        log.info(line)


def _options(flags: Flags) -> list[Flags]:
    names = flags["perf_options_list"].split(",")
    for name in names:
        if name in _ACCELERATORS:
            raise UsageError(f"the option '{name}' is not available in litegauge", "Use cpu.")
        if name not in _OPTIONS:
            raise UsageError(f"--perf_options_list has no option '{name}'", choices(name, _OPTIONS))
    if "none" in names:
        if len(names) > 1:
            raise UsageError("'none' must stand alone in --perf_options_list")
        return [flags]
    if "all" in names:
        log.warn("--perf_options_list=all means cpu: no accelerator is available in litegauge")
    return [
        flags.changed(num_threads=threads, use_xnnpack=xnnpack)
        for threads in (1, 2, 4)
        for xnnpack in (False, True)
    ]
