"""benchmark_model's op profile: time each op, then print the times or write them to a file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from litegauge import files
from litegauge.compat import log
from litegauge.compat.benchmark_model.measurement import Measurement
from litegauge.compat.benchmark_model.op_tables import ProfiledOp, profile_lines
from litegauge.compat.flags import Flags
from litegauge.compat.op_times import fixed_feed, op_type
from litegauge.compat.protos import write_proto
from litegauge.errors import UsageError, choices
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.session.config import RuntimeConfig
from litegauge.timing.profile.op_timing import time_operators
from litegauge.timing.stats import UpstreamStat

_MODES = ("stdout", "csv", "proto")
_INIT_TITLE = "Profiling Info for Benchmark Initialization:"
_RUNS_TITLE = "Operator-wise Profiling Info for Regular Benchmark Runs:"
_MAX_ROUNDS = 1000


class ProfileOutput(NamedTuple):
    """The form of the profile, and where it goes."""

    mode: str  # "stdout" is the text form, also in a file. Without a file, so is "proto".
    path: str  # Empty for the log.


class _Section(NamedTuple):
    """The profile of the load, or of the regular runs."""

    title: str
    proto_field: str
    ops: list[ProfiledOp]
    subgraph: str = ""  # As the tables name it.


def profile_destination(flags: Flags) -> ProfileOutput:
    """Read the destination from the flags. --profiling_output_csv_file wins over the other two."""
    if flags["profiling_output_csv_file"]:
        return ProfileOutput("csv", flags["profiling_output_csv_file"])
    mode = flags["op_profiling_output_mode"]
    if mode not in _MODES:
        raise UsageError(f"there is no op profiling output mode '{mode}'", choices(mode, _MODES))
    return ProfileOutput(mode, flags["op_profiling_output_file"])


def profile_ops(
    flags: Flags, config: RuntimeConfig, inputs: Sequence[Array], measurement: Measurement
) -> None:
    """Time the ops in a pass of their own, if there were regular runs, and report the profile."""
    load = ProfiledOp("Init", "Init/0", np.array([measurement.startup_us * 1000]))
    sections = [_Section(_INIT_TITLE, "init_profile", [load])]
    if measurement.regular_ns.size:
        ops = _time_ops(flags, config, inputs, measurement)
        subgraph = _subgraph_title(measurement.entry)
        sections.append(_Section(_RUNS_TITLE, "runtime_profile", ops, subgraph))

    mode, path = profile_destination(flags)
    if not path:
        _print(sections, as_csv=mode == "csv")
    elif mode == "proto":
        _write_proto(path, sections, measurement.entry)
    else:
        _write_tables(path, sections, as_csv=mode == "csv")


def _time_ops(
    flags: Flags, config: RuntimeConfig, inputs: Sequence[Array], measurement: Measurement
) -> list[ProfiledOp]:
    """Time the ops for as long as the regular phase had to last, or else for as many rounds."""
    entry = measurement.entry
    seconds = min(flags["min_secs"], flags["max_secs"])
    rounds = None if seconds > 0 else min(measurement.regular_ns.size, _MAX_ROUNDS)
    timings = time_operators(fixed_feed(entry, inputs), config, rounds, seconds)
    for index, reason in timings.refused.items():
        log.warn(f"Op {index} is not in the profile, as it cannot run alone: {reason}")
    return [
        ProfiledOp(
            type=op_type(entry, timed.indices),
            name=_row_name(entry, timed.indices),
            samples_ns=timed.samples_ns.astype(np.int64),
        )
        for timed in timings.groups
    ]


def _subgraph_title(entry: Entry) -> str:
    if entry.index == 0:
        return ""
    return f"Subgraph (index: {entry.index}, name: {entry.subgraph.name})"


def _row_name(entry: Entry, indices: Sequence[int]) -> str:
    """Name ops as upstream does, by their outputs and the first one's index: "[a, b]:3"."""
    subgraph = entry.subgraph
    names = []
    for index in indices:
        outputs = subgraph.present(subgraph.operators[index].outputs)
        names += [tensor.name for tensor in outputs]
    return f"[{', '.join(names)}]:{indices[0]}"


def _print(sections: list[_Section], *, as_csv: bool) -> None:
    for section in sections:
        log.info(section.title)
        for line in profile_lines(section.ops, as_csv=as_csv, subgraph=section.subgraph):
            log.plain(line)


def _write_tables(path: str, sections: list[_Section], *, as_csv: bool) -> None:
    lines = []
    for section in sections:
        lines.append(section.title)
        lines += profile_lines(section.ops, as_csv=as_csv, subgraph=section.subgraph)
    files.write(path, "".join(f"{line}\n" for line in lines))


def _write_proto(path: str, sections: list[_Section], entry: Entry) -> None:
    fields = {}
    for section in sections:
        subgraph_profile = {
            "subgraph_name": entry.subgraph.name,
            "subgraph_index": entry.index,
            "per_op_profiles": [_op_message(op, order) for order, op in enumerate(section.ops)],
        }
        fields[section.proto_field] = {"subgraph_profiles": [subgraph_profile]}
    write_proto(path, "BenchmarkProfilingData", fields)


def _op_message(op: ProfiledOp, run_order: int) -> dict[str, Any]:
    times = _stat_message(op.stat)
    no_memory = dict.fromkeys(times, 0) | {"count": op.stat.count}
    return {
        "node_type": op.type,
        "inference_microseconds": times,
        "mem_kb": no_memory,
        "times_called": 1,
        "name": op.name,
        "run_order": run_order,
    }


def _stat_message(stat: UpstreamStat) -> dict[str, int]:
    return {
        "first": stat.first,
        "last": stat.newest,
        "avg": int(stat.avg),
        "stddev": stat.std_deviation,
        "variance": stat.variance,
        "min": stat.min,
        "max": stat.max,
        "sum": stat.sum,
        "count": stat.count,
    }
