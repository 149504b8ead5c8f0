"""What one op takes from the arena of one target."""

from dataclasses import dataclass

from litegauge.hardware.struct_sizes import INT32_BYTES, Struct
from litegauge.hardware.targets import Target
from litegauge.micro.arena.kernel_table import ALL, OUTPUT, Kernel, Operands
from litegauge.micro.arena.placed_ops import PlacedOp, scale_count
from litegauge.model.bound_op import Malformed
from litegauge.model.graph import Tensor


@dataclass(frozen=True)
class OpMemory:
    """A row of the kernel table in bytes. Each size in a list is one allocation."""

    options: Struct | None
    init_buffers: list[int]  # The kernel's struct first, if it has one.
    temp_bytes: int
    buffers: list[int]
    scratch: list[int]


def op_memory(kernel: Kernel, op: PlacedOp, target: Target) -> OpMemory:
    """Apply a kernel's rules to an op. Raises Malformed if the op is not fit for them."""
    try:
        init_buffers = kernel.init_buffers(op, target)
        temps = kernel.temps(op, target) if callable(kernel.temps) else kernel.temps
        buffers = kernel.buffers(op, target)
        scratch = kernel.scratch(op, target)
    except Malformed:
        raise  # It is a ValueError too, but already says what is wrong.
    except (IndexError, ValueError):
        raise Malformed("an operand has the wrong number of dimensions") from None
    except ZeroDivisionError:
        raise Malformed("a stride or a step is 0") from None
    if any(size < 0 for size in (*init_buffers, *buffers, *scratch)):
        raise Malformed("a dimension or an option is negative")

    options = target.layout.option_structs[kernel.options] if kernel.options else None
    data = [target.sizeof(kernel.data)] if kernel.data else []
    temp_bytes = sum(tflite_tensor_bytes(tensor, target) for tensor in _tensors(op, temps))
    return OpMemory(options, data + init_buffers, temp_bytes, buffers, scratch)


def tflite_tensor_bytes(tensor: Tensor, target: Target) -> int:
    """The size of a TfLiteTensor with its quantization parameters, but without its data."""
    size = target.sizeof("TfLiteTensor")
    scales = scale_count(tensor)
    if scales:
        # The scales stay in the model. The zero points are int64 there, so they are copied.
        zero_points = target.sizeof("TfLiteIntArray") + INT32_BYTES * scales
        size += target.sizeof("TfLiteAffineQuantization") + zero_points
    return size


def _tensors(op: PlacedOp, operands: Operands) -> list[Tensor]:
    """Look up the operands that the kernel table lists, less the inputs that are left out."""
    tensors: list[Tensor | None] = []
    for operand in operands:
        if operand == ALL:
            tensors += op.operands
        elif operand == OUTPUT:
            tensors.append(op.output)
        else:
            tensors.append(op.optional(operand))
    return [tensor for tensor in tensors if tensor is not None]
