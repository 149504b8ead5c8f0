"""Give two models the same real values, such as a float model and its quantized twin."""

import math
from dataclasses import replace

from msgspec import Struct, structs

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.port_pairs import pair_ports
from litegauge.model.storage import holds_real_values, stored_as
from litegauge.results.records import Notice
from litegauge.tensors.case_sources import CaseSource, GivenSource, Place
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.formats.read import Item
from litegauge.tensors.input_info import InputInfo
from litegauge.units import dims

SAME_INPUTS = "Two models are compared on the same inputs."


class Twin(Struct, frozen=True):
    """The input of another model that gets the same real values as one of this model's.

    Values that do not show whose they are, such as text, are those of the model that `leads`.
    """

    entry: Entry
    port: Port
    leads: bool = False


def twins_of(entry: Entry, other: Entry | None) -> dict[int, Twin]:
    """The twin in `other` of each input of `entry` that has one, by the input's position."""
    if other is None:
        return {}
    return {own.position: Twin(other, port) for own, port in pair_ports(entry.inputs, other.inputs)}


def twins_in_first(first: Entry, second: Entry) -> dict[int, Twin]:
    """The leading twin of every input of `second`, by that input's position."""
    if len(first.inputs) != len(second.inputs):
        message = f"{first.model.name} and {second.model.name} differ in their number of inputs"
        raise UsageError(message, SAME_INPUTS)
    pairs = pair_ports(first.inputs, second.inputs)
    return {own.position: Twin(first, port, leads=True) for port, own in pairs}


def given_source(
    port: Port, twin: Twin | None, shape: Shape, item: Item, *, quantize: bool
) -> CaseSource:
    """A source of the item's values, whether they are real ones or stored for either model."""
    if (
        twin is None
        or not holds_real_values(port.tensor)
        or not holds_real_values(twin.port.tensor)
    ):
        return GivenSource(port, shape, item, quantize=quantize)
    in_order = [twin.port, port] if twin.leads else [port, twin.port]
    dtype = item.arrays[0].dtype if item.arrays else None
    stored_for = [
        each for each in in_order if each.tensor.quantized and each.tensor.type == str(dtype)
    ]
    has_float_twin = not twin.port.tensor.quantized
    if not stored_for and (quantize or (dtype is not None and dtype.kind == "f")):
        return GivenSource(port, shape, item, quantize=quantize or has_float_twin)
    if (stored_for or in_order)[0] is port:
        return GivenSource(port, shape, item, quantize=quantize)
    if has_float_twin:
        return GivenSource(port, shape, item, quantize=True)
    return ConvertedSource(GivenSource(twin.port, shape, item, quantize=False), twin, port, shape)


class ConvertedSource:
    """The cases of a twin, as the same real values for `port`."""

    def __init__(self, source: CaseSource, twin: Twin, port: Port, shape: Shape) -> None:
        twins_shape = source.describe().shape
        if math.prod(twins_shape) != math.prod(shape):
            message = f"{port} is {dims(shape)}, but its twin is {dims(twins_shape)}"
            raise UsageError(message, SAME_INPUTS)
        self._source = source
        self._twin = twin
        self._port = port
        self._shape = shape

    @property
    def count(self) -> int | None:
        """As many as the twin has."""
        return self._source.count

    @property
    def warnings(self) -> list[Notice]:
        """Those of the twin's values."""
        return self._source.warnings

    def case(self, number: int) -> Array:
        """Convert one of the twin's cases."""
        values = stored_as(self._source.case(number), self._twin.port.tensor, self._port.tensor)
        return values.reshape(self._shape)

    def place(self, number: int) -> Place:
        """Where the twin's case is."""
        return self._source.place(number)

    def describe(self) -> InputInfo:
        """The input, and whose values it gets."""
        tensor = self._port.tensor
        twins_info = self._source.describe()
        info = structs.replace(twins_info, name=self._port.name, shape=list(self._shape))
        if tensor.type == twins_info.type:
            return info
        return structs.replace(
            info,
            type=tensor.type,
            size_bytes=replace(tensor, shape=self._shape).nbytes,
            preparation=f"the real values that {self._twin.entry.model.name} gets",
        )
