"""What stops a model on TFLite Micro, as far as the model alone can tell."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.kernel_table import kernel_of
from litegauge.micro.arena.output_sizes import small_outputs
from litegauge.micro.arena.placed_ops import PlacedOp, arena_bytes, element_bytes, scale_count
from litegauge.micro.fit import supported_types
from litegauge.micro.fit.blockers import SingleBlocker
from litegauge.micro.fit.esp_faults import esp_blocker
from litegauge.micro.fit.missing_kernels import missing_kernel
from litegauge.micro.fit.type_blockers import unsized_types, wrong_type
from litegauge.model import shapes
from litegauge.model.file import Model
from litegauge.model.schema import fb
from litegauge.units import counted, dims

_SVDF_BIAS = 3  # The position of that input.
_MAX_CMSIS_MATMUL_RANK = 4


def find_blockers(model: Model, allocator: Allocator) -> list[SingleBlocker]:
    """List all that stops the model on any of the allocator's targets."""
    blockers = list(unsized_types(allocator))
    for op in allocator.ops:
        blockers += _of_op(op, allocator)
        blockers += _of_intermediates(op, allocator)
    blockers += _unplanned_scratch_crashes(allocator)
    blockers += _of_whole_model(model, allocator)
    # A rule that holds only for some targets may find none of them among these.
    return [blocker for blocker in blockers if blocker.only_on != ()]


def _of_op(op: PlacedOp, allocator: Allocator) -> Iterator[SingleBlocker]:
    if kernel_of(op.op) is None:
        yield missing_kernel(op)
        return
    defect = allocator.unsized.get(op)
    if defect:
        yield SingleBlocker("malformed", op, defect, "Export the model again.", is_testable=False)
        return
    if any(tensor.type in supported_types.UNSIZED_TYPES for tensor in op.operands):
        return
    if not op.outputs or op.optional(shapes.data_input(op.op)) is None:
        return
    candidates = (
        wrong_type(op),
        _dynamic_shape(op) or _small_output(op),
        _unreadable_weights(op),
        _cmsis_limit(op, allocator.targets),
        _svdf_crash(op, allocator.targets),
        esp_blocker(op, allocator.targets),
    )
    yield from (blocker for blocker in candidates if blocker is not None)


def _of_intermediates(op: PlacedOp, allocator: Allocator) -> Iterator[SingleBlocker]:
    subgraph = allocator.graph.subgraphs[op.place.subgraph]
    if any(tensor.count for tensor in subgraph.present(op.op.intermediates)):
        problem = "TFLite Micro takes only empty intermediate tensors"
        yield SingleBlocker("malformed", op, problem, "Give them the shape [0].")


def _of_whole_model(model: Model, allocator: Allocator) -> Iterator[SingleBlocker]:
    if allocator.plan_defect:
        problem = f"the offline memory plan {allocator.plan_defect}"
        yield SingleBlocker("offline-plan", None, problem, "Replace it with 'litegauge shrink'.")
    if _has_outside_weights(model):
        problem = "the weights lie outside the flatbuffer, where TFLite Micro does not look"
        yield SingleBlocker("weight-storage", None, problem, "Export it without buffer offsets.")


def _has_outside_weights(model: Model) -> bool:
    if model.graph.extra.get("externalBuffers"):
        return True
    root = fb.Model.GetRootAs(model.data, 0)
    # The schema counts only an offset above 1 as one.
    return any(root.Buffers(index).Offset() > 1 for index in range(root.BuffersLength()))


def _dynamic_shape(op: PlacedOp) -> SingleBlocker | None:
    fix = "Export the model with fixed input shapes, so that every shape is a constant."
    for position in supported_types.CONSTANT_INPUTS.get(op.name, ()):
        tensor = op.optional(position)
        if tensor and not tensor.constant:
            problem = "an input that decides the output's shape exists only at run time"
            return SingleBlocker("dynamic-shape", op, problem, fix)
    if op.has_placeholder_shape:
        problem = "a stored shape is only a placeholder for one that exists at run time"
        return SingleBlocker("dynamic-shape", op, problem, fix, is_testable=False)
    return None


def _small_output(op: PlacedOp) -> SingleBlocker | None:
    """The kernel may well run, and write over the tensors that lie behind its output."""
    small = small_outputs(op)
    if not small:
        return None
    tensor, needed_count = small[0]
    stored = f"as {dims(tensor.shape)}" if tensor.shape else "without a shape"
    needed_bytes = needed_count * element_bytes(tensor)
    problem = (
        f"its output '{tensor.name}' is stored {stored}, so it gets "
        f"{counted(arena_bytes(tensor), 'byte')} where it needs {needed_bytes:,}. TFLite Micro "
        "does not resize it, so values overlap other tensors or are lost"
    )
    fix = "Store the full shape of each output: convert with fixed shapes, or edit the model."
    return SingleBlocker("small-output", op, problem, fix, is_testable=False)


def _unreadable_weights(op: PlacedOp) -> SingleBlocker | None:
    for tensor in op.operands:
        is_blockwise = tensor.quantization is not None and tensor.quantization.details is not None
        if "sparsity" in tensor.extra or (is_blockwise and op.is_quantized):
            form = "blockwise" if is_blockwise else "sparse"
            problem = f"TFLite Micro cannot read {form} weights"
            fix = "Export dense weights, with one scale for each tensor or channel."
            return SingleBlocker("weight-storage", op, problem, fix, is_testable=False)
    return None


def _cmsis_limit(op: PlacedOp, targets: Sequence[Target]) -> SingleBlocker | None:
    """What the reference kernels take, but CMSIS-NN's refuse while they prepare."""
    types = sorted({tensor.type for tensor in op.operands})
    rank = max(len(tensor.shape) for tensor in op.operands)
    if (
        op.name == "FULLY_CONNECTED"
        and op.data_input.type == "int16"
        and scale_count(op.weights) > 1
    ):
        code = "unsupported-type"
        what = "per-channel weights with int16 input"
        fix = "Quantize these weights with one scale."
    elif op.name == "BATCH_MATMUL" and rank > _MAX_CMSIS_MATMUL_RANK:
        code = "unsupported-shape"
        what = f"{rank} dimensions ({dims(op.output.shape)})"
        fix = "Merge the batch dimensions."
    elif op.name == "ADD" and len(types) > 1:
        code = "unsupported-type"
        what = f"a mix of {' and '.join(types)}"
        fix = "Give the inputs and the output one type."
    else:
        return None
    problem = f"the CMSIS-NN {op.name} kernel does not support {what}"
    stopped = tuple(target for target in targets if target.kernels.is_cmsis_nn)
    return SingleBlocker(code, op, problem, fix, stopped, stops_allocation=True, is_testable=False)


def _svdf_crash(op: PlacedOp, targets: Sequence[Target]) -> SingleBlocker | None:
    """The bias is optional, but the reference kernel's Prepare follows its null pointer."""
    if op.name != "SVDF" or op.optional(_SVDF_BIAS) is not None:
        return None
    problem = "the reference SVDF kernel crashes without a bias"
    fix = "Give it a bias of zeros."
    # Only CMSIS-NN has an SVDF kernel of its own.
    stopped = tuple(target for target in targets if not target.kernels.is_cmsis_nn)
    return SingleBlocker("crash", op, problem, fix, stopped, stops_allocation=True)


def _unplanned_scratch_crashes(allocator: Allocator) -> Iterator[SingleBlocker]:
    """The model is valid, but AllocateTensors follows a null pointer."""
    graph = allocator.graph
    # The subgraphs of an op without a kernel, such as a decomposition, go with that op's blocker.
    kernelless = tuple(op.op for op in allocator.unsized)
    excused = set(graph.reachable(replace(graph.subgraphs[0], operators=kernelless)))
    problem = "the allocator crashes on scratch buffers in a subgraph that it does not plan"
    fix = "Convert the model again, with one signature and no unused subgraphs."
    for op in allocator.ops:
        is_planned = allocator.lifetimes.is_visited(op.place)
        if is_planned or op in allocator.unsized or op.place.subgraph in excused:
            continue
        stopped = tuple(each for each in allocator.targets if allocator.memory[each][op].scratch)
        yield SingleBlocker(
            "crash", op, problem, fix, stopped, stops_allocation=True, is_testable=False
        )
