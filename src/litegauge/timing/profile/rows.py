"""A profile's rows: each op's time beside its work, and the totals by type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import msgspec

from litegauge.model.analysis import costs
from litegauge.model.graph import Subgraph
from litegauge.timing.profile.result import OperatorTime, TypeTime


@dataclass(frozen=True)
class Cost:
    """What some ops took together, in any one unit, and the subgraph of them as they ran."""

    indices: tuple[int, ...]
    amount: float
    as_run: Subgraph | None = None


SORTS: Mapping[str, Callable[[OperatorTime], float]] = {
    "index": lambda row: row.index,
    "time": lambda row: -row.share,
    "macs": lambda row: -(row.macs or 0),
    "bytes": lambda row: -row.moved_bytes,
}


def operator_rows(
    subgraph: Subgraph,
    found: Sequence[Cost],
    *,
    unit_ns: float | None,
    in_ticks: bool,
    remaining: Sequence[int] | None,
    notes: Mapping[int, str],
) -> list[OperatorTime]:
    """A row for each op. `remaining` lists the ops that no delegate took, if that is known."""
    places = {i: (cost, place) for cost in found for place, i in enumerate(cost.indices)}
    total = sum(cost.amount for cost in found) or 1
    left = set(remaining or ())
    rows = []
    for index, op in enumerate(subgraph.operators):
        cost, place = places.get(index, (None, 0))
        amount = cost.amount if cost and place == 0 else None
        ns = None if amount is None or unit_ns is None else amount * unit_ns
        graph, ran = (
            (cost.as_run, cost.as_run.operators[place]) if cost and cost.as_run else (subgraph, op)
        )
        macs, side_by_side = costs.macs(graph, ran), cost.indices if cost else ()
        # Listing a whole group in each of its rows would grow with the square of its size.
        others = side_by_side[1:] if place == 0 else side_by_side[:1]
        rows.append(
            OperatorTime(
                index=index,
                name=op.name,
                median_ns=ns,
                share=(amount or 0) / total,
                macs=macs,
                macs_per_s=macs / ns * 1e9 if macs and ns and not others else None,
                moved_bytes=costs.moved_bytes(graph, ran),
                delegated=None if remaining is None else index not in left,
                ticks=amount if in_ticks else None,
                timed_with=list(others),
                note=notes.get(index) or ("includes its subgraphs" if op.subgraphs else None),
            )
        )
    return rows


def ordered(rows: Sequence[OperatorTime], sort: str) -> list[OperatorTime]:
    rows = sorted(rows, key=SORTS[sort])
    sums = accumulate(row.share for row in rows)
    return [
        msgspec.structs.replace(row, cumulative_share=min(share, 1.0))
        for row, share in zip(rows, sums, strict=True)
    ]


def type_rows(rows: Sequence[OperatorTime]) -> list[TypeTime]:
    """Totals of rows that are in the model's order, largest first."""
    mixed = {
        index
        for row in rows
        if any(rows[other].name != row.name for other in row.timed_with)
        for index in (row.index, *row.timed_with)
    }
    groups: dict[str, list[OperatorTime]] = {}
    for row in rows:
        groups.setdefault("(resource ops)" if row.index in mixed else row.name, []).append(row)
    totals = []
    for name, members in groups.items():
        times = [row.median_ns for row in members if row.median_ns is not None]
        macs = [row.macs for row in members if row.macs is not None]
        share = sum(row.share for row in members)
        work = sum(macs) if len(macs) == len(members) else None
        totals.append(TypeTime(name, len(members), sum(times) if times else None, share, work))
    return sorted(totals, key=lambda each: -each.share)
