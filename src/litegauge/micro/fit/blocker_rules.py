"""What stops a model on TFLite Micro, as far as the model alone can tell."""

from collections.abc import Iterator, Sequence

from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.kernel_table import kernel_of
from litegauge.micro.arena.placed_ops import PlacedOp, scale_count
from litegauge.micro.fit import supported_types
from litegauge.micro.fit.blockers import SingleBlocker
from litegauge.micro.resolver import ETHOS_U
from litegauge.micro.targets import Target
from litegauge.model import dtypes, shapes
from litegauge.model.file import Model
from litegauge.model.graph import Tensor
from litegauge.model.schema import fb
from litegauge.units import dims

_SVDF_BIAS = 3  # The position of that input.
_MAX_CMSIS_MATMUL_RANK = 4


def find_blockers(model: Model, allocator: Allocator) -> list[SingleBlocker]:
    """List all that stops the model on any of the allocator's targets."""
    blockers: list[SingleBlocker] = []
    for op in allocator.ops:
        blockers += _of_op(op, allocator)
        blockers += _of_intermediates(op, allocator)
    blockers += _of_whole_model(model, allocator)
    # A rule that holds only for some targets may find none of them among these.
    return [blocker for blocker in blockers if blocker.only_on != ()]


def _of_op(op: PlacedOp, allocator: Allocator) -> Iterator[SingleBlocker]:
    unsized = [tensor for tensor in op.operands if tensor.type in supported_types.UNSIZED_TYPES]
    if unsized:
        yield _unsized_type(op, unsized[0])
    if kernel_of(op.op) is None:
        yield _missing_kernel(op)
        return
    defect = allocator.unsized.get(op)
    if defect:
        yield SingleBlocker("malformed", op, defect, "Export the model again.", is_testable=False)
        return
    if unsized or not op.outputs or op.optional(shapes.data_input(op.op)) is None:
        return
    candidates = (
        _hybrid_weights(op) or _unsupported_type(op),
        _dynamic_shape(op),
        _unreadable_weights(op),
        _cmsis_limit(op, allocator.targets),
        _svdf_crash(op, allocator.targets),
        _unplanned_scratch_crash(op, allocator),
    )
    yield from (blocker for blocker in candidates if blocker is not None)


def _of_intermediates(op: PlacedOp, allocator: Allocator) -> Iterator[SingleBlocker]:
    subgraph = allocator.graph.subgraphs[op.place.subgraph]
    if any(tensor.count for tensor in subgraph.present(op.op.intermediates)):
        problem = "TFLite Micro takes only empty intermediate tensors"
        yield SingleBlocker("malformed", op, problem, "Give them the shape [0].")


def _of_whole_model(model: Model, allocator: Allocator) -> Iterator[SingleBlocker]:
    operands = {tensor for op in allocator.ops for tensor in op.operands}
    for subgraph in allocator.graph.subgraphs:
        for tensor in subgraph.tensors:
            if tensor.type in supported_types.UNSIZED_TYPES and tensor not in operands:
                yield _unsized_type(None, tensor)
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


def _missing_kernel(op: PlacedOp) -> SingleBlocker:
    if not op.op.custom:
        fix = "Change the model so that it does without this op, or write a kernel for it."
        return SingleBlocker("no-kernel", op, f"TFLite Micro has no kernel for {op.name}", fix)
    if op.name.startswith("Flex"):
        fix = "Convert the model with builtin ops only (no SELECT_TF_OPS)."
        return SingleBlocker("flex", op, f"{op.name} is a Flex op, which needs TensorFlow", fix)
    if op.name == ETHOS_U:
        fix = "Build for that NPU and call AddEthosU(), or use the model from before Vela."
        return SingleBlocker("custom-op", op, "it was compiled for an Ethos-U NPU", fix)
    problem = f"TFLite Micro does not know the custom op '{op.name}'"
    fix = "Write its kernel and register it with AddCustom(), or replace the op."
    return SingleBlocker("custom-op", op, problem, fix)


def _unsized_type(op: PlacedOp | None, tensor: Tensor) -> SingleBlocker:
    problem = f"TFLite Micro has no {tensor.type} tensors"
    if op is None:
        problem += f", such as '{tensor.name}'"
    if tensor.type == "string":
        return SingleBlocker("string", op, problem, "Turn text into numbers outside the model.")
    fix = "Unroll tensor lists." if tensor.type == "variant" else "Quantize to int8."
    return SingleBlocker("unsupported-type", op, problem, fix)


def _hybrid_weights(op: PlacedOp) -> SingleBlocker | None:
    weights = op.optional(1)
    if weights is None or op.name not in supported_types.WEIGHT_TYPES:
        return None
    if op.data_input.type != "float32" or not dtypes.is_integer(weights.type):
        return None
    problem = f"hybrid weights ({weights.type} with float32 activations) have no kernel"
    fix = "Quantize the activations too (full int8), or keep the weights as float32."
    return SingleBlocker("hybrid", op, problem, fix, stops_allocation=True)


def _unsupported_type(op: PlacedOp) -> SingleBlocker | None:
    for role, tensor, accepted in supported_types.type_rules(op):
        if tensor.type in accepted:
            continue
        problem = f"the {op.name} kernel does not support {tensor.type} {role}"
        if role in ("weights", "output"):
            problem += f" with {op.data_input.type} input"
        fix = f"Convert the model so that this op has {' or '.join(accepted)} {role}."
        return SingleBlocker("unsupported-type", op, problem, fix)
    return None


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


def _unplanned_scratch_crash(op: PlacedOp, allocator: Allocator) -> SingleBlocker | None:
    """The model is valid, but AllocateTensors follows a null pointer."""
    if allocator.lifetimes.is_visited(op.place):
        return None
    problem = "the allocator crashes on scratch buffers in a subgraph that it does not plan"
    fix = "Convert the model again, with one signature and no unused subgraphs."
    stopped = tuple(target for target in allocator.targets if allocator.memory[target][op].scratch)
    return SingleBlocker(
        "crash", op, problem, fix, stopped, stops_allocation=True, is_testable=False
    )
