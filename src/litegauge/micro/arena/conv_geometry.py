"""The dimensions of a convolution, from which the kernel libraries size its scratch."""

from litegauge.micro.arena.placed_ops import PlacedOp


class ConvGeometry:
    """The dimensions, strides and padding of a convolution."""

    def __init__(self, op: PlacedOp) -> None:
        self.batch, self.height, self.width, self.depth = op.data_input.shape
        _, self.filter_height, self.filter_width, filter_depth = op.weights.shape
        _, self.output_height, self.output_width, self.output_depth = op.output.shape
        self.stride_height: int = op.option("strideH")
        self.stride_width: int = op.option("strideW")
        height_dilation: int = op.option("dilationHFactor", 1)
        width_dilation: int = op.option("dilationWFactor", 1)
        self.is_width_dilated = width_dilation != 1
        self.is_dilated = self.is_width_dilated or height_dilation != 1
        self.patch_elements = self.filter_height * self.filter_width * self.depth
        self.is_grouped = filter_depth != self.depth
        self.is_pointwise = self.filter_height == self.filter_width == 1 and not self.is_dilated
        self.is_one_row = self.height == self.filter_height == 1

        # How far the last window reaches beyond the input. It is negative if it stops short.
        window_height = (self.filter_height - 1) * height_dilation + 1
        window_width = (self.filter_width - 1) * width_dilation + 1
        height_overhang = (
            (self.output_height - 1) * self.stride_height + window_height - self.height
        )
        self.overhang = (self.output_width - 1) * self.stride_width + window_width - self.width
        self.top_padding = max(0, height_overhang) // 2
        self.left_padding = max(0, self.overhang) // 2
        self.right_padding = max(0, self.overhang) - self.left_padding
