"""A blocker as it is found, at one op, and how those are grouped for a result."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from litegauge.hardware.targets import REFERENCE_KERNELS, Target
from litegauge.micro.arena.placed_ops import Place, PlacedOp
from litegauge.micro.fit.result import Blocker
from litegauge.units import listed

_BEFORE_ALL_OPS = Place(-1, -1)


@dataclass(frozen=True)
class SingleBlocker:
    """One reason why a model cannot run, at one op or of the whole model."""

    code: str
    op: PlacedOp | None  # None if it is of the whole model.
    problem: str
    fix: str
    only_on: tuple[Target, ...] | None = None  # None if it stops every target.
    # Most kernels refuse a type only when invoked, by which time the arena is complete.
    stops_allocation: bool = False
    # The tflite-micro package should fail on the op alone, so a run without failure disproves the
    # blocker. Of other blockers the package is silent, or they lie in kernels that it lacks.
    is_testable: bool = True
    is_confirmed: bool = False  # The package did fail.
    spans_subgraphs: bool = False  # Its ops in all subgraphs have one cause, and are listed as one.

    def stops(self, target: Target) -> bool:
        """Whether the model cannot run on this target."""
        return self.only_on is None or target in self.only_on

    @property
    def stops_package(self) -> bool:
        """Whether it stops the tflite-micro package too, which has the reference kernels."""
        if self.only_on is None:
            return True
        return any(target.kernels is REFERENCE_KERNELS for target in self.only_on)

    @property
    def subgraph(self) -> int:
        """The subgraph of its op, or 0 if it has no op."""
        return self.op.place.subgraph if self.op else 0


def grouped(blockers: Sequence[SingleBlocker], targets: Sequence[Target]) -> list[Blocker]:
    """Make one Blocker for each problem in each subgraph, in the order of their first ops."""
    groups = defaultdict(list)
    for each in sorted(blockers, key=lambda each: each.op.place if each.op else _BEFORE_ALL_OPS):
        subgraph = None if each.spans_subgraphs else each.subgraph
        groups[subgraph, each.code, each.problem, each.fix, each.only_on].append(each)
    return [_merged(group, targets) for group in groups.values()]


def _merged(group: list[SingleBlocker], targets: Sequence[Target]) -> Blocker:
    first = group[0]
    ops_by_subgraph: dict[int, list[PlacedOp]] = {}
    for each in group:
        if each.op:
            ops_by_subgraph.setdefault(each.subgraph, []).append(each.op)
    where = listed((_where(ops) for ops in ops_by_subgraph.values()), 3)
    return Blocker(
        code=first.code,
        message=f"{where}: {first.problem}" if where else first.problem,
        fix=first.fix,
        subgraph=first.subgraph,
        operators=[op.place.index for op in ops_by_subgraph.get(first.subgraph, [])],
        targets=[target.name for target in targets if first.stops(target)],
        confirmed=all(each.is_confirmed for each in group),
    )


def _where(ops: list[PlacedOp]) -> str:
    """Name some ops of one subgraph, as in "ops 0, 2 (CONV_2D) of subgraph 1"."""
    noun = "op" if len(ops) == 1 else "ops"
    indices = listed((op.place.index for op in ops), 12)
    names = listed(dict.fromkeys(op.name for op in ops), 3)
    text = f"{noun} {indices} ({names})"
    subgraph = ops[0].place.subgraph
    return f"{text} of subgraph {subgraph}" if subgraph else text
