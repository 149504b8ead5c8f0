"""profile: where does the time go, op by op?"""

from typing import TYPE_CHECKING

import msgspec

from litegauge import files
from litegauge.errors import UsageError, choices
from litegauge.files import PathLike
from litegauge.hardware.choice import choose_targets
from litegauge.model.file import ModelLike
from litegauge.options.keywords import RunOptions
from litegauge.options.signature import shared_options
from litegauge.options.values import input_sources
from litegauge.timing.estimated import is_estimate
from litegauge.timing.profile.from_estimate import profile_from_estimate
from litegauge.timing.profile.from_log import profile_from_log
from litegauge.timing.profile.from_runs import profile_from_runs
from litegauge.timing.profile.perfetto import trace_json
from litegauge.timing.profile.result import ProfileResult
from litegauge.timing.profile.rows import SORT_KEYS, sorted_rows

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(RunOptions)
def profile(
    model: ModelLike,
    *,
    runs: int | None = None,
    min_time: float | str | None = None,
    sort: str | None = None,
    top: int | None = None,
    csv: PathLike | None = None,
    trace: PathLike | None = None,
    device_log: PathLike | None = None,
    tick_rate: float | None = None,
    board: str | None = None,
    target: str | None = None,
    clock: float | str | None = None,
    build: str | None = None,
    **options: "Unpack[RunOptions]",
) -> ProfileResult:
    """Time each op of a model, read the times that a board logged, or estimate them.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a `Model`.
        runs: Time each op exactly this many times, in one process.
        min_time: Time at least this long: seconds, or text such as "250ms" (default: 1).
        sort: The order of the rows: "index", "time", "macs" or "bytes". The default is "index",
            but "time" with `top`.
        top: Print only this many rows. The result still holds them all.
        csv: Write the rows to this file, as CSV.
        trace: Write a typical invoke to this file, as a trace that Perfetto opens.
        device_log: Run nothing, and read this capture of TFLite Micro's MicroProfiler instead.
        tick_rate: The ticks a second in that log. By default it is inferred, if the log allows.
        board: Run nothing, and estimate the times on this one of `boards()`.
        target: The same for a microcontroller target. Without `clock`, only cycles are given.
        clock: The processor's clock for an estimate, as for `fit`.
        build: How the firmware is compiled, as for `fit`.

    Returns:
        A `ProfileResult`, with a row for each op and totals for each type of op.

    Raises:
        UsageError: An option is bad, or a file is unusable.
        RunError: The runtime failed, crashed or timed out on the whole model.
    """
    sort = sort or ("time" if top else "index")
    if sort not in SORT_KEYS:
        raise UsageError(f"rows cannot be sorted by '{sort}'", choices(sort, SORT_KEYS))
    if top is not None and top < 1:
        raise UsageError(f"--top must be at least 1, not {top}")
    sources = [model, device_log, *input_sources(options)]
    if csv is not None:
        files.check_writable(csv, trace, *sources)
    if trace is not None:
        files.check_writable(trace, csv, *sources)

    choice = choose_targets(target, board=board, clock=clock, build=build)
    run_options = {"runs": runs, "min_time": min_time, **options}
    if is_estimate(choice, {"device_log": device_log, "tick_rate": tick_rate, **run_options}):
        result = profile_from_estimate(model, choice)
    elif device_log is not None:
        result = profile_from_log(model, device_log, tick_rate, run_options)
    elif tick_rate is not None:
        raise UsageError("--tick-rate needs --device-log")
    else:
        result = profile_from_runs(model, runs, min_time, options)

    if trace is not None:  # It needs the rows in the order in which the ops run.
        files.write(trace, trace_json(result))
    rows = sorted_rows(result.operators, sort)
    settings = result.settings | {"sort": sort, "top": top}
    result = msgspec.structs.replace(result, settings=settings, operators=rows)
    if csv is not None:
        result._table().write_csv(csv)
    return result
