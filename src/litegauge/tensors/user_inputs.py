"""Find the inputs that a user's options name, and read the values given for them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.entry import Port, find
from litegauge.tensors.formats.bind import match, port_named
from litegauge.tensors.formats.read import Item, array_list, read_tensors, to_items
from litegauge.units import counted, listed


def by_position(ports: Sequence[Port], option: Any, flag: str) -> dict[int, Any]:
    """An option that maps names to values, keyed by the inputs' positions instead."""
    if option is None:
        return {}
    if not isinstance(option, Mapping):
        raise UsageError(f"{flag} takes a mapping from an input's name, not {option!r}")
    values = {}
    for name, value in option.items():
        port = find(ports, name, flag)
        if port.position in values:
            raise UsageError(f"{flag} gives {port} twice")
        values[port.position] = value
    return values


def given_items(ports: Sequence[Port], all_inputs: Any, some_inputs: Any) -> dict[int, Item]:
    """What --inputs and --input hold, by position. The second overrides the first."""
    sources = by_position(ports, some_inputs, "--input")
    items: dict[int, Item] = {}
    is_file = isinstance(all_inputs, str | os.PathLike)
    if is_file:
        remaining = [port for port in ports if port.position not in sources]
        items = _items_in_file(all_inputs, ports, remaining)
    elif all_inputs is not None:
        sources = _sources_of_all(all_inputs, ports) | sources
    for position, source in sources.items():
        items[position] = _item_for(ports[position], source, ports)
    missing = [str(port) for port in ports if port.position not in items]
    if all_inputs is not None and missing:
        raise UsageError(
            f"{all_inputs if is_file else 'inputs'} has no values for {listed(missing)}",
            "Add them, or give only some inputs with --input NAME=FILE: the rest are generated.",
        )
    return items


def _items_in_file(
    path: PathLike, ports: Sequence[Port], remaining: Sequence[Port]
) -> dict[int, Item]:
    """An unnamed tensor is for the input that is `remaining` after those of --input."""
    items = read_tensors(path)
    if items[0].name is None and remaining:
        return match(items, remaining)
    return match(items, ports)


def _sources_of_all(all_inputs: Any, ports: Sequence[Port]) -> dict[int, Any]:
    """Each input's file or values by position, from a mapping, a list or a single array."""
    if isinstance(all_inputs, Mapping):
        return by_position(ports, all_inputs, "--inputs")
    arrays = array_list(all_inputs)
    if len(arrays) != len(ports):
        needed = counted(len(ports), "input")
        held = counted(len(arrays), "array")
        raise UsageError(f"the model has {needed}, but inputs holds {held}")
    return dict(enumerate(arrays))


def _item_for(port: Port, source: Any, ports: Sequence[Port]) -> Item:
    """One input's item, from its values or from a file that may hold other tensors too."""
    if isinstance(source, Mapping):
        source = {None: source}  # These are one tensor's values, however odd, and not names.
    items = to_items(
        source,
        "the given array",
        dtype=object if port.tensor.type == "string" else None,
        if_irregular=f"the values given for {port} are not a regular array",
    )
    for item in items:
        if item.name and port_named(ports, item.name) is port:
            return item
    if len(items) > 1:
        held = listed(f"'{item.name}'" for item in items)
        raise UsageError(f"{source} has no values for {port}", f"It holds {held}.")
    return items[0]
