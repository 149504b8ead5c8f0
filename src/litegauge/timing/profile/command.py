"""profile: where does the time go, op by op?"""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from litegauge import files
from litegauge.errors import UsageError, choices
from litegauge.files import PathLike
from litegauge.model.analysis.defects import find_defects
from litegauge.model.entry import select
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import RunOptions
from litegauge.options.signature import shared_options
from litegauge.options.values import flags_in_use
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.feeds import feed_for
from litegauge.session.machine import local_machine
from litegauge.timing import stats
from litegauge.timing.profile.device_log import read_device_log
from litegauge.timing.profile.op_timing import Timings, time_operators
from litegauge.timing.profile.perfetto import trace_events
from litegauge.timing.profile.result import OperatorTime, ProfileResult
from litegauge.timing.profile.rows import SORTS, Cost, operator_rows, ordered, type_rows
from litegauge.units import duration, listed, parse_seconds

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MIN_TIME = 1.0
_GAP = 0.10  # Between the rows' sum and the whole, before it earns a warning.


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
    **options: "Unpack[RunOptions]",
) -> ProfileResult:
    """Time each op of a model, or read the times that a board logged.

    `sort` orders the rows. `top` shortens only the printed table, and sorts by time by default.
    """
    sort = sort or ("time" if top else "index")
    if sort not in SORTS:
        raise UsageError(f"rows cannot be sorted by '{sort}'", choices(sort, SORTS))
    if top is not None and top < 1:
        raise UsageError(f"--top must be at least 1, not {top}")
    sources = (model, device_log, options.get("inputs"), *(options.get("input") or {}).values())
    for path, other in ((csv, trace), (trace, csv)):
        if path is not None:
            files.check_writable(path, other, *sources)
    if device_log is not None:
        result = _logged(
            model, device_log, tick_rate, {"runs": runs, "min_time": min_time, **options}
        )
    elif tick_rate is not None:
        raise UsageError("--tick-rate needs --device-log")
    else:
        result = _measured(model, runs, min_time, options)
    if trace is not None:
        files.write(trace, trace_events(result.operators, result.total_ns, result.label))
    result = msgspec.structs.replace(
        result,
        settings=result.settings | {"sort": sort, "top": top},
        operators=ordered(result.operators, sort),
    )
    if csv is not None:
        rows = (msgspec.structs.astuple(row) for row in result.operators)
        cells = ([" ".join(map(str, c)) if type(c) is list else c for c in row] for row in rows)
        files.write_csv(csv, [OperatorTime.__struct_fields__, *cells])
    return result


def _measured(
    model: ModelLike, runs: int | None, min_time: float | str | None, options: RunOptions
) -> ProfileResult:
    if runs is not None and min_time is not None:
        raise UsageError("--runs is an exact count, so it cannot go with --min-time", "Give one.")
    seconds = None if min_time is None else parse_seconds(min_time)
    config = RuntimeConfig.of(options)
    feed = feed_for(model, options, config)
    found = time_operators(feed, config, runs, _MIN_TIME if seconds is None else seconds)
    costs = [Cost(p.indices, found.median(p), p.slice.entry.subgraph) for p in found.parts]
    rows = operator_rows(
        feed.entry.subgraph,
        costs,
        unit_ns=1.0,
        in_ticks=False,
        remaining=found.delegation.remaining,
        notes=found.refused,
    )
    total, summed = stats.median(found.whole), sum(cost.amount for cost in costs)
    doubts = _doubts(found, config, total, summed)
    return ProfileResult(
        model=feed.entry.model.info,
        settings=config.settings | feed.settings | {"runs": runs, "min_time_s": seconds},
        host=local_machine(),
        warnings=[*find_defects(feed.entry.model.graph), *feed.warnings, *doubts],
        label=config.label,
        runtime_host=found.host,
        total_ns=total,
        sum_ns=summed,
        runs=len(found.whole),
        call_floor_ns=found.floor,
        operators=rows,
        types=type_rows(rows),
    )


def _doubts(found: Timings, config: RuntimeConfig, total: float, summed: float) -> Iterator[Notice]:
    yield from found.contention
    if found.refused:
        yield Notice(
            "not-timed",
            f"Op {listed(found.refused)} could not run alone, and the shares leave that out: "
            f"{next(iter(found.refused.values()))}",
        )
    net = max(total - found.floor, 1)
    if found.floor > _GAP * total:
        yield Notice(
            "call-floor",
            f"A call from Python takes {duration(found.floor)}, and the whole model only "
            f"{duration(total)}, so the rows are rough. Time a larger batch with --shape.",
        )
    elif abs(summed / net - 1) > _GAP:
        if found.contention:
            why = "Long runs are interrupted more often than short ones."
        elif found.cut_short:
            why = "A streaming op ends some invokes early, but the rows count every op."
        elif config.threads > 1:
            why = "Alone, each op pays for waking its threads. Try --threads 1."
        elif summed > net:
            why = "Together, the runtime fuses or skips some ops. Try --backend builtin."
        else:
            why = "Alone, an op finds its data in the cache, so large weights look too cheap."
        ratio = f"{summed / total:.0%} of the whole model's {duration(total)}"
        yield Notice("sum-differs", f"The rows add up to {ratio}. {why}")


def _logged(
    model: ModelLike, path: PathLike, tick_rate: float | None, options: dict[str, Any]
) -> ProfileResult:
    if options.pop("backend", None) not in (None, "micro"):
        raise UsageError("a device log is TFLite Micro's", "Leave out --backend.")
    entry = select(Model(model), signature := options.pop("signature", None))
    for flag in flags_in_use(options):
        raise UsageError(f"--device-log runs nothing, so {flag} has no effect", "Leave it out.")
    found = read_device_log(path, entry, tick_rate)
    unit = 1e9 / found.tick_rate if found.tick_rate else None
    costs = [Cost(indices, ticks) for indices, ticks in found.ticks.items()]
    rows = operator_rows(
        entry.subgraph, costs, unit_ns=unit, in_ticks=True, remaining=None, notes={}
    )
    name = os.fsencode(path).decode(errors="replace")
    return ProfileResult(
        model=entry.model.info,
        settings={"backend": "micro", "signature": signature, "device_log": name},
        host=local_machine(),
        warnings=[*entry.warnings, *found.warnings],
        label="a device",
        runtime_host=None,
        total_ns=unit and found.total * unit,
        sum_ns=unit and sum(found.ticks.values()) * unit,
        runs=found.invokes,
        total_ticks=found.total,
        tick_rate_hz=found.tick_rate,
        operators=rows,
        types=type_rows(rows),
    )
