"""Find the inputs that a user's options name, and read the values given for them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.entry import Port, find
from litegauge.options.values import CaseFiles
from litegauge.tensors.formats.bind import match, port_named
from litegauge.tensors.formats.read import Item, array_list, read_tensors, to_items
from litegauge.units import counted, listed


@dataclass(frozen=True)
class GivenValues:
    """What --inputs and --input hold.

    Attributes:
        by_input: By input position, an item from each file in order, or one item of arrays.
        in_step: The positions of the inputs that come from the same files of --inputs.
    """

    by_input: dict[int, list[Item]]
    in_step: Sequence[int]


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


def files_of(source: object, port: Port | None = None) -> list[PathLike]:
    """The files that a value for all inputs, or for one `port`, names. Empty if it holds arrays."""
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, CaseFiles):
        return list(source)
    if not isinstance(source, list | tuple):
        return []
    text_is_values = port is not None and port.tensor.type == "string"
    path_types = os.PathLike if text_is_values else (str, os.PathLike)
    return list(source) if all(isinstance(each, path_types) for each in source) else []


def given_values(ports: Sequence[Port], all_inputs: Any, some_inputs: Any) -> GivenValues:
    """Read --inputs and --input. The second overrides the first."""
    sources = by_position(ports, some_inputs, "--input")
    remaining = [port for port in ports if port.position not in sources]
    paths = _files_of_all(all_inputs, ports)
    items: dict[int, list[Item]] = {}
    for path in paths:
        for position, item in _items_in_file(path, ports, remaining).items():
            items.setdefault(position, []).append(item)
    if all_inputs is not None and not paths:
        sources = _sources_of_all(all_inputs, ports) | sources
        _refuse_missing("inputs", remaining, sources)
    in_step = [position for position in items if position not in sources]
    for position, source in sources.items():
        port = ports[position]
        parts = files_of(source, port) or [source]
        items[position] = [_item_for(port, part, ports) for part in parts]
    return GivenValues(items, in_step)


def _files_of_all(all_inputs: Any, ports: Sequence[Port]) -> list[PathLike]:
    """The files that each hold all inputs. Empty if the value gives the inputs one by one."""
    paths = files_of(all_inputs)
    is_plain_list = isinstance(all_inputs, list | tuple) and not isinstance(all_inputs, CaseFiles)
    if not is_plain_list or len(paths) != len(ports):
        return paths
    # A list as long as the inputs has a file for each, unless every file names them all.
    if len(paths) > 1 and all(_names_every_input(path, ports) for path in paths):
        return paths
    return []


def _names_every_input(path: PathLike, ports: Sequence[Port]) -> bool:
    named = [port_named(ports, item.name) for item in read_tensors(path) if item.name]
    return len({port.position for port in named if port}) == len(ports)


def _items_in_file(
    path: PathLike, ports: Sequence[Port], remaining: Sequence[Port]
) -> dict[int, Item]:
    """An unnamed tensor is for the input that is `remaining` after those of --input."""
    items = read_tensors(path)
    is_for_remaining = items[0].name is None and remaining
    matched = match(items, remaining if is_for_remaining else ports)
    _refuse_missing(path, remaining, matched)
    return matched


def _refuse_missing(source: PathLike, needed: Sequence[Port], held: Mapping[int, Any]) -> None:
    missing = [str(port) for port in needed if port.position not in held]
    if missing:
        raise UsageError(
            f"{source} has no values for {listed(missing)}",
            "Add them, or give only some inputs with --input NAME=FILE: the rest are generated.",
        )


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
