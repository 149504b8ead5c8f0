"""Compare two bench results that were measured earlier."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from litegauge.backends import recorded_backend
from litegauge.errors import UsageError
from litegauge.options.table import SWEPT
from litegauge.options.values import flags_in_use
from litegauge.results.records import Notice
from litegauge.timing import stats
from litegauge.timing.bench.result import Benchmark
from litegauge.timing.compare.findings import Findings, placement_warnings
from litegauge.timing.compare.ratio import CONFIDENCE, Ratio, unpaired_ratio
from litegauge.timing.compare.result import Agreement, Side
from litegauge.timing.compare.saved_rows import SavedRow
from litegauge.timing.ticks import tick_ns

# One process says nothing of the spread between processes. On a shared machine, two plain runs of
# one model were seen to differ by up to a third.
ALLOWANCE = 0.35
_MIN_BOARD_RUNS = 5  # For their spread to take the place of the allowance.
_BOARD_QUANTILES = (0.1, 0.9)
_NOT_INTERLEAVED = Notice(
    "not-interleaved",
    "A and B were not interleaved, so any change in the machine between the two runs counts "
    "as theirs: often 4 to 9% on a shared one. Give compare the two models instead.",
)
_PARTIAL_RUNS = Notice(
    "partial-runs",
    "A streaming op ended some runs early, so a median may be of those alone. Use bench's mean.",
)


def refuse_model_options(options: Mapping[str, Any]) -> None:
    """Refuse any option but those that bench sweeps, which choose a row of a saved result."""
    flags = flags_in_use({name: value for name, value in options.items() if name not in SWEPT})
    if flags:
        raise UsageError(f"{flags[0]} needs models, not saved results", "Leave it out.")


def compare_saved(a: SavedRow, b: SavedRow, row_count: int, force: bool) -> Findings:
    """Compare a row of A's result with one of B's, as one of `row_count` such comparisons.

    Each row is a chance for a false alarm. So the rows share the allowed error equally, and the
    confidence holds for all their intervals together.
    """
    warnings = list(_check_conditions(a, b, force))
    are_boards = all(recorded_backend(side.benchmark.backend).has_own_clock for side in (a, b))
    if not are_boards:
        warnings.append(_NOT_INTERLEAVED)
    if _has_partial_runs(a) or _has_partial_runs(b):
        warnings.append(_PARTIAL_RUNS)
    a_summary = _summary(a.benchmark)
    b_summary = _summary(b.benchmark)
    single_rows = [row for row in (a.benchmark, b.benchmark) if len(row.processes) == 1]
    warnings += placement_warnings(a_summary, b_summary)
    fewest_runs = min(a.benchmark.latency.count, b.benchmark.latency.count)
    if are_boards and fewest_runs >= _MIN_BOARD_RUNS:
        ratio = _ratio_of_spreads(a.benchmark, b.benchmark)
    elif single_rows:
        ratio = _ratio_with_allowance(a.benchmark, b.benchmark)
        warnings.append(_one_process_warning(are_boards))
    else:
        error = (1 - CONFIDENCE) / row_count
        ratio = unpaired_ratio(a_summary.process_medians_ns, b_summary.process_medians_ns, error)
    return Findings(
        a=a_summary,
        b=b_summary,
        ratio=ratio,
        confidence=None if single_rows else CONFIDENCE,
        interleaved=False,
        outputs=Agreement(None, note="saved results hold no outputs"),
        operators=None,
        warnings=warnings,
    )


def _has_partial_runs(saved: SavedRow) -> bool:
    """Whether a streaming op ended some of the row's runs early."""
    row, result, _ = saved
    messages = [each.message for each in result.warnings if each.code == "partial-runs"]
    if len(result.benchmarks) == 1:
        return bool(messages)
    # Among several rows, a warning starts with the name of its own.
    starts = (f"{row.label}: ", f"{Path(row.model.name).name} on {row.label}: ")
    return any(message.startswith(starts) for message in messages)


def _conditions(saved: SavedRow) -> dict[str, Any]:
    """The machine and the method, under the names that messages use."""
    row, result, _ = saved
    system_name, _, _ = row.host.system.partition(" ")  # Without its release.
    return {
        "CPU": row.host.cpu,
        "clock": f"{row.host.board.clock_hz} Hz" if row.host.board else "unknown",
        "CPU count": row.host.cpu_count,
        "architecture": row.host.machine,
        "system": system_name,
        "GPU": row.host.adapter.name if row.host.adapter else None,
        "sampling": "several processes" if len(row.processes) > 1 else "one process",
        "warm-up": "some" if row.warmup else "none",
        "delay": f"{result.settings.get('delay_s') or 0} s",
        "frequency": f"{result.settings.get('frequency_hz') or 0} Hz",
        "runs": "in batches" if row.batched else "one at a time",
    }


def _check_conditions(a: SavedRow, b: SavedRow, force: bool) -> Iterator[Notice]:
    """Refuse sides that were measured in unlike conditions, or with `force` only warn."""
    a_conditions = _conditions(a)
    b_conditions = _conditions(b)
    differences = "; ".join(
        f"{key} ({a_conditions[key]}, {b_conditions[key]})"
        for key in a_conditions
        if a_conditions[key] != b_conditions[key]
        and None not in (a_conditions[key], b_conditions[key])
    )
    if not differences:
        return
    if not force:
        raise UsageError(
            f"the results are from unlike hosts or methods: {differences}",
            "Measure both alike, or add --force.",
        )
    yield Notice("unlike-results", f"The ratio also reflects these differences: {differences}.")


def _summary(row: Benchmark) -> Side:
    medians = [stats.median(process.samples_ns) for process in row.processes]
    return Side(
        model=row.model,
        label=row.label,
        settings=row.settings,
        host=row.host,
        median_ns=stats.median(medians),
        process_medians_ns=medians,
        memory=row.memory,
        arena_used_bytes=row.arena_used_bytes,
    )


def _ratio_with_allowance(a: Benchmark, b: Benchmark) -> Ratio:
    log = math.log(max(b.latency.median_ns, 1) / max(a.latency.median_ns, 1))
    return Ratio.from_log(log, math.log1p(ALLOWANCE))


def _ratio_of_spreads(a: Benchmark, b: Benchmark) -> Ratio:
    """A board shares its processor with nothing, so its own runs show how much it varies."""
    a_low, a_high = _spread(a)
    b_low, b_high = _spread(b)
    value = max(b.latency.median_ns, 1) / max(a.latency.median_ns, 1)
    return Ratio(value, b_low / a_high, b_high / a_low)


def _spread(row: Benchmark) -> tuple[float, float]:
    """The range of most of the runs, and a tick more each way."""
    low, high = stats.quantiles(np.array(row.processes[0].samples_ns), _BOARD_QUANTILES)
    tick = tick_ns(row.host)
    return max(low - tick, 1), max(high + tick, 1)


def _one_process_warning(are_boards: bool) -> Notice:
    if not are_boards:
        cause = "One process cannot show how much processes vary"
        step = "Save results without --runs, or with --processes 5."
    else:
        cause = "So few runs cannot show how much a board varies"
        step = f"Save results of {_MIN_BOARD_RUNS} runs or more."
    message = f"{cause}, so the interval is a fixed allowance of {ALLOWANCE:.0%}. {step}"
    return Notice("one-process", message)
