"""Fit the items in a file to a model's inputs or outputs: by name, then in shape and type."""

import re
from collections.abc import Sequence

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port, find, lookup
from litegauge.results.records import Notice
from litegauge.tensors.formats import memory_map
from litegauge.tensors.formats.clipping import Clipping
from litegauge.tensors.formats.convert import convert, is_to_quantize
from litegauge.tensors.formats.layout import Shape, split_into_cases
from litegauge.tensors.formats.read import Item
from litegauge.units import counted

_BLOCK_BYTES = 2**20  # About how much of an item `Cases` converts at a time.


def port_named(ports: Sequence[Port], name: str) -> Port | None:
    """The port that a name in a file means. Beyond `lookup`, it takes arr_N and other capitals."""
    port = lookup(ports, name)
    if port is not None:
        return port
    # numpy.savez names unnamed arrays arr_0, arr_1...
    numbered = re.fullmatch(r"arr_([0-9]{1,9})", name)
    port = lookup(ports, int(numbered[1])) if numbered else None
    if port is not None:
        return port
    alike = [port for port in ports if port.name.lower() == name.lower()]
    return alike[0] if len(alike) == 1 else None


class PortNames:
    """Does what `port_named` does, in a time that does not grow with the number of ports."""

    def __init__(self, ports: Sequence[Port]) -> None:
        self._candidates: dict[str, list[Port]] = {}  # By each name that may mean them.
        for port in ports:
            numbers = (str(port.position), f"arr_{port.position}")
            spellings = (port.name, port.key or port.name, port.tensor.name, *numbers)
            for spelling in {each.lower() for each in spellings}:
                self._candidates.setdefault(spelling, []).append(port)

    def get(self, name: str) -> Port | None:
        """The port that a name in a file means, if any."""
        return port_named(self._candidates.get(name.lower(), []), name)


def match(items: Sequence[Item], ports: Sequence[Port]) -> dict[int, Item]:
    """Each item by its port's position. An item that belongs to no port is an error."""
    by_position: dict[int, Item] = {}
    for item in items:
        port = _port_of(item, ports)
        if port.position in by_position:
            raise UsageError(f"{item.source} gives {port} twice")
        by_position[port.position] = item
    return by_position


def _port_of(item: Item, ports: Sequence[Port]) -> Port:
    if item.name is not None:
        # Where `port_named` misses, so does `find`, and raises the error with the valid names.
        return port_named(ports, item.name) or find(ports, item.name, item.source)
    if len(ports) == 1:
        return ports[0]
    role = ports[0].role if ports else "input"
    message = f"{item} holds one unnamed tensor, but the model has {counted(len(ports), role)}"
    if role == "input":
        hint = "Use an .npz or name:v,v,v lines, or give each input with --input NAME=FILE."
    else:
        hint = "Use an .npz or name:v,v,v lines."
    raise UsageError(message, hint)


def bind(item: Item, port: Port, shape: Shape, *, quantize: bool = False) -> Array:
    """The item's cases in the port's type, stacked: the result's shape is (cases, *shape).

    With `quantize`, the values given for a quantized port are real ones, not stored ones.
    """
    values = split_into_cases(item, port, shape, quantize=quantize)
    return convert(values, port, item.source, quantize=quantize)


class Cases:
    """What `bind` gives, a case at a time. All are checked at once, but only a block is kept."""

    def __init__(self, item: Item, port: Port, shape: Shape, *, quantize: bool = False) -> None:
        self._port = port
        self._source = item.source
        self._quantize = quantize
        self._unconverted = split_into_cases(item, port, shape, quantize=quantize)
        case_bytes = max(self._unconverted[:1].nbytes, 1)
        self._cases_per_block = max(_BLOCK_BYTES // case_bytes, 1)
        clipping = Clipping(port, item.source)

        # Convert every block once, so that a bad value is reported before any work.
        for start in range(0, len(self), self._cases_per_block):
            self._load_block(start)
            if is_to_quantize(self._unconverted, port, quantize):
                clipping.add(self._unconverted[start : start + self._cases_per_block])

        # A table that fills exactly one case has no room for a header or an index.
        has_doubt = len(self) > 1 and port.tensor.type != "string"
        table_warnings = item.warnings() if has_doubt else []
        # About values that are probably not what was meant.
        self.warnings: list[Notice] = [*table_warnings, *clipping.warnings()]

    def __len__(self) -> int:
        return len(self._unconverted)

    def __getitem__(self, number: int) -> Array:
        if not self._block_start <= number < self._block_start + self._cases_per_block:
            self._load_block(number)
        # The ellipsis keeps a scalar case an array.
        return np.array(self._block[number - self._block_start, ...], order="C")

    def _load_block(self, start: int) -> None:
        memory_map.release(self._unconverted)
        values = self._unconverted[start : start + self._cases_per_block]
        self._block = convert(
            values, self._port, self._source, quantize=self._quantize, first_case=start
        )
        self._block_start = start
