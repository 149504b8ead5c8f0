"""What a model may get wrong on TFLite Micro although nothing blocks it."""

from collections.abc import Iterator, Sequence

from litegauge.hardware.targets import Target
from litegauge.micro.arena import conv_buffers
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.lifetimes import hides_subgraphs
from litegauge.micro.arena.planner import Occupancy
from litegauge.micro.fit.assertions import failing_assertions
from litegauge.micro.fit.esp_faults import harmless_overruns
from litegauge.model.analysis.defects import find_defects
from litegauge.model.graph import Graph, needs_shape
from litegauge.results.records import Notice
from litegauge.units import dims, listed


def find_warnings(allocator: Allocator, targets: Sequence[Target]) -> list[Notice]:
    """List the warnings that follow from the model alone, for some of the allocator's targets."""
    graph = allocator.graph
    return [
        *find_defects(graph),
        *_dynamic_shapes(graph),
        *_other_signatures(graph),
        *_unplanned_subgraphs(allocator),
        *_unsafe_minimums(allocator, targets),
        *failing_assertions(allocator, targets),
        *harmless_overruns(allocator),
        *_npu_arenas(allocator),
        *_plan_overlaps(allocator),
    ]


def _dynamic_shapes(graph: Graph) -> Iterator[Notice]:
    main = graph.subgraphs[0]
    # The inputs are what a user knows, so other tensors are named only if no input is dynamic.
    dynamic = [tensor for tensor in main.present(main.inputs) if tensor.dynamic]
    if not dynamic:
        dynamic = [tensor for each in graph.subgraphs for tensor in each.tensors if tensor.dynamic]
    dynamic = [tensor for tensor in dynamic if needs_shape(tensor)]
    if dynamic:
        shapes = listed((f"'{tensor.name}' as {dims(tensor.shape)}" for tensor in dynamic), 3)
        yield Notice(
            "dynamic-shape",
            "The model has a dynamic dimension. TFLite Micro runs only the stored shapes: "
            f"{shapes}. For others, export the model with them.",
        )


def _other_signatures(graph: Graph) -> Iterator[Notice]:
    others = [signature.key for signature in graph.signatures if signature.subgraph != 0]
    if others:
        yield Notice(
            "other-signatures",
            "TFLite Micro invokes only subgraph 0, yet needs kernels and memory for signature "
            f"{listed(others)} too. Export one signature to a model.",
        )


def _unplanned_subgraphs(allocator: Allocator) -> Iterator[Notice]:
    callers = [op for op in allocator.ops if hides_subgraphs(op.op) and op not in allocator.unsized]
    if callers:
        yield Notice(
            "unplanned-subgraph",
            f"TFLite Micro does not follow {listed(callers, 2)} into its subgraphs when it plans "
            "memory, so their tensors can overwrite others. Convert the model again.",
        )


def _unsafe_minimums(allocator: Allocator, targets: Sequence[Target]) -> Iterator[Notice]:
    for target in targets:
        sized_ops = allocator.memory[target]
        unsafe = [op for op in sized_ops if conv_buffers.has_unsafe_minimum(op, target)]
        if unsafe:
            yield Notice(
                "unsafe-minimum",
                f"On {target.name}, a convolution like {listed(unsafe, 2)} was seen to give other "
                "outputs in its minimum arena than in a larger one. Use the recommended size, "
                "and run the self-test of 'litegauge export' on the device.",
            )


def _npu_arenas(allocator: Allocator) -> Iterator[Notice]:
    if allocator.npu_ops and not allocator.unsized:
        yield Notice(
            "vela-arena",
            "The arena figures are estimates for a build with the Ethos-U kernel. They follow from "
            "the scratch tensors and the memory plan that Vela stored in the model, and were never "
            "checked on an NPU. They leave out the driver's own memory.",
        )


def _plan_overlaps(allocator: Allocator) -> Iterator[Notice]:
    names = [f"'{name}'" for name in overlapping_tensors(allocator)]
    if names:
        yield Notice(
            "plan-overlap",
            f"The offline plan puts {listed(names, 3)} over another tensor that is still in "
            "use. Unless that is meant, outputs will be wrong: plan the model again.",
        )


def overlapping_tensors(allocator: Allocator) -> Iterator[str]:
    """Name each tensor that the model's own plan puts over an earlier one that is alive with it."""
    # What an unknown op may share is unknown too, and Vela overlaps tensors on purpose.
    plan = allocator.stored_plan
    if not plan or allocator.unsized or allocator.npu_ops:
        return
    planned = []
    for buffer in allocator.tensor_buffers(plan):
        if allocator.tensor(buffer.owner).variable:
            # It must last until the next invoke, though the planner lets it go.
            planned.append(buffer._replace(last=allocator.lifetimes.end))
        elif buffer.owner in plan:
            planned.append(buffer)
    occupancy = Occupancy(planned)
    for buffer in planned:
        offset = plan[buffer.owner]
        if occupancy.first_fit(buffer, offset) != offset:
            yield allocator.tensor(buffer.owner).name
        occupancy.take(buffer, offset)
