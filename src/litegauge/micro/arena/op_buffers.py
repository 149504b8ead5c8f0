"""The allocations of kernels whose sizes follow from an op's operands, other than convolutions."""

import math

from litegauge.micro.arena.placed_ops import (
    Malformed,
    Node,
    arena_bytes,
    element_bytes,
    scale_count,
)
from litegauge.micro.targets import Target, up


def dims(node: Node, mcu: Target) -> list[int]:
    """A writable copy of the output's shape."""
    return [4 + 4 * len(node.y.shape)]


def pool_sums(node: Node, mcu: Target) -> list[int]:
    return [4 * node.x.shape[-1]] if mcu.cmsis and not mcu.helium and node.quantized else []


def matmul_copies(node: Node, mcu: Target) -> list[int]:
    """The kernel keeps a transposed copy of an operand for good, even of a constant."""
    sizes = [28] if node.quantized else []
    for tensor, is_copied in (
        (node.x, node.op.option("adjX")),
        (node.w, not node.op.option("adjY")),
    ):
        if is_copied:
            sizes += [12, 4 + 4 * len(tensor.shape), arena_bytes(tensor)]
    return sizes + dims(node, mcu)


def axes(node: Node, mcu: Target) -> list[int]:
    return [4 * len(node.x.shape), 4 * node.input(1).count]


def sums(node: Node, mcu: Target) -> list[int]:
    return ([4 * node.y.count] if node.quantized else []) + axes(node, mcu)


def svdf(node: Node, mcu: Target) -> list[int]:
    return [4 * node.x.shape[0] * node.w.shape[0]] + ([4 * node.y.count] if node.int8 else [])


def lstm_biases(node: Node, mcu: Target) -> list[int]:
    width = 4 if node.int8 else 8
    return [width * node.y.shape[-1]] * 8 if mcu.cmsis and node.quantized else []


def lstm_gates(node: Node, mcu: Target) -> list[int]:
    return [arena_bytes(node.input(19))] * (3 if mcu.cmsis and node.quantized else 4)


def _ring(capacity: int) -> int:
    return 24 + 4 * capacity


def _per_row(node: Node, ring: int) -> list[int]:
    rows = math.prod(node.x.shape[:-1])
    return [4 * rows, 4 * rows, rows * up(ring)]


def delay(node: Node, mcu: Target) -> list[int]:
    return _per_row(node, _ring(node.x.shape[-1] + node.setting("delay_length")))


def framer(node: Node, mcu: Target) -> list[int]:
    return _per_row(node, _ring(up(node.setting("frame_size"), node.setting("frame_step"))))


def overlap_add(node: Node, mcu: Target) -> list[int]:
    rows = math.prod(node.x.shape[:-2])
    return [4 * rows, rows * up(node.x.shape[-1] * element_bytes(node.x))]


def stacker(node: Node, mcu: Target) -> list[int]:
    frames = node.setting("stacker_left_context") + node.setting("stacker_right_context") + 1
    return [36, _ring(node.setting("num_channels") * frames)]


def fft_state(node: Node) -> int:
    half = node.setting("fft_length") // 2
    return 276 + 2 * element_bytes(node.x) * (half + 3 * half // 2)


def fft_input(node: Node, mcu: Target) -> list[int]:
    return [node.setting("fft_length") * element_bytes(node.x)]


def detection(node: Node, mcu: Target) -> list[int]:
    boxes, most = node.x.shape[1], node.setting("max_detections")
    _, scored, classes = node.input(1).shape
    widths = [4, 4, 4 * most, 4 * most, 4, 4 * most]
    widths += [4 * max(node.setting("num_classes"), most), 4 * min(boxes, most)]
    return [boxes, 16 * boxes, 4 * scored * classes, *(boxes * width for width in widths)]


_DECODERS = {0: 36, 1: 28, 2: 40}  # Lookup table, Huffman, pruning.


def decoders(node: Node, mcu: Target) -> list[int]:
    sizes = [4 * len(node.outputs)]
    for position, output in enumerate(node.outputs):
        table = node.input(2 * position + 1).data
        if not table or table[0] not in _DECODERS:
            raise Malformed(f"input {2 * position + 1} names no known decoder")
        sizes.append(_DECODERS[table[0]])
        q = output.quantization
        if table[0] == 2 and q and scale_count(output) > 1 and any(q.zero_points):
            sizes.append(scale_count(output))
    return sizes
