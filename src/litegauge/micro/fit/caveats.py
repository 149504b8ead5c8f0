"""Why an arena figure may not be exact, and what a model that fits may still get wrong."""

from collections.abc import Iterator

from litegauge.micro.arena import conv_buffers, planner
from litegauge.micro.arena.allocator import Allocator, Arena
from litegauge.micro.arena.lifetimes import walked
from litegauge.micro.arena.op_memory import Needs
from litegauge.micro.arena.placed_ops import Node, scale_count
from litegauge.micro.fit import supported_types
from litegauge.micro.fit.blockers import has_placeholder
from litegauge.micro.targets import TARGETS
from litegauge.model.analysis.defects import find_defects
from litegauge.results.records import Notice
from litegauge.units import dims, listed

_LARGEST_MEASURED = 8 * 2**20


def doubts(allocator: Allocator, target: str, arena: Arena) -> Iterator[str]:
    """The reasons for which the figure is only a safe one."""
    nodes, subgraphs = allocator.nodes, allocator.graph.subgraphs
    needs = allocator.needs[target]
    if found := [node for node in nodes if conv_buffers.is_indeterminate(node, TARGETS[target])]:
        yield (
            f"CMSIS-NN sizes the scratch buffer of {listed(found, 2)} from an uninitialised "
            "stride. This figure has the larger of the two sizes that it can ask for."
        )
    if arena.limited_by == "preparing" and (node := arena.costliest) and _may_overlap(node, needs):
        yield (
            f"The arena peaks while {node} prepares, where TFLite Micro may get by "
            "with a few dozen bytes fewer by overlapping two allocations unchecked."
        )
    if not nodes and not arena.buffers:
        yield "An empty model can get by with 16 bytes fewer."
    if found := [node for node in nodes if node.computed is not None or has_placeholder(node)]:
        yield f"The stored shapes of {listed(found, 2)} are not those that the op computes."
    if kinds := {t.type for each in subgraphs for t in each.tensors} & {
        *supported_types.UNSIZED_TYPES
    }:
        yield f"TFLite Micro has no size for {listed(sorted(kinds))} tensors."
    if any(n.op.name == "VAR_HANDLE" and n.op.option("container", None) is None for n in nodes):
        yield "Resource variables without a container are unmeasured."
    ports = (tensor for each in subgraphs for tensor in each.present(each.inputs + each.outputs))
    if any(tensor.type == "resource" for tensor in ports):
        yield "Resource handles that pass between subgraphs are unmeasured."
    if len(subgraphs) > 1 and any(buffer.fixed is not None for buffer in arena.buffers):
        yield "Offline plans for several subgraphs are unmeasured."
    if arena.minimum > _LARGEST_MEASURED:
        yield "Arenas above 8 MiB are unmeasured."


def _may_overlap(node: Node, needs: dict[Node, Needs]) -> bool:
    """Whether the op's last buffer can land on temporaries that it no longer reads."""
    if node.op.name == "FULLY_CONNECTED":
        return node.quantized and scale_count(node.w) > 1
    return bool(needs[node].buffers) and "CONV" not in node.op.name


def hazards(allocator: Allocator) -> Iterator[Notice]:
    graph, nodes = allocator.graph, allocator.nodes
    yield from (each for each in find_defects(graph) if each.code != "quantized-dimension")
    main = graph.subgraphs[0]
    dynamic = [t for t in main.present(main.inputs) if t.dynamic]
    if dynamic := dynamic or [t for each in graph.subgraphs for t in each.tensors if t.dynamic]:
        shapes = listed((f"'{tensor.name}' as {dims(tensor.shape)}" for tensor in dynamic), 3)
        yield Notice(
            "dynamic-shape",
            f"The model has a dynamic dimension. TFLite Micro runs only the stored shapes: "
            f"{shapes}. For others, export the model with them.",
        )
    if others := [each.key for each in graph.signatures if each.subgraph]:
        yield Notice(
            "other-signatures",
            f"TFLite Micro invokes only subgraph 0, yet needs kernels and memory for signature "
            f"{listed(others)} too. Export one signature to a model.",
        )
    if found := [node for node in nodes if node.op.subgraphs and not walked(node.op)]:
        yield Notice(
            "unplanned-subgraph",
            f"TFLite Micro does not follow {listed(found, 2)} into its subgraphs when it plans "
            "memory, so their tensors can overwrite others. Convert the model again.",
        )
    for target, mcu in TARGETS.items():
        if found := [n for n in allocator.needs[target] if conv_buffers.is_short_row(n, mcu)]:
            yield Notice(
                "unsafe-minimum",
                f"On {target}, a convolution like {listed(found, 2)} was seen to give other "
                "outputs in its minimum arena than in a larger one. Use the recommended size, "
                "and run the self-test of 'litegauge export' on the device.",
            )
    if clashing := list(_clashing(allocator)):
        yield Notice(
            "plan-overlap",
            f"The offline plan puts {listed(clashing, 3)} over another tensor that is still in "
            "use. Unless that is meant, outputs will be wrong: plan the model again.",
        )


def _clashing(allocator: Allocator) -> Iterator[str]:
    # What an unknown op may share is unknown too: an NPU's compiler overlaps tensors on purpose.
    if not allocator.stored_plan or allocator.unsized:
        return
    placed = []
    for buffer in allocator.buffers(next(iter(TARGETS)), allocator.stored_plan):
        if buffer.fixed is not None:
            tensor = allocator.tensor(buffer.owner)
            # A variable must last until the next invoke, though the planner lets it go.
            last = allocator.times.now if tensor.variable else buffer.last
            placed.append((tensor.name, buffer.fixed, buffer._replace(last=last)))
    space = planner.Space([buffer for _, _, buffer in placed])
    for name, offset, buffer in placed:
        if space.first_fit(buffer, offset) != offset:
            yield f"'{name}'"
        space.take(buffer, offset)
