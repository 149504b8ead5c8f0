"""Find the inputs that a user's options name, and read the values given for them."""

import os
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct

from litegauge.errors import UsageError, choices
from litegauge.files import PathLike
from litegauge.model.entry import Port, find
from litegauge.options.values import CaseFiles, CaseStream
from litegauge.tensors.formats.bind import match, port_named
from litegauge.tensors.formats.read import Item, array_list, read_tensors, to_items
from litegauge.tensors.streams.file_list import FileList
from litegauge.tensors.streams.lazy import Lazy
from litegauge.tensors.streams.parts import Parts, Tensors, read_given
from litegauge.units import counted, listed


class GivenValues(Struct, frozen=True):
    """What --inputs and --input hold.

    Attributes:
        by_input: By input position, its tensors, or else its images or WAV files.
        in_step: The positions of the inputs that come from the same files of --inputs.
    """

    by_input: dict[int, Parts | FileList]
    in_step: Sequence[int]

    @property
    def file_lists(self) -> list[FileList]:
        """The files of each input that has any. Those that several inputs share come once."""
        lists = [each.files if isinstance(each, Parts) else each for each in self.by_input.values()]
        return list({id(files): files for files in lists if files}.values())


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


def given_values(
    ports: Sequence[Port], options: Mapping[str, Any], limit: int | None
) -> GivenValues:
    """Find what --inputs and --input hold. The second overrides the first.

    Python code is asked for no more than `limit` cases, if there is one.
    """
    all_inputs = options.get("inputs")
    preprocess = options.get("preprocess")
    sources = by_position(ports, options.get("input"), "--input")
    remaining = [port for port in ports if port.position not in sources]
    by_input: dict[int, Parts | FileList] = {}
    shared = _files_of_all(all_inputs, ports, preprocess) or _stream_of_all(all_inputs, ports)
    if shared:
        by_input = _for_all(read_given(shared, len(ports), preprocess, limit), ports, remaining)
        preprocess = None if isinstance(shared, list) else preprocess
    elif all_inputs is not None:
        sources = _sources_of_all(all_inputs, ports) | sources
        _refuse_missing("inputs", remaining, sources)
    in_step = [
        position
        for position, given in by_input.items()
        if position not in sources and isinstance(given, Parts)
    ]
    for position, source in sources.items():
        by_input[position] = _for_one(ports[position], source, ports, preprocess, limit)
    given = GivenValues(by_input, in_step)
    if options.get("preprocess") is not None and not given.file_lists:
        raise UsageError("--preprocess has no files to read", "Give them with --inputs PATH.")
    return given


def _for_all(
    read: Tensors | FileList, ports: Sequence[Port], remaining: Sequence[Port]
) -> dict[int, Parts | FileList]:
    """Share out files or cases that hold all inputs, or else the one that is `remaining`."""
    if isinstance(read, FileList):
        if len(remaining) != 1:
            raise UsageError(
                f"{read.kind} fill one input, but {counted(len(remaining), 'input')} need values",
                f"Name it with --input NAME=PATH: {listed(port.name for port in ports)}.",
            )
        return {remaining[0].position: read}
    matched = read.parts.map(lambda items: _matched(items, ports, remaining))
    positions = [port.position for port in remaining] or list(matched[0])
    return {position: read.of_input(matched.map(itemgetter(position))) for position in positions}


def _for_one(
    port: Port, source: Any, ports: Sequence[Port], preprocess: Any, limit: int | None
) -> Parts | FileList:
    """What one input is given: files, an iterable of cases, or values."""
    several = files_of(source, port) or (source if isinstance(source, CaseStream) else None)
    if several is None:
        item = _array_item(port, source)
        return Parts(item.source, Lazy(1, lambda _: item))
    read = read_given(several, 1, preprocess, limit)
    if isinstance(read, FileList):
        return read
    return read.of_input(read.parts.map(lambda items: _item_for(port, items, ports)))


def _files_of_all(all_inputs: Any, ports: Sequence[Port], preprocess: Any) -> list[PathLike]:
    """The files that each hold all inputs. Empty if the value gives the inputs one by one."""
    paths = files_of(all_inputs)
    is_plain_list = isinstance(all_inputs, list | tuple) and not isinstance(all_inputs, CaseFiles)
    if preprocess is not None or not is_plain_list or len(paths) != len(ports):
        return paths
    # A list as long as the inputs has a file for each, unless every file names them all.
    if len(paths) > 1 and all(_names_every_input(path, ports) for path in paths):
        return paths
    return []


def _stream_of_all(all_inputs: Any, ports: Sequence[Port]) -> CaseStream | None:
    """The cases of an iterable, or of a list that cannot be an array for each input."""
    if isinstance(all_inputs, CaseStream):
        return all_inputs
    if not isinstance(all_inputs, list | tuple) or not all_inputs:
        return None
    if all(isinstance(each, Mapping) for each in all_inputs):
        return CaseStream(all_inputs)
    case_types = (list, tuple, np.ndarray) if len(ports) == 1 else (list, tuple)
    holds_cases = all(isinstance(each, case_types) for each in all_inputs)
    return CaseStream(all_inputs) if holds_cases and len(all_inputs) != len(ports) else None


def _names_every_input(path: PathLike, ports: Sequence[Port]) -> bool:
    if Path(path).is_dir():
        return False
    named = [port_named(ports, item.name) for item in read_tensors(path) if item.name]
    return len({port.position for port in named if port}) == len(ports)


def _matched(
    items: Sequence[Item], ports: Sequence[Port], remaining: Sequence[Port]
) -> dict[int, Item]:
    """An unnamed tensor is for the input that is `remaining` after those of --input."""
    name = items[0].name
    if len(items) == len(ports) == 1 and name is not None and not port_named(ports, name):
        # Such as the output of one model, given to the next.
        source = items[0].source
        raise UsageError(
            f"{source} names '{name}', but the model has no such input",
            f"{choices(name, [ports[0].name])} To use it anyway, give --input 0={source}.",
        )
    is_for_remaining = name is None and remaining
    matched = match(items, remaining if is_for_remaining else ports)
    _refuse_missing(items[0].source, remaining, matched)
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


def _array_item(port: Port, values: Any) -> Item:
    (item,) = to_items(
        {None: values},  # Even a mapping is one tensor's values, however odd, and not names.
        "the given array",
        dtype=object if port.tensor.type == "string" else None,
        if_irregular=f"the values given for {port} are not a regular array",
    )
    return item


def _item_for(port: Port, items: Sequence[Item], ports: Sequence[Port]) -> Item:
    """One input's item, from a file that may hold other tensors too."""
    for item in items:
        if item.name and port_named(ports, item.name) is port:
            return item
    if len(items) > 1:
        held = listed(f"'{item.name}'" for item in items)
        raise UsageError(f"{items[0].source} has no values for {port}", f"It holds {held}.")
    return items[0]
