"""The buffers that convolutions and FULLY_CONNECTED ask for. In each, the first match applies."""

from litegauge.micro.arena.placed_ops import Node, scale_count
from litegauge.micro.targets import Target, up


class _Window:
    """The geometry of a convolution."""

    def __init__(self, node: Node) -> None:
        option = node.op.option
        self.batch, self.height, self.width, self.depth = node.x.shape
        _, self.rows, self.columns, filter_depth = node.w.shape
        self.out_width, self.out_depth = node.y.shape[2:]
        self.stride_h: int = option("strideH")
        self.stride_w: int = option("strideW")
        self.dilation_w: int = option("dilationWFactor", 1)
        self.dilated = self.dilation_w != 1 or option("dilationHFactor", 1) != 1
        self.taps = self.rows * self.columns * self.depth
        self.grouped = filter_depth != self.depth
        self.pointwise = self.rows == self.columns == 1 and not self.dilated
        # Negative if the last window stops short of the input's end.
        self.overhang = (self.out_width - 1) * self.stride_w + self.columns - self.width
        self.left = max(0, self.overhang) // 2

    @property
    def is_row(self) -> bool:
        """Whether CMSIS-NN takes its kernel for a single row."""
        if self.grouped or self.pointwise or (self.height, self.rows, self.dilation_w) != (1, 1, 1):
            return False
        sides = (self.left, max(0, self.overhang) - self.left)
        padded = sum(-(-side // self.stride_w) for side in sides)
        return self.stride_w * self.depth % 4 == 0 and padded <= self.out_width

    def patches(self, mcu: Target) -> int:
        """The buffer into which CMSIS-NN's general int8 kernel gathers its input."""
        return 4 * up(self.taps, 16 if mcu.helium else 4)


def _unpacked(node: Node) -> list[int]:
    """The reference kernels widen int4 weights on every invoke."""
    return [node.w.count] if node.w.type == "int4" else []


def multipliers(node: Node, mcu: Target) -> list[int]:
    skipped = mcu.cmsis and node.x.type == "float32" and node.op.name != "TRANSPOSE_CONV"
    return [] if skipped else [4 * node.y.shape[-1]] * 2


def conv(node: Node, mcu: Target) -> list[int]:
    if not mcu.cmsis or not node.quantized:
        return _unpacked(node) if node.int8 else []
    window = _Window(node)
    if not node.int8:
        return [8 * up(window.taps, 8) if mcu.helium else 4 * window.taps]
    if window.pointwise and not window.grouped:
        return []
    if mcu.helium and window.is_row:
        return [(window.columns + window.left) * window.depth]
    return [window.patches(mcu)]


def depthwise(node: Node, mcu: Target) -> list[int]:
    if not mcu.cmsis or not node.int8:
        return _unpacked(node) if node.int8 else []
    window = _Window(node)
    if mcu.helium and _runs_as_conv(node, window):
        return [node.w.count + (0 if window.pointwise else window.patches(mcu))]
    if window.depth != window.out_depth or window.batch > 1 or window.dilated:
        return []
    if mcu.helium:
        return [496 * window.rows * window.columns]
    return [] if node.w.type == "int8" and window.rows == window.columns == 3 else [2 * window.taps]


def _runs_as_conv(node: Node, window: _Window) -> bool:
    return node.int8 and node.w.type == "int8" and window.depth == 1 < window.out_depth


def is_indeterminate(node: Node, mcu: Target) -> bool:
    """CMSIS-NN sizes this scratch from an uninitialised stride. `depthwise` gives the larger."""
    if not mcu.helium or node.op.name != "DEPTHWISE_CONV_2D" or not node.int8:
        return False
    window = _Window(node)
    return _runs_as_conv(node, window) and window.height == window.rows == 1


def is_short_row(node: Node, mcu: Target) -> bool:
    """One such convolution was seen to give outputs that depend on the arena's size."""
    if not mcu.helium or node.op.name != "CONV_2D" or not node.int8:
        return False
    window = _Window(node)
    return window.is_row and window.overhang < 0


def transposed(node: Node, mcu: Target) -> list[int]:
    if node.x.type == "int16":
        bias = node.optional(3)
        return [8 * node.y.count] + ([8 * bias.count] if bias and bias.type == "int16" else [])
    if not mcu.cmsis or not node.int8:
        return [4 * node.y.count] if node.int8 else []
    window = _Window(node)
    if window.depth > 16 and max(window.stride_h, window.stride_w) <= 2:
        return [window.patches(mcu), node.w.count]
    # The height's stride in the width is CMSIS-NN's own doing, as is the empty request.
    width = (window.width - 1) * window.stride_w + max(window.columns, window.stride_h)
    return [4 * window.out_depth * width * max(window.rows, window.stride_h), 0]


def dense_buffers(node: Node, mcu: Target) -> list[int]:
    scales = scale_count(node.w)
    sizes = [4 * scales] * 2 if node.quantized and scales > 1 else []
    if _sums_rows(node, mcu) and _has_fixed_weights(node):
        sizes.append(4 * node.y.shape[-1])
    return sizes


def dense(node: Node, mcu: Target) -> list[int]:
    if not mcu.cmsis:
        return _unpacked(node)
    if _runs_as_pointwise(node):
        return [] if scale_count(node.w) > 1 else [8 * node.y.shape[-1]]
    return [4 * node.y.shape[-1]] if _sums_rows(node, mcu) and not _has_fixed_weights(node) else []


def _runs_as_pointwise(node: Node) -> bool:
    is_int8 = node.int8 and node.w.type != "int4"
    return is_int8 and len(node.y.shape) > 2 and node.w.shape[-1] % 4 == 0


def _sums_rows(node: Node, mcu: Target) -> bool:
    """Helium needs the sum of each row of weights: kept if they are fixed, else made each run."""
    return mcu.helium and node.int8 and node.w.type != "int4" and not _runs_as_pointwise(node)


def _has_fixed_weights(node: Node) -> bool:
    return all(tensor.constant for tensor in node.inputs[1:3] if tensor)
