"""Where an input's shape has an image's height, width and channels."""

import math
import shlex
from collections.abc import Collection
from dataclasses import dataclass

from litegauge.errors import UsageError
from litegauge.model.entry import Port
from litegauge.model.graph import squeezed
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.media.image_file import Size
from litegauge.units import dims, listed

_CHANNEL_COUNTS = (1, 3)
_OWN_FUNCTION = "Make its values with --preprocess FILE.py:FUNCTION."


@dataclass(frozen=True)
class ImageLayout:
    """The shape that an input runs with, and the image in it."""

    shape: Shape
    size: Size
    channels: int
    is_channels_first: bool = False


def image_layout(port: Port, pattern: Shape, sizes: Collection[Size]) -> ImageLayout:
    """Find the one way in which an input holds an image.

    Args:
        port: The input, for messages.
        pattern: Its shape, with -1 for each dimension that the images may set.
        sizes: The sizes that the images have.
    """
    could_be_rows = len(pattern) == 3 and pattern[-1] not in _CHANNEL_COUNTS
    is_flat_batch = len(pattern) == 2 and pattern[1] > 1
    if pattern[:1] == (-1,) and (len(pattern) > 3 or could_be_rows or is_flat_batch):
        pattern = (1, *pattern[1:])  # One image is one case.
    if len(pattern) < 3 and len(squeezed(pattern)) < 2:
        return _flat_layout(port, pattern, sizes)
    batch = pattern[:-3]
    if math.prod(batch) != 1:
        raise UsageError(
            f"{port} is {dims(pattern)}, which is more than one image",
            f"Try {_shape_flag(port, (*[1] * len(batch), *pattern[-3:]))}.",
        )
    axes = pattern[-3:] if len(pattern) > 2 else (*pattern, 1)
    is_first = axes[0] in _CHANNEL_COUNTS
    if is_first == (axes[-1] in _CHANNEL_COUNTS):
        why = "could have its channels first or last" if is_first else "has no 1 or 3 channels"
        hint = "Set its shape with --shape." if -1 in axes else _OWN_FUNCTION
        raise UsageError(f"{port} is {dims(pattern)}, which as an image {why}", hint)
    channels = axes[0] if is_first else axes[-1]
    size = Size(*(axes[1:] if is_first else axes[:2]))
    if -1 in size:
        size = _open_size(port, pattern, size, sizes)
    filled = (channels, *size) if is_first else (*size, channels)
    return ImageLayout((*batch, *filled)[: len(pattern)], size, channels, is_first)


def _open_size(port: Port, pattern: Shape, size: Size, sizes: Collection[Size]) -> Size:
    """Take from the images the height and width that the model leaves open."""
    filled = {
        Size(*(own if fixed == -1 else fixed for fixed, own in zip(size, each, strict=True)))
        for each in sizes
    }
    if len(filled) > 1:
        example = tuple(224 if length == -1 else length for length in pattern)
        raise UsageError(
            f"{port} is {dims(pattern)}, and the images differ in size: "
            f"{listed(map(dims, sorted(sizes)), 3)}",
            f"All cases run with one shape. Choose it, as in {_shape_flag(port, example)}.",
        )
    return filled.pop()


def _flat_layout(port: Port, pattern: Shape, sizes: Collection[Size]) -> ImageLayout:
    """A flat input says nothing of height and width, so only a grey image that fills it will do."""
    size, *others = sizes
    if others or math.prod(size) != math.prod(pattern):
        raise UsageError(
            f"{port} is {dims(pattern)}, which has no height and width to resize an image to",
            "Give images with one pixel for each value, or use --preprocess FILE.py:FUNCTION.",
        )
    return ImageLayout(pattern, size, channels=1)


def _shape_flag(port: Port, shape: Shape) -> str:
    return f"--shape {shlex.quote(port.name)}={dims(shape)}"
