"""What one op takes from the arena of one target."""

from dataclasses import dataclass

from litegauge.micro.arena.kernel_table import Kernel
from litegauge.micro.arena.placed_ops import Malformed, Node, scale_count
from litegauge.micro.targets import Target
from litegauge.model.graph import Tensor


@dataclass(frozen=True)
class Needs:
    """A row of the kernel table, worked out. Each size in a list is one allocation."""

    options: tuple[int, int] | None
    data: list[int]
    temp_bytes: int
    buffers: list[int]
    scratch: list[int]


def struct_bytes(tensor: Tensor) -> int:
    """The size of a TfLiteTensor with its quantization parameters."""
    scales = scale_count(tensor)
    return 32 + (16 + 4 * scales if scales else 0)


def needs(kernel: Kernel, node: Node, mcu: Target) -> Needs:
    try:
        data = [kernel.data] if isinstance(kernel.data, int) else kernel.data(node, mcu)
        temps = kernel.temps if isinstance(kernel.temps, str) else kernel.temps(node, mcu)
        buffers, scratch = kernel.buffers(node, mcu), kernel.scratch(node, mcu)
    except (IndexError, ValueError):
        raise Malformed("an operand has the wrong number of dimensions") from None
    except ZeroDivisionError:
        raise Malformed("a stride or a step is 0") from None
    if any(size < 0 for size in (*data, *buffers, *scratch)):
        raise Malformed("a dimension or an option is negative")
    described = (tensor for word in temps.split() for tensor in _named(node, word) if tensor)
    return Needs(kernel.options, data, sum(map(struct_bytes, described)), buffers, scratch)


def _named(node: Node, word: str) -> list[Tensor] | list[Tensor | None]:
    if word == "all":
        return node.operands
    return [node.y if word == "o" else node.optional(int(word))]
