"""A profile's rows: each op's time beside its work, and the totals by type of op."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import msgspec

from litegauge.model.analysis.costs import macs, moved_bytes
from litegauge.model.graph import Operator, Subgraph
from litegauge.timing.profile.result import OperatorTime, TypeTime

SORT_KEYS: Mapping[str, Callable[[OperatorTime], float]] = {
    "index": lambda row: row.index,
    "time": lambda row: -row.share,
    "macs": lambda row: -(row.macs or 0),
    "bytes": lambda row: -row.moved_bytes,
}
_MIXED_TYPE = "(resource ops)"  # For ops of several types that were timed together.


@dataclass(frozen=True)
class Cost:
    """The time that some ops took together, in nanoseconds or in a device's ticks."""

    indices: tuple[int, ...]
    amount: float
    as_run: Subgraph | None = None  # These ops with the shapes that they really had, if known.


class _OpCost(NamedTuple):
    """One op's part in a `Cost`."""

    amount: float | None  # Only the first of the ops that were timed together has one.
    timed_with: tuple[int, ...]
    subgraph: Subgraph  # This and `op` give the op's work.
    op: Operator


def operator_rows(
    subgraph: Subgraph,
    costs: Sequence[Cost],
    *,
    unit_ns: float | None = 1.0,
    in_ticks: bool = False,
    undelegated: Sequence[int] | None = None,
    notes: Mapping[int, str] | None = None,
) -> list[OperatorTime]:
    """Make a row for each op of the subgraph, in its order.

    Args:
        subgraph: The subgraph that was profiled.
        costs: The times. An op may be in none of them.
        unit_ns: The nanoseconds in a unit of the costs, if that is known.
        in_ticks: Whether that unit is a device's tick.
        undelegated: The indices of the ops that no delegate took, if that is known.
        notes: By op index, why an op has no time.
    """
    op_costs = _op_costs(subgraph, costs)
    total = sum(cost.amount for cost in costs) or 1
    undelegated_set = set(undelegated or ())
    notes = notes or {}
    rows = []
    for index, op in enumerate(subgraph.operators):
        cost = op_costs[index]
        ns = None if cost.amount is None or unit_ns is None else cost.amount * unit_ns
        op_macs = macs(cost.subgraph, cost.op)
        row = OperatorTime(
            index=index,
            name=op.name,
            median_ns=ns,
            share=(cost.amount or 0) / total,
            macs=op_macs,
            macs_per_s=op_macs / ns * 1e9 if op_macs and ns and not cost.timed_with else None,
            moved_bytes=moved_bytes(cost.subgraph, cost.op),
            delegated=None if undelegated is None else index not in undelegated_set,
            ticks=cost.amount if in_ticks else None,
            timed_with=list(cost.timed_with),
            note=notes.get(index) or _subgraphs_note(op),
        )
        rows.append(row)
    return rows


def _op_costs(subgraph: Subgraph, costs: Sequence[Cost]) -> list[_OpCost]:
    op_costs = [_OpCost(None, (), subgraph, op) for op in subgraph.operators]
    for cost in costs:
        for place, index in enumerate(cost.indices):
            amount = cost.amount if place == 0 else None
            # Listing a whole group in each of its rows would grow with the square of its size.
            timed_with = cost.indices[1:] if place == 0 else cost.indices[:1]
            if cost.as_run is None:
                op_cost = _OpCost(amount, timed_with, subgraph, subgraph.operators[index])
            else:
                op_cost = _OpCost(amount, timed_with, cost.as_run, cost.as_run.operators[place])
            op_costs[index] = op_cost
    return op_costs


def _subgraphs_note(op: Operator) -> str | None:
    return "includes its subgraphs" if op.subgraphs else None


def sorted_rows(rows: Sequence[OperatorTime], sort: str) -> list[OperatorTime]:
    """Sort the rows by one of `SORT_KEYS`, and accumulate their shares in that order."""
    rows = sorted(rows, key=SORT_KEYS[sort])
    running_shares = accumulate(row.share for row in rows)
    return [
        msgspec.structs.replace(row, cumulative_share=min(share, 1.0))
        for row, share in zip(rows, running_shares, strict=True)
    ]


def type_rows(rows: Sequence[OperatorTime]) -> list[TypeTime]:
    """Add up rows that are in the model's order by their type of op, largest share first."""
    mixed = _timed_with_other_types(rows)
    rows_by_type: dict[str, list[OperatorTime]] = {}
    for row in rows:
        name = _MIXED_TYPE if row.index in mixed else row.name
        rows_by_type.setdefault(name, []).append(row)
    totals = [_type_total(name, members) for name, members in rows_by_type.items()]
    return sorted(totals, key=lambda total: -total.share)


def _timed_with_other_types(rows: Sequence[OperatorTime]) -> set[int]:
    indices = set()
    for row in rows:
        if any(rows[other].name != row.name for other in row.timed_with):
            indices.add(row.index)
            indices.update(row.timed_with)
    return indices


def _type_total(name: str, rows: Sequence[OperatorTime]) -> TypeTime:
    known_times = [row.median_ns for row in rows if row.median_ns is not None]
    known_macs = [row.macs for row in rows if row.macs is not None]
    return TypeTime(
        name=name,
        count=len(rows),
        sum_ns=sum(known_times) if known_times else None,
        share=sum(row.share for row in rows),
        macs=sum(known_macs) if len(known_macs) == len(rows) else None,
    )
