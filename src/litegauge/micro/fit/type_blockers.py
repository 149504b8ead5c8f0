"""The blockers of tensors whose types TFLite Micro, or one of its kernels, does not take."""

from collections.abc import Iterator

from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.fit import supported_types
from litegauge.micro.fit.blockers import SingleBlocker
from litegauge.micro.fit.missing_kernels import is_tensor_list_op
from litegauge.model import dtypes
from litegauge.model.graph import Tensor


def unsized_types(allocator: Allocator) -> Iterator[SingleBlocker]:
    """Yield a blocker for each op or stray tensor with a type that has no size."""
    types = set(supported_types.UNSIZED_TYPES)
    if any(is_tensor_list_op(op) for op in allocator.ops):
        types.remove("variant")  # Those are the lists, and the blocker of their ops says so.
    for op in allocator.ops:
        unsized = [tensor for tensor in op.operands if tensor.type in types]
        if unsized:
            yield _unsized_type(op, unsized[0])
    operands = {tensor for op in allocator.ops for tensor in op.operands}
    for subgraph in allocator.graph.subgraphs:
        for tensor in subgraph.tensors:
            if tensor.type in types and tensor not in operands:
                yield _unsized_type(None, tensor)


def _unsized_type(op: PlacedOp | None, tensor: Tensor) -> SingleBlocker:
    problem = f"TFLite Micro has no {tensor.type} tensors"
    if op is None:
        problem += f", such as '{tensor.name}'"
    if tensor.type == "string":
        return SingleBlocker("string", op, problem, "Turn text into numbers outside the model.")
    fix = "Unroll tensor lists." if tensor.type == "variant" else "Quantize to int8."
    return SingleBlocker("unsupported-type", op, problem, fix)


def wrong_type(op: PlacedOp) -> SingleBlocker | None:
    """The blocker of an op whose kernel does not take its operands' types, if it is such an op."""
    return _hybrid_weights(op) or _unsupported_type(op) or _changing_loop_type(op)


def _changing_loop_type(op: PlacedOp) -> SingleBlocker | None:
    """A WHILE begins by copying each input to its output."""
    if op.name != "WHILE":
        return None
    for source, output in zip(op.inputs, op.outputs, strict=False):
        if source and source.type != output.type:
            problem = f"a value enters the loop as {source.type}, but leaves it as {output.type}"
            return SingleBlocker("malformed", op, problem, "Export the model again.")
    return None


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
        if op.name == "DEQUANTIZE" and tensor.type == "float16":
            problem = "TFLite Micro cannot unpack float16 weights"
            fix = "Convert the model without float16 weights: as float32, or as full int8."
            return SingleBlocker("unsupported-type", op, problem, fix)
        if role == "input" and tensor.type == "uint8" and tensor.quantized and "int8" in accepted:
            problem = "TFLite Micro does not support uint8 input, an old form of quantization"
            fix = "Quantize the float model again, as full int8 (TFLITE_BUILTINS_INT8)."
            return SingleBlocker("unsupported-type", op, problem, fix)
        problem = f"the {op.name} kernel does not support {tensor.type} {role}"
        if role in ("weights", "output"):
            problem += f" with {op.data_input.type} input"
        fix = f"Convert the model so that this op has {' or '.join(accepted)} {role}."
        return SingleBlocker("unsupported-type", op, problem, fix)
    return None
