"""What stops a model on TFLite Micro, as far as the model alone can tell."""

from collections.abc import Iterator
from dataclasses import dataclass

from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.kernel_table import ETHOS_U, kernel_of
from litegauge.micro.arena.placed_ops import RESIZING, Node, scale_count
from litegauge.micro.fit import supported_types
from litegauge.micro.targets import TARGETS
from litegauge.model import dtypes, shapes
from litegauge.model.file import Model
from litegauge.model.graph import Tensor
from litegauge.model.schema import fb
from litegauge.units import dims

_CMSIS = tuple(name for name, mcu in TARGETS.items() if mcu.cmsis)
_REFERENCE = tuple(name for name, mcu in TARGETS.items() if not mcu.cmsis)
_FIX_SHAPES = "Export the model with fixed input shapes, so that every shape is a constant."
_EXPORT_AGAIN = "Export the model again."


@dataclass(frozen=True)
class Fault:
    """A blocker at one op, or of the whole model. `refused` says that the wheel should fail on
    the op; of other faults it is silent, or they lie in kernels that it lacks."""

    code: str
    node: Node | None
    problem: str
    fix: str
    targets: tuple[str, ...] = tuple(TARGETS)
    refused: bool = True
    confirmed: bool = False

    @property
    def stops_wheel(self) -> bool:
        """The wheel is built with the reference kernels."""
        return any(target in _REFERENCE for target in self.targets)


def find_faults(model: Model, allocator: Allocator) -> list[Fault]:
    faults = []
    for node in allocator.nodes:
        if unsized := [t for t in node.operands if t.type in supported_types.UNSIZED_TYPES]:
            faults.append(_unsized(node, unsized[0]))
        if kernel_of(node.op) is None:
            faults.append(_missing(node))
        elif flaw := allocator.unsized.get(node):
            faults.append(Fault("malformed", node, flaw, _EXPORT_AGAIN, refused=False))
        elif not unsized and node.outputs and node.optional(shapes.data_input(node.op)):
            faults += [*_types(node), *_shapes(node), *_storage(node), *_cmsis(node)]
            faults += _crashes(node, allocator)
        inner = allocator.graph.subgraphs[node.place[0]].present(node.op.intermediates)
        if any(tensor.count for tensor in inner):
            problem = "TFLite Micro takes only empty intermediate tensors"
            faults.append(Fault("malformed", node, problem, "Give them the shape [0]."))
    used = {tensor for node in allocator.nodes for tensor in node.operands}
    for tensor in (tensor for each in allocator.graph.subgraphs for tensor in each.tensors):
        if tensor not in used and tensor.type in supported_types.UNSIZED_TYPES:
            faults.append(_unsized(None, tensor))
    if allocator.plan_fault:
        problem = f"the offline memory plan {allocator.plan_fault}"
        faults.append(Fault("offline-plan", None, problem, "Replace it with 'litegauge shrink'."))
    if _has_outside_weights(model):
        problem = "the weights lie outside the flatbuffer, where TFLite Micro does not look"
        faults.append(Fault("weight-storage", None, problem, "Export it without buffer offsets."))
    return faults


def _missing(node: Node) -> Fault:
    name = node.op.name
    if not node.op.custom:
        fix = "Change the model so that it does without this op, or write a kernel for it."
        return Fault("no-kernel", node, f"TFLite Micro has no kernel for {name}", fix)
    if name.startswith("Flex"):
        fix = "Convert the model with builtin ops only (no SELECT_TF_OPS)."
        return Fault("flex", node, f"{name} is a Flex op, which needs TensorFlow", fix)
    if name == ETHOS_U:
        fix = "Build for that NPU and call AddEthosU(), or use the model from before Vela."
        return Fault("custom-op", node, "it was compiled for an Ethos-U NPU", fix)
    fix = "Write its kernel and register it with AddCustom(), or replace the op."
    return Fault("custom-op", node, f"TFLite Micro does not know the custom op '{name}'", fix)


def _unsized(node: Node | None, tensor: Tensor) -> Fault:
    problem = f"TFLite Micro has no {tensor.type} tensors"
    problem += "" if node else f", such as '{tensor.name}'"
    if tensor.type == "string":
        return Fault("string", node, problem, "Turn text into numbers outside the model.")
    fix = "Unroll tensor lists." if tensor.type == "variant" else "Quantize to int8."
    return Fault("unsupported-type", node, problem, fix)


def _types(node: Node) -> Iterator[Fault]:
    name, kind, weights = node.op.name, node.x.type, node.optional(1)
    checks = [("input", kind, supported_types.DATA_TYPES.get(name))]
    if weights and name in supported_types.WEIGHT_TYPES:
        if kind == "float32" and dtypes.is_integer(weights.type):
            problem = f"hybrid weights ({weights.type} with float32 activations) have no kernel"
            fix = "Quantize the activations too (full int8), or keep the weights as float32."
            yield Fault("hybrid", node, problem, fix)
            return
        checks.append(("weights", weights.type, supported_types.WEIGHT_TYPES[name].get(kind)))
    checks.append(("output", node.y.type, supported_types.OUTPUT_TYPES.get(name, {}).get(kind)))
    if name in supported_types.INT32_INPUT and (
        indices := node.optional(supported_types.INT32_INPUT[name])
    ):
        checks.append(("indices", indices.type, "int32"))
    for role, found, accepted in checks:
        if accepted and found not in accepted.split():
            beside = f" with {kind} input" if role in ("weights", "output") else ""
            problem = f"the {name} kernel does not support {found} {role}{beside}"
            fix = f"Convert the model so that this op has {' or '.join(accepted.split())} {role}."
            yield Fault("unsupported-type", node, problem, fix)
            return


def _shapes(node: Node) -> Iterator[Fault]:
    deciding = (node.optional(i) for i in supported_types.CONSTANT_INPUTS.get(node.op.name, ()))
    if any(tensor and not tensor.constant for tensor in deciding):
        problem = "an input that decides the output's shape exists only at run time"
        yield Fault("dynamic-shape", node, problem, _FIX_SHAPES)
    elif has_placeholder(node):
        problem = "a stored shape is only a placeholder for one that exists at run time"
        yield Fault("dynamic-shape", node, problem, _FIX_SHAPES, refused=False)


def has_placeholder(node: Node) -> bool:
    """Whether the stored shapes, which are all that TFLite Micro knows, cannot be the real ones."""
    if any(n < 0 for tensor in node.operands for n in tensor.shape):
        return True
    if not node.outputs or not node.y.dynamic or node.op.name in RESIZING:
        return False
    source = node.optional(0) if node.op.name == "RESHAPE" else None
    return node.computed is not None or bool(source and source.count != node.y.count)


def _storage(node: Node) -> Iterator[Fault]:
    for tensor in node.operands:
        is_blockwise = tensor.quantization and tensor.quantization.details is not None
        if "sparsity" in tensor.extra or (is_blockwise and node.quantized):
            form = "blockwise" if is_blockwise else "sparse"
            fix = "Export dense weights, with one scale for each tensor or channel."
            problem = f"TFLite Micro cannot read {form} weights"
            yield Fault("weight-storage", node, problem, fix, refused=False)
            return


def _cmsis(node: Node) -> Iterator[Fault]:
    name, kinds = node.op.name, sorted({tensor.type for tensor in node.operands})
    if name == "FULLY_CONNECTED" and node.x.type == "int16" and scale_count(node.w) > 1:
        code, problem = "unsupported-type", "per-channel weights with int16 input"
        fix = "Quantize these weights with one scale"
    elif name == "BATCH_MATMUL" and (rank := max(len(t.shape) for t in node.operands)) > 4:
        code, problem = "unsupported-shape", f"{rank} dimensions ({dims(node.y.shape)})"
        fix = "Merge the batch dimensions"
    elif name == "ADD" and len(kinds) > 1:
        code, problem = "unsupported-type", f"a mix of {' and '.join(kinds)}"
        fix = "Give the inputs and the output one type"
    else:
        return
    problem = f"the CMSIS-NN {name} kernel does not support {problem}"
    yield Fault(code, node, problem, f"{fix}.", _CMSIS, refused=False)


def _crashes(node: Node, allocator: Allocator) -> Iterator[Fault]:
    """Valid models on which AllocateTensors follows a null pointer."""
    if node.op.name == "SVDF" and node.optional(3) is None:
        problem = "the reference SVDF kernel crashes without a bias"
        yield Fault("crash", node, problem, "Give it a bias of zeros.", _REFERENCE)
    if node.place not in allocator.times.running:
        targets = tuple(name for name, needs in allocator.needs.items() if needs[node].scratch)
        if targets:
            problem = "the allocator crashes on scratch buffers in a subgraph that it does not plan"
            fix = "Convert the model again, with one signature and no unused subgraphs."
            yield Fault("crash", node, problem, fix, targets, refused=False)


def _has_outside_weights(model: Model) -> bool:
    root = fb.Model.GetRootAs(model.data, 0)
    return bool(model.graph.extra.get("externalBuffers")) or any(
        root.Buffers(index).Offset() > 1 for index in range(root.BuffersLength())
    )
