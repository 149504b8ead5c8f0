"""When each tensor is alive, on the clock of TFLite Micro's planner."""

from dataclasses import dataclass, field

from litegauge.errors import UsageError
from litegauge.micro.arena.placed_ops import Place
from litegauge.model.graph import ABSENT, Graph, Operator

NEVER = -1  # Before the clock starts. Tensors that stay at this time still take space.
MAX_DEPTH = 200
MAX_STEPS = 1_000_000


@dataclass
class Lifetimes:
    """The clock ticks for each op, and on entering a called subgraph. Spans include both ends."""

    born: dict[Place, int] = field(default_factory=dict)
    used: dict[Place, int] = field(default_factory=dict)
    running: dict[Place, tuple[int, int]] = field(default_factory=dict)  # The span of each op.
    steps: list[tuple[int, Place]] = field(default_factory=list)  # Each op's start, in order.
    now: int = 0

    def tensor(self, place: Place) -> tuple[int, int]:
        return self.born.get(place, NEVER), self.used.get(place, NEVER)

    def op(self, place: Place) -> tuple[int, int]:
        return self.running.get(place, (NEVER, NEVER))


def walked(op: Operator) -> list[int]:
    """The subgraphs that the planner visits from an op. It reads only the newer op code field."""
    is_known = op.name in ("IF", "WHILE", "CALL_ONCE") and not op.old_code_only
    return op.subgraphs if is_known else []


def lifetimes(graph: Graph) -> Lifetimes:
    """A subgraph that is walked twice keeps its first births and its last uses."""
    times = Lifetimes()

    def touch(number: int, born: tuple[int, ...], used: tuple[int, ...]) -> None:
        for index in born:
            times.born.setdefault((number, index), times.now)
        times.used.update(((number, index), times.now) for index in used if index != ABSENT)

    def walk(number: int, depth: int) -> None:
        if depth > MAX_DEPTH or times.now > MAX_STEPS:
            raise UsageError(
                f"subgraph {number} calls itself, or calls nest over {MAX_DEPTH} deep or unfold "
                f"to over {MAX_STEPS:,} ops",
                "TFLite Micro unfolds every call to plan its arena. Flatten the control flow.",
            )
        subgraph = graph.subgraphs[number]
        touch(number, subgraph.inputs, subgraph.inputs)
        for index, op in enumerate(subgraph.operators):
            times.now += 1
            place, start = (number, index), times.now
            times.steps.append((start, place))
            touch(number, op.outputs, ())
            for called in walked(op):
                times.now += 1
                walk(called, depth + 1)
            touch(number, (), (*op.inputs, *op.outputs))
            times.running[place] = (times.running.get(place, (start,))[0], times.now)
        touch(number, subgraph.outputs, subgraph.outputs)

    walk(0, 0)
    return times
