"""Find every op for which a runtime has no kernel, and say what to do about each."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from litegauge.backends import TFLITE_MICRO
from litegauge.errors import RunError
from litegauge.model.analysis.custom_ops import EDGE_TPU, XNNPACK_OPS, origin_of
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Graph, Operator, Subgraph
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import takes_type
from litegauge.session.protocol import Session
from litegauge.units import listed

_MAX_NAMED_OPS = 40


class NoKernel(RunError):
    """A runtime has no kernel at all for an op, whatever the op's types."""


class OpKind(NamedTuple):
    """The first of a model's ops that need the same kernel."""

    subgraph: int
    position: int  # Among the ops of that subgraph.
    op: Operator

    def __str__(self) -> str:
        place = f" of subgraph {self.subgraph}" if self.subgraph else ""
        return f"{self.op.name} (op {self.position}{place})"


def op_kinds(graph: Graph) -> list[OpKind]:
    """One op for each kernel that the model needs, in the model's order."""
    kinds: dict[tuple[str, bool, int], OpKind] = {}
    for subgraph, position, op in graph.operators():
        kinds.setdefault((op.name, op.custom, op.version), OpKind(subgraph, position, op))
    return list(kinds.values())


def find_missing(
    graph: Graph, kinds: Sequence[OpKind], start_session: Callable[[], Session]
) -> list[OpKind]:
    """Those of `kinds` that have no kernel. A runtime stops at the first, so each is loaded alone.

    That is done in a session of its own, as an op that has a kernel may crash when alone.
    """
    missing = []
    session = start_session()
    try:
        for kind in kinds:
            if not session.alive:
                session.kill()
                session = start_session()
            try:
                session.load(_alone(session.config, graph, kind)).unload()
            except NoKernel:
                missing.append(kind)
            except RunError as error:
                if error.kind in ("timeout", "unreachable"):
                    break  # Each further op would wait as long.
    finally:
        session.kill()
    return missing


def _alone(config: RuntimeConfig, graph: Graph, kind: OpKind) -> Entry:
    """A model of that one op, which is good only for loading."""
    op = kind.op
    source = graph.subgraphs[kind.subgraph]
    used = sorted({*op.inputs, *op.outputs, *op.intermediates} - {ABSENT})
    new_index = {old: new for new, old in enumerate(used)}

    def renumbered(indices: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(new_index.get(index, ABSENT) for index in indices)

    moved = replace(
        op,
        inputs=renumbered(op.inputs),
        outputs=renumbered(op.outputs),
        intermediates=renumbered(op.intermediates),
    )
    # A backend may refuse a type before it looks for kernels. So the model has no inputs, and its
    # outputs, without which the op may be dropped, get a type that the backend takes.
    tensors = [source.tensors[index] for index in used]
    outputs = tuple(index for index in moved.outputs if index != ABSENT)
    for index in outputs:
        if not takes_type(config, tensors[index].type):
            tensors[index] = replace(tensors[index], type="float32")
    main = Subgraph(tuple(tensors), (moved,), (), outputs)
    called = [Subgraph((), (), (), ())] * max(op.subgraphs, default=0)
    return select(Model.from_graph(Graph((main, *called))))


def missing_reason(missing: Sequence[OpKind]) -> str:
    """The cause of a failure, which names each of these ops once."""
    by_name = {kind.op.name: kind for kind in reversed(missing)}
    in_order = sorted(by_name.values(), key=lambda kind: (kind.subgraph, kind.position))
    return f"it has no kernel for {listed(in_order, _MAX_NAMED_OPS)}"


def missing_hint(config: RuntimeConfig, names: Sequence[str]) -> str:
    """The next step for the ops of these names. If they need several, each has a line."""
    names_by_step: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        names_by_step.setdefault(_next_step(config, name), []).append(name)
    if len(names_by_step) == 1:
        return next(iter(names_by_step))
    return "\n".join(f"{listed(each, 3)}: {step}" for step, each in names_by_step.items())


def _next_step(config: RuntimeConfig, name: str) -> str:
    origin = origin_of(name)
    if origin:
        step = f"The model {origin.cause.removeprefix('it ')}. {origin.fix}"
        if name == EDGE_TPU and config.capabilities.loads_delegates and not config.delegate:
            step += " With an Edge TPU attached, load libedgetpu with --delegate."
        if name in XNNPACK_OPS and not config.capabilities.has_own_delegate:
            step += " --backend xnnpack may run it too."
        return step
    if config.capabilities.runtime is TFLITE_MICRO:
        return "Try a LiteRT backend, such as --backend xnnpack."
    if name.startswith("Signal") or name in ("CIRCULAR_BUFFER", "TFLM_DECODE"):
        return "Only TFLite Micro has such ops: use --backend micro."
    return "Load the library that implements it with --delegate, or upgrade ai-edge-litert."
