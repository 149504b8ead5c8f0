"""Why TFLite Micro has no kernel for an op, and how a model can do without that op."""

from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.fit.blockers import SingleBlocker
from litegauge.model.analysis.custom_ops import origin_of


def missing_kernel(op: PlacedOp) -> SingleBlocker:
    """The blocker for an op that has no kernel."""
    if is_tensor_list_op(op):
        return _tensor_list(op)
    if op.op.custom:
        return _custom_op(op)
    problem = f"TFLite Micro has no kernel for {op.name}"
    fix = "Change the model so that it does without this op, or write a kernel for it."
    if op.name == "STABLEHLO_COMPOSITE":
        problem += ", and does not run the subgraph that holds its decomposition"
        fix = "Convert the model without composite ops, so that the decomposition is inlined."
    return SingleBlocker("no-kernel", op, problem, fix)


def is_tensor_list_op(op: PlacedOp) -> bool:
    """Whether the op works on one of TensorFlow's lists of tensors, which are variant tensors."""
    return op.op.custom and op.name.startswith(("FlexTensorList", "TensorList"))


def _tensor_list(op: PlacedOp) -> SingleBlocker:
    code = "flex" if op.name.startswith("Flex") else "custom-op"
    problem = (
        "TFLite Micro has no tensor lists, which the converter leaves in a loop, such as a "
        "recurrent layer's, when its shapes are not fixed"
    )
    fix = (
        "Give the model a fixed batch size and number of steps, or set unroll=True on the layer. "
        "Then convert it without SELECT_TF_OPS, and leave _experimental_lower_tensor_list_ops on."
    )
    return SingleBlocker(code, op, problem, fix, spans_subgraphs=True)


def _custom_op(op: PlacedOp) -> SingleBlocker:
    origin = origin_of(op.name)
    if origin is None:
        problem = f"TFLite Micro does not know the custom op '{op.name}'"
        fix = "Write its kernel and register it with AddCustom(), or replace the op."
        return SingleBlocker("custom-op", op, problem, fix)
    if origin.family == "flex":
        problem = f"{op.name} is a Flex op, which needs TensorFlow"
        return SingleBlocker("flex", op, problem, origin.fix)
    if origin.family == "ethos-u":
        fix = "Build for that NPU and call AddEthosU(), or use the model from before Vela."
        return SingleBlocker("custom-op", op, origin.cause, fix)
    return SingleBlocker("custom-op", op, origin.cause, origin.fix)
