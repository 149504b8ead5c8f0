"""When each tensor is alive, on the clock of TFLite Micro's planner.

The clock starts at 0. It ticks for each op, and on entering a subgraph that an op calls.
"""

from collections.abc import Iterable
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.micro.arena.placed_ops import Place
from litegauge.model.graph import ABSENT, Graph, Operator

NEVER = -1  # Before the clock starts. Tensors that stay at this time still take space.
MAX_DEPTH = 200
MAX_STEPS = 1_000_000


class Lifetime(NamedTuple):
    """A stretch of time that includes both its ends."""

    first: int
    last: int


class Visit(NamedTuple):
    """The planner's arrival at an op."""

    time: int
    op: Place


def planned_subgraphs(op: Operator) -> list[int]:
    """The subgraphs that the planner visits from an op. It reads only the newer op code field."""
    is_known = op.name in ("IF", "WHILE", "CALL_ONCE") and not op.old_code_only
    return op.subgraphs if is_known else []


def hides_subgraphs(op: Operator) -> bool:
    """Whether the op calls subgraphs that the planner does not visit from it."""
    return bool(op.subgraphs) and not planned_subgraphs(op)


class Lifetimes:
    """Walks a graph as the planner does. Raises UsageError if its calls unfold without end.

    In a subgraph that is visited twice, each span runs from the first visit to the last.
    """

    def __init__(self, graph: Graph) -> None:
        self.visits: list[Visit] = []
        self.end = 0  # The time on the clock, which is final once the walk is over.
        self._graph = graph
        self._births: dict[Place, int] = {}
        self._last_uses: dict[Place, int] = {}
        self._op_spans: dict[Place, Lifetime] = {}
        self._walk(0, depth=0)

    def of_tensor(self, place: Place) -> Lifetime:
        """The time from a tensor's birth to its last use."""
        return Lifetime(self._births.get(place, NEVER), self._last_uses.get(place, NEVER))

    def of_op(self, place: Place) -> Lifetime:
        """The time for which an op runs, with the subgraphs that it calls."""
        return self._op_spans.get(place, Lifetime(NEVER, NEVER))

    def is_visited(self, op: Place) -> bool:
        """Whether the planner ever comes to this op."""
        return op in self._op_spans

    def _walk(self, number: int, depth: int) -> None:
        if depth > MAX_DEPTH or self.end > MAX_STEPS:
            raise UsageError(
                f"a subgraph calls itself or its caller, or calls nest over {MAX_DEPTH} deep or "
                f"unfold to over {MAX_STEPS:,} ops",
                "TFLite Micro unfolds every call to plan its arena. Flatten the control flow.",
            )
        subgraph = self._graph.subgraphs[number]
        self._mark_born(number, subgraph.inputs)
        self._mark_used(number, subgraph.inputs)
        for index, op in enumerate(subgraph.operators):
            self._visit(Place(number, index), op, depth)
        self._mark_born(number, subgraph.outputs)
        self._mark_used(number, subgraph.outputs)

    def _visit(self, place: Place, op: Operator, depth: int) -> None:
        self.end += 1
        self.visits.append(Visit(self.end, place))
        first = self._op_spans[place].first if place in self._op_spans else self.end
        self._mark_born(place.subgraph, op.outputs)
        for called in planned_subgraphs(op):
            self.end += 1
            self._walk(called, depth + 1)
        self._mark_used(place.subgraph, (*op.inputs, *op.outputs))
        self._op_spans[place] = Lifetime(first, self.end)

    def _mark_born(self, subgraph: int, tensors: Iterable[int]) -> None:
        for index in tensors:
            self._births.setdefault(Place(subgraph, index), self.end)

    def _mark_used(self, subgraph: int, tensors: Iterable[int]) -> None:
        for index in tensors:
            if index != ABSENT:
                self._last_uses[Place(subgraph, index)] = self.end
