"""The tables of benchmark_model's op profile, as text or CSV, byte for byte as upstream's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from litegauge.compat.benchmark_model.log_lines import stat_text
from litegauge.model.dtypes import Array
from litegauge.render.blocks import printable
from litegauge.timing.stats import UpstreamStat


@dataclass(frozen=True)
class ProfiledOp:
    """A row of the profile, which upstream calls a node: an op, ops timed together, or the load."""

    type: str
    name: str
    samples_ns: Array  # Its time in each round.

    @cached_property
    def stat(self) -> UpstreamStat:
        """The statistics of its times, in microseconds."""
        return UpstreamStat.of(self.samples_ns)


class _Column(NamedTuple):
    header: str
    csv_header: str
    width: int
    unit: str = ""  # It follows each value, outside the width.


_Cell: TypeAlias = str | int | float

_OP_COLUMNS = (
    _Column("[node type]", "node type", 40),
    _Column("[first]", "first", 9),
    _Column("[avg ms]", "avg_ms", 9),
    _Column("[%]", "%", 8, unit="%"),
    _Column("[cdf%]", "cdf%", 8, unit="%"),
    _Column("[mem KB]", "mem KB", 10),
    _Column("[times called]", "times called", 9),
    _Column("[Name]", "name", 0),
)
_TYPE_COLUMNS = (
    _Column("[Node type]", "node type", 40),
    _Column("[count]", "count", 9),
    _Column("[avg ms]", "avg_ms", 10),
    _Column("[avg %]", "avg %", 11, unit="%"),
    _Column("[cdf %]", "cdf %", 11, unit="%"),
    _Column("[mem KB]", "mem KB", 10),
    _Column("[times called]", "times called", 9),
)
_TOP_OPS = 10
_MEMORY_KB = 0.0  # An op's memory is not measured.
_TIMES_CALLED = 1
_RULE = "=" * 30
_FORMULA_STARTS = ("=", "+", "-", "@")


def profile_lines(ops: list[ProfiledOp], *, as_csv: bool, subgraph: str = "") -> Iterator[str]:
    """Yield one section of the profile: the ops in order, the slowest, their types, and totals.

    `subgraph` names the ops' subgraph. It is empty for subgraph 0, which upstream does not name.
    """
    prefix = f"{printable(subgraph)} " if subgraph else ""
    if subgraph:
        yield f"{prefix}profile:"
    total_us = sum(op.stat.sum for op in ops)
    slowest = sorted(ops, key=lambda op: op.stat.sum, reverse=True)[:_TOP_OPS]
    yield from _table("Run Order", _OP_COLUMNS, _op_rows(ops, total_us), as_csv)
    yield from _table("Top by Computation Time", _OP_COLUMNS, _op_rows(slowest, total_us), as_csv)
    yield f"Number of nodes executed: {len(ops)}"
    yield from _table("Summary by node type", _TYPE_COLUMNS, _type_rows(ops), as_csv)
    yield f"{prefix}Timings (microseconds): {stat_text(_round_totals(ops))}"
    yield "Memory (bytes): count=0"
    yield f"{len(ops)} nodes observed"
    yield ""
    yield ""


def _op_rows(ops: list[ProfiledOp], total_us: int) -> Iterator[list[_Cell]]:
    cumulative_us = 0
    for op in ops:
        cumulative_us += op.stat.sum
        yield [
            op.type,
            op.stat.first / 1000,
            op.stat.avg / 1000,
            _percent(op.stat.sum, total_us),
            _percent(cumulative_us, total_us),
            _MEMORY_KB,
            _TIMES_CALLED,
            op.name,
        ]


def _type_rows(ops: list[ProfiledOp]) -> Iterator[list[_Cell]]:
    """Yield a row for each type, slowest first. Its time is the sum of its ops' truncated means."""
    counts = Counter(op.type for op in ops)
    times_us: Counter[str] = Counter()
    for op in ops:
        times_us[op.type] += op.stat.sum // op.stat.count
    total_us = times_us.total()
    cumulative_us = 0
    for op_type, time_us in times_us.most_common():
        cumulative_us += time_us
        yield [
            op_type,
            counts[op_type],
            time_us / 1000,
            _percent(time_us, total_us),
            _percent(cumulative_us, total_us),
            _MEMORY_KB,
            counts[op_type] * _TIMES_CALLED,
        ]


def _percent(part: int, total: int) -> float:
    return 100 * part / max(total, 1)


def _round_totals(ops: list[ProfiledOp]) -> Array:
    """The nanoseconds that all ops together took in each round."""
    if not ops:
        return np.empty(0, np.int64)
    totals: Array = np.sum([op.samples_ns for op in ops], axis=0)
    return totals


def _table(
    title: str, columns: Sequence[_Column], rows: Iterable[list[_Cell]], as_csv: bool
) -> Iterator[str]:
    yield f"{_RULE} {title} {_RULE}"
    if as_csv:
        yield ", ".join(column.csv_header for column in columns)
        for row in rows:
            yield ", ".join(map(_csv_cell, columns, row))
    else:
        yield "".join(f"\t{column.header.rjust(column.width)}" for column in columns)
        for row in rows:
            yield "".join(map(_text_cell, columns, row))
    yield ""


def _text_cell(column: _Column, value: _Cell) -> str:
    text = f"{value:.3f}" if isinstance(value, float) else printable(str(value))
    return f"\t{text.rjust(column.width)}{column.unit}"


def _csv_cell(column: _Column, value: _Cell) -> str:
    if isinstance(value, float):
        return f"{value:g}{column.unit}"
    text = printable(str(value))
    if text.lstrip('" ').startswith(_FORMULA_STARTS):
        text = f"'{text}"  # A name from a model must not become a spreadsheet's formula.
    return text.replace(",", "\t")  # Upstream does not quote.
