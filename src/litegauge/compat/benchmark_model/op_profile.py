"""benchmark_model's op profile, as text, CSV or a proto, from the library's per-op times."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from litegauge import files
from litegauge.compat import log
from litegauge.compat.benchmark_model.measurement import Measurement
from litegauge.compat.benchmark_model.output_files import write_proto
from litegauge.compat.benchmark_model.stat_text import stat_text
from litegauge.compat.flags import Flags
from litegauge.errors import UsageError, choices
from litegauge.model.dtypes import Array
from litegauge.render.blocks import printable
from litegauge.timing.profile.op_timing import Timings
from litegauge.timing.stats import UpstreamStat

_MODES = ("stdout", "csv", "proto")
_TITLES = (
    "Profiling Info for Benchmark Initialization:",
    "Operator-wise Profiling Info for Regular Benchmark Runs:",
)
# A column is its text header, its width and its CSV header. A width of 0 is no padding.
_NODE_COLUMNS = (
    ("[node type]", 40, "node type"),
    ("[first]", 9, "first"),
    ("[avg ms]", 9, "avg_ms"),
    ("[%]", 8, "%"),
    ("[cdf%]", 8, "cdf%"),
    ("[mem KB]", 10, "mem KB"),
    ("[times called]", 9, "times called"),
    ("[Name]", 0, "name"),
)
_TYPE_COLUMNS = (
    ("[Node type]", 40, "node type"),
    ("[count]", 9, "count"),
    ("[avg ms]", 10, "avg_ms"),
    ("[avg %]", 11, "avg %"),
    ("[cdf %]", 11, "cdf %"),
    ("[mem KB]", 10, "mem KB"),
    ("[times called]", 9, "times called"),
)


@dataclass(frozen=True)
class _Node:
    type: str
    name: str
    samples_ns: Array

    @cached_property
    def stat(self) -> UpstreamStat:
        return UpstreamStat.of(self.samples_ns)


def destination(flags: Flags) -> tuple[str, str]:
    """The mode, and the path if there is one."""
    if path := flags["profiling_output_csv_file"]:
        return "csv", path
    mode, path = flags["op_profiling_output_mode"], flags["op_profiling_output_file"]
    if mode not in _MODES:
        raise UsageError(f"there is no op profiling output mode '{mode}'", choices(mode, _MODES))
    return mode, path


def report(flags: Flags, found: Measurement, timings: Timings | None) -> None:
    start = [_Node("Init", "Init/0", np.array([found.startup_us * 1000]))]
    sections = [start, list(_nodes(found, timings))] if timings else [start]
    mode, path = destination(flags)
    if mode == "proto" and path:
        place = {"subgraph_name": found.entry.subgraph.name, "subgraph_index": found.entry.index}
        profiles = {
            field: {"subgraph_profiles": [place | {"per_op_profiles": list(_messages(nodes))}]}
            for field, nodes in zip(("init_profile", "runtime_profile"), sections, strict=False)
        }
        write_proto(path, "BenchmarkProfilingData", **profiles)
        return
    texts = [
        [title, *_section(n, mode == "csv")] for title, n in zip(_TITLES, sections, strict=False)
    ]
    if path:
        files.write(path, "".join(f"{line}\n" for lines in texts for line in lines))
        return
    for title, *lines in texts:
        log.info(title)
        for line in lines:
            log.plain(line)


def _nodes(found: Measurement, timings: Timings) -> Iterator[_Node]:
    subgraph = found.entry.subgraph
    for part in timings.parts:
        ops = [subgraph.operators[index] for index in part.indices]
        names = [tensor.name for op in ops for tensor in subgraph.present(op.outputs)]
        kind = "+".join(dict.fromkeys(op.name for op in ops))
        yield _Node(kind, f"[{', '.join(names)}]:{part.indices[0]}", part.samples.astype(np.int64))


def _section(nodes: list[_Node], is_csv: bool) -> Iterator[str]:
    slowest = sorted(nodes, key=lambda node: -node.stat.sum)
    total = sum(node.stat.sum for node in nodes)
    for title, chosen in (("Run Order", nodes), ("Top by Computation Time", slowest[:10])):
        shares = _shares([node.stat.sum for node in chosen], total, is_csv)
        rows = [
            (node.type, node.stat.first / 1000, node.stat.avg / 1000, *share, 0.0, 1, node.name)
            for node, share in zip(chosen, shares, strict=True)
        ]
        yield from _table(title, _NODE_COLUMNS, rows, is_csv)
    yield f"Number of nodes executed: {len(nodes)}"
    by_type: dict[str, list[int]] = {}
    for node in nodes:
        by_type.setdefault(node.type, []).append(node.stat.sum // node.stat.count)
    kinds = sorted(by_type.items(), key=lambda pair: -sum(pair[1]))
    sums = [sum(times) for _, times in kinds]
    summary = [
        (kind, len(times), sum(times) / 1000, *share, 0.0, len(times))
        for (kind, times), share in zip(kinds, _shares(sums, sum(sums), is_csv), strict=True)
    ]
    yield from _table("Summary by node type", _TYPE_COLUMNS, summary, is_csv)
    rounds = np.sum([node.samples_ns for node in nodes], 0) if nodes else np.empty(0, np.int64)
    yield f"Timings (microseconds): {stat_text(rounds)}"
    yield from ("Memory (bytes): count=0", f"{len(nodes)} nodes observed", "", "")


def _shares(amounts: list[int], total: int, is_csv: bool) -> Iterator[tuple[str, ...]]:
    """Each amount's percentage, and the running sum of them."""
    for pair in zip(amounts, itertools.accumulate(amounts), strict=True):
        yield tuple(f"{_text(100 * amount / max(total, 1), is_csv)}%" for amount in pair)


def _table(
    title: str,
    columns: Sequence[tuple[str, int, str]],
    rows: Sequence[Sequence[object]],
    is_csv: bool,
) -> Iterator[str]:
    yield f"{'=' * 30} {title} {'=' * 30}"
    for place, row in enumerate([[column[2 if is_csv else 0] for column in columns], *rows]):
        cells = [_text(cell, is_csv) for cell in row]
        if is_csv:
            yield ", ".join(cells)
            continue
        # A percent sign stands outside its column's width.
        widths = [w + bool(place and "%" in header) for header, w, _ in columns]
        yield "".join(
            f"\t{cell:>{w}}" if w else f"\t{cell}" for cell, w in zip(cells, widths, strict=True)
        )
    yield ""


def _text(cell: object, is_csv: bool) -> str:
    if isinstance(cell, float):
        return f"{cell:g}" if is_csv else f"{cell:.3f}"
    text = printable(str(cell))
    if not is_csv:
        return text
    return "'" * text.lstrip('" ').startswith(("=", "+", "-", "@")) + text.replace(",", "\t")


def _messages(nodes: list[_Node]) -> Iterator[dict[str, object]]:
    for order, node in enumerate(nodes):
        stat = node.stat
        variance = 0 if stat.all_same else max(0, int(stat.squared_sum / stat.count - stat.avg**2))
        times = {
            "first": stat.first,
            "last": stat.newest,
            "avg": int(stat.avg),
            "stddev": stat.std_deviation,
            "variance": variance,
            "min": stat.min,
            "max": stat.max,
            "sum": stat.sum,
            "count": stat.count,
        }
        yield {
            "node_type": node.type,
            "inference_microseconds": times,
            "mem_kb": dict.fromkeys(times, 0) | {"count": stat.count},
            "times_called": 1,
            "name": node.name,
            "run_order": order,
        }
