"""The inputs that a user gives, and the shapes that all inputs run with."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.entry import Port, find
from litegauge.tensors.formats.bind import Shape, match, port_named
from litegauge.tensors.formats.read import Item, read_tensors
from litegauge.units import counted, dims, listed


def by_position(ports: Sequence[Port], option: Any, flag: str) -> dict[int, Any]:
    """An option that maps names to values, keyed by the inputs' positions instead."""
    if not isinstance(option, Mapping | None):
        raise UsageError(f"{flag} takes a mapping from an input's name, not {option!r}")
    found = {}
    for name, value in (option or {}).items():
        port = find(ports, name, flag)
        if port.position in found:
            raise UsageError(f"{flag} gives {port} twice")
        found[port.position] = value
    return found


def given_items(ports: Sequence[Port], inputs: Any, single: Any) -> dict[int, Item]:
    """What --inputs and --input hold, by position. The second overrides the first."""
    found: dict[int, Item] = {}
    sources = by_position(ports, single, "--input")
    if isinstance(inputs, str | os.PathLike):
        items = read_tensors(inputs)
        rest = [port for port in ports if port.position not in sources]
        found = match(items, rest if items[0].name is None and rest else ports)
    elif isinstance(inputs, Mapping):
        sources = by_position(ports, inputs, "--inputs") | sources
    elif inputs is not None:
        arrays = inputs if isinstance(inputs, list | tuple) else [inputs]
        if len(arrays) != len(ports):
            has = f"the model has {counted(len(ports), 'input')}"
            raise UsageError(f"{has}, but inputs holds {counted(len(arrays), 'array')}")
        sources = dict(enumerate(arrays)) | sources
    found |= {place: _item(ports, ports[place], source) for place, source in sources.items()}
    if inputs is not None and (missing := [str(p) for p in ports if p.position not in found]):
        raise UsageError(
            f"{inputs if isinstance(inputs, str | os.PathLike) else 'inputs'} "
            f"has no values for {listed(missing)}",
            "Add them, or give only some inputs with --input NAME=FILE: the rest are generated.",
        )
    return found


def _item(ports: Sequence[Port], port: Port, source: Any) -> Item:
    if not isinstance(source, str | os.PathLike):
        try:
            array = np.array(source, object if port.tensor.type == "string" else None)
        except ValueError:
            raise UsageError(f"the values given for {port} are not a regular array") from None
        return Item("the given array", None, (array,))
    items = read_tensors(source)
    named = [item for item in items if item.name and port_named(ports, item.name) is port]
    if len(items) > 1 and not named:
        held = listed(f"'{item.name}'" for item in items)
        raise UsageError(f"{source} has no values for {port}", f"It holds {held}.")
    return (named or items)[0]


def open_shape(port: Port) -> Shape:
    """An input's shape with -1 for each dimension that the model leaves open."""
    tensor = port.tensor
    signature = tensor.shape_signature or ()
    return signature if len(signature) == len(tensor.shape) else tensor.shape


def asked_shape(port: Port, asked: Any) -> Shape:
    """Check what --shape says."""
    is_valid = isinstance(asked, Sequence | np.ndarray) and all(
        isinstance(n, int | np.integer) and 0 < n < 2**31 for n in asked
    )
    if not is_valid:
        raise UsageError(f"the shape {asked!r} of {port} is not a list of positive whole numbers")
    # A model stores no dimensions for an input of unknown rank.
    if port.tensor.shape and len(asked) != len(port.tensor.shape):
        raise UsageError(
            f"{port} has {counted(len(port.tensor.shape), 'dimension')} "
            f"({dims(open_shape(port))}), but --shape gives {dims(asked)}"
        )
    return tuple(int(n) for n in asked)


def array_shape(port: Port, item: Item | None) -> Shape | None:
    """The shape that a given array sets, if it fills the input's open dimensions."""
    pattern = open_shape(port)
    if item is None or not isinstance(item.content, tuple) or -1 not in pattern:
        return None
    held = item.content[0].shape
    shape = held[1:] if len(held) == len(pattern) + 1 else held
    if len(shape) != len(pattern) or 0 in shape:
        return None
    return shape if all(n in (-1, m) for n, m in zip(pattern, shape, strict=True)) else None
