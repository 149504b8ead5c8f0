"""Attribute the change between two sides to their ops."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from litegauge.results.records import Notice
from litegauge.timing.compare.pairs import Contestant
from litegauge.timing.compare.result import OperatorChange
from litegauge.timing.profile.op_timing import time_operators
from litegauge.units import listed

_MIN_TIME = 0.5


def by_op(
    sides: Sequence[Contestant], medians: Sequence[float], warnings: list[Notice]
) -> list[OperatorChange]:
    """Shares hold steady from process to process, so scaled to the medians they add up."""
    a, b = (_times(side, median, warnings) for side, median in zip(sides, medians, strict=True))
    names = [[op.name for op in side.feed.entry.subgraph.operators] for side in sides]
    rows = []
    for i, j in _aligned(*map(_keys, sides)):
        before, after = None if i is None else a.get(i), None if j is None else b.get(j)
        name = names[0][i] if i is not None else names[1][j or 0]
        rows.append(OperatorChange(name, i, j, before, after, (after or 0) - (before or 0)))
    return rows


def _times(side: Contestant, median: float, warnings: list[Notice]) -> dict[int, float]:
    with side.blamed():
        found = time_operators(side.feed, side.config, min_time=_MIN_TIME)
    if found.refused:
        message = f"Op {listed(found.refused)} of {side.name} could not run alone"
        warnings.append(Notice("not-timed", f"{message}, so its time is spread over the others."))
    times = {part.indices[0]: found.median(part) for part in found.parts}
    total = sum(times.values()) or 1
    return {index: median * ns / total for index, ns in times.items()}


_Key = tuple[str, tuple[tuple[int, ...], ...]]


def _keys(side: Contestant) -> list[_Key]:
    graph = side.feed.entry.subgraph
    return [(op.name, tuple(t.shape for t in graph.present(op.outputs))) for op in graph.operators]


def _aligned(a: Sequence[_Key], b: Sequence[_Key]) -> Iterator[tuple[int | None, int | None]]:
    """Pair ops in order: by type and output shape, and what is left between those by type."""
    if [name for name, _ in a] == [name for name, _ in b]:
        yield from ((i, i) for i in range(len(a)))
        return
    for _, i0, i1, j0, j1 in SequenceMatcher(None, a, b).get_opcodes():
        left, right = ([name for name, _ in keys] for keys in (a[i0:i1], b[j0:j1]))
        for kind, m0, m1, n0, n1 in SequenceMatcher(None, left, right).get_opcodes():
            ours, theirs = range(i0 + m0, i0 + m1), range(j0 + n0, j0 + n1)
            if kind == "equal":
                yield from zip(ours, theirs, strict=True)
            else:
                yield from (*((i, None) for i in ours), *((None, j) for j in theirs))
