"""One row for each op, with a column from each result that has something to say about it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from litegauge.accuracy.diff.result import DiffResult
from litegauge.inspection.result import InspectResult
from litegauge.micro.fit.result import FitResult
from litegauge.numerics.verdicts import amount
from litegauge.results.records import Result
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import dims, duration, magnitude, size

Cell = tuple[str, float | str | None]  # Its words, and what it sorts by.


@dataclass(frozen=True)
class Column:
    title: str
    cells: dict[int, Cell]  # By the op's index.
    is_text: bool = False
    has_bars: bool = False  # The sort keys are shares, to draw behind the words.


def op_columns(results: Sequence[Result]) -> list[Column]:
    names: dict[int, str] = {}
    columns: list[Column] = []
    # Results of one model may still be of different signatures, whose ops have nothing in common.
    for found, more in (each for result in results for each in _columns(result)):
        if (names := names or found) == found:
            columns += more
    order = sorted(names)
    numbers = Column("#", {i: (str(i), i) for i in order})
    ops = Column("op", {i: (names[i], names[i]) for i in order}, is_text=True)
    return [numbers, ops, *columns] if names else []


def _columns(result: Result) -> Iterator[tuple[dict[int, str], list[Column]]]:
    if isinstance(result, InspectResult):
        ops = result.operators
        shapes = {op.index: ", ".join(map(dims, op.output_shapes[:2])) for op in ops}
        macs = {op.index: ("?" if op.macs is None else magnitude(op.macs), op.macs) for op in ops}
        weights = {op.index: (size(op.weight_bytes), op.weight_bytes) for op in ops}
        yield (
            {op.index: op.name for op in ops},
            [
                Column("output", {i: (text, text) for i, text in shapes.items()}, is_text=True),
                Column("MACs", dict(macs)),
                Column("weights", dict(weights)),
            ],
        )
    elif isinstance(result, ProfileResult):
        rows = [
            row for row in result.operators if row.median_ns is not None or row.ticks is not None
        ]
        times = {
            r.index: (duration(r.median_ns), r.median_ns) for r in rows if r.median_ns is not None
        }
        shares = {row.index: (f"{row.share:.1%}", row.share) for row in rows}
        columns = [Column(f"time on {result.label}", dict(times))] * bool(times)
        columns.append(Column("share", dict(shares), has_bars=True))
        yield {row.index: row.name for row in result.operators}, columns
    elif isinstance(result, DiffResult):
        for each in result.comparisons:
            errors = {
                op.index: (
                    amount(op.own.max_error, op.unit) if op.own.max_error else "0",
                    op.own.max_error,
                )
                for op in each.operators
                if op.own
            }
            if any(error for _, error in errors.values()):
                column = Column(f"own error on {each.label}", dict(errors))
                yield {op.index: op.name for op in each.operators}, [column]
    elif isinstance(result, FitResult) and (layout := result.targets[result.judged[0]].layout):
        steps = [
            pair
            for pair in zip(result.operators, layout.live_bytes, strict=True)
            if not pair[0].subgraph
        ]
        column = Column(
            f"alive on {result.judged[0]}", {step.index: (size(n), n) for step, n in steps}
        )
        yield {step.index: step.name for step, _ in steps}, [column]
