"""Make a profile from the log of a board that ran the model, without running anything."""

from collections.abc import Mapping
from typing import Any

from litegauge.backends import MICRO
from litegauge.errors import UsageError
from litegauge.files import PathLike, path_text
from litegauge.model.entry import select
from litegauge.model.file import Model, ModelLike
from litegauge.options.values import flags_in_use
from litegauge.session.machine import local_machine
from litegauge.timing.profile.device_log.reader import read_device_log
from litegauge.timing.profile.result import ProfileResult
from litegauge.timing.profile.rows import Cost, operator_rows, type_rows


def profile_from_log(
    model: ModelLike, path: PathLike, tick_rate: float | None, options: Mapping[str, Any]
) -> ProfileResult:
    """Read the ops' times from a MicroProfiler log. The rows are in the model's order."""
    unused = dict(options)
    backend = unused.pop("backend", None)
    signature = unused.pop("signature", None)
    if backend not in (None, MICRO.name):
        raise UsageError("a device log is TFLite Micro's", "Leave out --backend.")
    entry = select(Model(model), signature)
    flags = flags_in_use(unused)
    if flags:
        raise UsageError(f"--device-log runs nothing, so {flags[0]} has no effect", "Leave it out.")

    times = read_device_log(path, entry, tick_rate)
    tick_ns = 1e9 / times.tick_rate if times.tick_rate else None
    costs = [Cost(indices, ticks) for indices, ticks in times.ticks.items()]
    rows = operator_rows(entry.subgraph, costs, unit_ns=tick_ns, in_ticks=True)
    return ProfileResult(
        model=entry.model.info,
        settings={"backend": MICRO.name, "signature": signature, "device_log": path_text(path)},
        host=local_machine(),
        warnings=[*entry.warnings, *times.warnings],
        label="a device",
        runtime_host=None,
        total_ns=None if tick_ns is None else times.total_ticks * tick_ns,
        sum_ns=None if tick_ns is None else sum(times.ticks.values()) * tick_ns,
        runs=times.invokes,
        total_ticks=times.total_ticks,
        tick_rate_hz=times.tick_rate,
        operators=rows,
        types=type_rows(rows),
    )
