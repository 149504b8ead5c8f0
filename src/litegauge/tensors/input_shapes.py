"""The shapes that a model's inputs run with."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.entry import Port
from litegauge.model.graph import needs_shape, placeholder_shape
from litegauge.results.records import Notice
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.formats.read import Item
from litegauge.units import counted, dims, listed

_MAX_DIMENSION = 2**31 - 1  # A model stores dimensions as int32.


def checked_shape(port: Port, asked: Any) -> Shape:
    """Check what --shape says for one input."""
    is_list = isinstance(asked, Sequence | np.ndarray)
    if not is_list or not all(_is_dimension(size) for size in asked):
        raise UsageError(f"the shape {asked!r} of {port} is not a list of positive whole numbers")
    rank = len(port.tensor.shape)
    # A model stores no dimensions for an input of unknown rank.
    if rank and len(asked) != rank:
        raise UsageError(
            f"{port} has {counted(rank, 'dimension')} "
            f"({dims(open_shape(port))}), but --shape gives {dims(asked)}"
        )
    return tuple(int(size) for size in asked)


def _is_dimension(size: Any) -> bool:
    return isinstance(size, int | np.integer) and bool(0 < size <= _MAX_DIMENSION)


def choose_shapes(
    ports: Sequence[Port], asked: Mapping[int, Shape], given: Mapping[int, Iterable[Item]]
) -> tuple[list[Shape], list[Notice]]:
    """Each input's shape, and a warning for each dynamic shape that nothing has set.

    The shape is the one that --shape asks for, or else the given array's, or else the stored one.
    """
    shapes = []
    warnings = []
    for port in ports:
        shape = asked.get(port.position)
        if shape is None and port.position in given and -1 in open_shape(port):
            shape = _common_shape(port, given[port.position])
        if shape is None:
            shape = placeholder_shape(port.tensor)
            if needs_shape(port.tensor):
                warnings.append(_dynamic_shape_warning(port, shape))
        shapes.append(shape)
    return shapes, warnings


def _common_shape(port: Port, items: Iterable[Item]) -> Shape | None:
    """The one shape that an input's files give it. A longer case must not pass for two."""
    file_of_shape: dict[Shape, str] = {}
    for item in items:
        shape = _shape_of_given(port, item)
        if shape is not None:
            file_of_shape.setdefault(shape, item.source)
    if len(file_of_shape) > 1:
        each_shape = listed(f"{dims(shape)} in {file}" for shape, file in file_of_shape.items())
        raise UsageError(
            f"the files for {port} differ in shape: {each_shape}",
            "All cases run with one shape. Give one file at a time, or choose it with --shape.",
        )
    return next(iter(file_of_shape), None)


def _shape_of_given(port: Port, item: Item) -> Shape | None:
    """The shape of a given array's cases, if it fills the input's open dimensions."""
    pattern = open_shape(port)
    if not item.arrays:
        return None
    shape = item.arrays[0].shape
    has_case_axis = len(shape) == len(pattern) + 1
    if has_case_axis:
        shape = shape[1:]
    if len(shape) != len(pattern) or 0 in shape:
        return None
    if all(wanted in (-1, size) for wanted, size in zip(pattern, shape, strict=True)):
        return shape
    return None


def _dynamic_shape_warning(port: Port, shape: Shape) -> Notice:
    message = (
        f"Input '{port.name}' has the dynamic shape {dims(open_shape(port))} and runs as "
        f"{dims(shape)}. Set another with --shape {shlex.quote(port.name)}={dims(shape)}."
    )
    return Notice("dynamic-shape", message)


def open_shape(port: Port) -> Shape:
    """An input's shape with -1 for each dimension that the model leaves open."""
    tensor = port.tensor
    signature = tensor.shape_signature or ()
    return signature if len(signature) == len(tensor.shape) else tensor.shape
