"""A report's sortable table: a row for each op, and columns from each result that has figures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from litegauge.accuracy.diff.result import DiffResult
from litegauge.inspection.result import InspectResult
from litegauge.micro.fit.result import FitResult
from litegauge.render.views.diff_ops import max_error_cell
from litegauge.render.views.fit import largest_target
from litegauge.results.records import Result
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import dims, duration, magnitude, size

_MAX_OUTPUT_SHAPES = 2


class Cell(NamedTuple):
    """What a cell shows, and what it sorts by. A cell without a key sorts last."""

    text: str
    sort_key: float | str | None


@dataclass(frozen=True)
class Column:
    """One column of the table. It may lack the cells of some ops."""

    title: str
    cells: dict[int, Cell]  # By the op's index.
    is_text: bool = False
    has_bars: bool = False  # The sort keys are shares, to draw behind the text.

    @property
    def sorts_as_text(self) -> bool:
        """Whether its keys are words. A shape is text, but sorts by its number of elements."""
        return any(isinstance(cell.sort_key, str) for cell in self.cells.values())


class _ColumnGroup(NamedTuple):
    """Some columns of one result, with the ops that they are about."""

    op_names: dict[int, str]  # By the op's index.
    columns: list[Column]


def op_columns(results: Sequence[Result]) -> list[Column]:
    """Make the table's columns, the first two of which are each op's index and name.

    There are none if no result has any op.
    """
    op_names: dict[int, str] = {}
    columns: list[Column] = []
    for result in sorted(results, key=_column_order):
        for group in _column_groups(result):
            if not op_names:
                op_names = group.op_names
            # Results of one model may still be of different signatures, which have different ops.
            if group.op_names == op_names:
                columns += group.columns
    if not op_names:
        return []
    indices = {index: Cell(str(index), index) for index in sorted(op_names)}
    names = {index: Cell(name, name) for index, name in op_names.items()}
    return [Column("#", indices), Column("op", names, is_text=True), *columns]


def _column_order(result: Result) -> int:
    """Times stand next to the op's name, and a microcontroller's come first."""
    if isinstance(result, ProfileResult):
        return 0 if result.estimate else 1
    return 2


def _column_groups(result: Result) -> Iterator[_ColumnGroup]:
    match result:
        case InspectResult():
            yield _cost_columns(result)
        case ProfileResult():
            yield _time_columns(result)
        case DiffResult():
            yield from _error_columns(result)
        case FitResult():
            yield from _arena_column(result)


def _cost_columns(result: InspectResult) -> _ColumnGroup:
    outputs = {}
    macs = {}
    weights = {}
    for op in result.operators:
        shapes = ", ".join(map(dims, op.output_shapes[:_MAX_OUTPUT_SHAPES]))
        elements = sum(abs(math.prod(shape)) for shape in op.output_shapes)
        outputs[op.index] = Cell(shapes, elements)
        macs[op.index] = Cell("?" if op.macs is None else magnitude(op.macs), op.macs)
        weights[op.index] = Cell(size(op.weight_bytes), op.weight_bytes)
    return _ColumnGroup(
        {op.index: op.name for op in result.operators},
        [Column("output", outputs, is_text=True), Column("MACs", macs), Column("weights", weights)],
    )


def _time_columns(result: ProfileResult) -> _ColumnGroup:
    times = {}
    shares = {}
    for op in result.operators:
        if op.median_ns is not None:
            times[op.index] = Cell(duration(op.median_ns), op.median_ns)
        if op.has_cost:
            shares[op.index] = Cell(f"{op.share:.1%}", op.share)
    columns = []
    if times:  # A device log without a tick rate has only shares.
        columns.append(Column(f"time on {result.label}", times))
    columns.append(Column("share" if times else f"share on {result.label}", shares, has_bars=True))
    return _ColumnGroup({op.index: op.name for op in result.operators}, columns)


def _error_columns(result: DiffResult) -> Iterator[_ColumnGroup]:
    """Yield a column for each comparison in which some op has an error of its own."""
    for comparison in result.comparisons:
        errors = {
            op.index: Cell(max_error_cell(op.own, op.unit), op.own.max_error)
            for op in comparison.operators
            if op.own
        }
        if any(cell.sort_key for cell in errors.values()):
            op_names = {op.index: op.name for op in comparison.operators}
            yield _ColumnGroup(op_names, [Column(f"own error on {comparison.label}", errors)])


def _arena_column(result: FitResult) -> Iterator[_ColumnGroup]:
    """Yield the bytes in use at each op of subgraph 0, on the target whose map is shown."""
    target = largest_target(result)
    layout = result.targets[target].layout
    if not layout:
        return
    op_names = {}
    cells = {}
    for step, live_bytes in zip(result.operators, layout.live_bytes, strict=True):
        if step.subgraph == 0:
            op_names[step.index] = step.name
            cells[step.index] = Cell(size(live_bytes), live_bytes)
    yield _ColumnGroup(op_names, [Column(f"RAM in use on {target}", cells)])
