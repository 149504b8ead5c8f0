"""Two models whose inputs, outputs and ops are matched, and how to give both the same inputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from litegauge.accuracy.diff.vs_model.layers import Layers, is_conversion
from litegauge.accuracy.diff.vs_model.op_matching import match_ops
from litegauge.accuracy.diff.vs_model.storage import stored_as, type_bits
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import squeezed
from litegauge.options.keywords import InputOptions
from litegauge.tensors.input_shapes import open_shape
from litegauge.tensors.user_inputs import by_position
from litegauge.units import counted, dims


class PortPair(NamedTuple):
    """An input or output of the first model, and the corresponding one of the second."""

    first: Port
    second: Port


class ModelPair:
    """The two models of `diff MODEL OTHER`. Every input is paired, but an output may not be."""

    def __init__(self, first: Entry, second: Entry) -> None:
        self.first = Layers(first)
        self.second = Layers(second)
        if len(first.inputs) != len(second.inputs):
            raise UsageError(
                f"{self.first.name} has {counted(len(first.inputs), 'input')}, "
                f"but {self.second.name} has {len(second.inputs)}"
            )
        self.inputs = _pair_ports(first.inputs, second.inputs)
        self.outputs = _pair_ports(first.outputs, second.outputs)
        paired_inputs = {ports.second.index: ports.first.index for ports in self.inputs}
        # From an op's index in the first model to its match's in the second.
        self.matched_ops = match_ops(self.first, self.second, paired_inputs)
        # The precise model is the one that can take the other's values without loss.
        self.is_first_precise = _coarseness(self.first) <= _coarseness(self.second)

    def input_ranges(self, options: InputOptions) -> dict[Any, tuple[float, float]] | None:
        """Complete --range: a generated float input stays within what a model can quantize."""
        ports = self.first.entry.inputs
        ranges = by_position(ports, options.get("range"), "--range")
        given = by_position(ports, options.get("input"), "--input")
        if options.get("inputs") is None:
            for first, second in self.inputs:
                if first.position in given or not dtypes.is_float(first.tensor.type):
                    continue
                span = _quantized_span(self.second, second) or _quantized_span(self.first, first)
                if span:
                    ranges.setdefault(first.position, span)
        return {ports[position].name: span for position, span in ranges.items()} or None

    def second_shapes(self, first_shapes: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
        """The shapes in which the second model takes the first one's inputs, in its own order."""
        shapes = {}
        for first, second in self.inputs:
            shape = tuple(first_shapes[first.position])
            shapes[second.position] = self._second_shape(first, second, shape)
            if (first.tensor.type == "string") != (second.tensor.type == "string"):
                raise UsageError(f"{first} holds strings in only one of the models")
        return [shapes[position] for position in sorted(shapes)]

    def second_case(self, case: Sequence[Array], shapes: Sequence[Sequence[int]]) -> list[Array]:
        """Convert a case of the first model for the second, whose `second_shapes` are given."""
        arrays = {}
        for first, second in self.inputs:
            values = stored_as(case[first.position], first.tensor, second.tensor)
            arrays[second.position] = values.reshape(shapes[second.position])
        return [arrays[position] for position in sorted(arrays)]

    def _second_shape(self, first: Port, second: Port, shape: tuple[int, ...]) -> tuple[int, ...]:
        pattern = open_shape(second)
        if len(shape) == len(pattern):
            # If the first model is resized, so is the second, whatever its file says.
            is_resized = shape != first.tensor.shape
            sizes = zip(pattern, shape, strict=True)
            if is_resized or all(allowed in (-1, size) for allowed, size in sizes):
                return shape
        if squeezed(shape) == squeezed(second.tensor.shape):
            return second.tensor.shape
        raise UsageError(
            f"{first} of {self.first.name} is {dims(shape)}, "
            f"but {second} of {self.second.name} is {dims(pattern)}",
            "Two models are compared on the same inputs.",
        )


def _pair_ports(first_ports: Sequence[Port], second_ports: Sequence[Port]) -> list[PortPair]:
    """Pair ports by name, then the rest by shape, then the rest in order."""
    partners: dict[int, Port] = {}
    unpaired = list(second_ports)
    for rule in (_have_same_name, _have_same_shape, _any_ports):
        for first in first_ports:
            if first.position in partners:
                continue
            partner = next((second for second in unpaired if rule(first, second)), None)
            if partner:
                partners[first.position] = partner
                unpaired.remove(partner)
    return [PortPair(first_ports[position], partners[position]) for position in sorted(partners)]


def _have_same_name(first: Port, second: Port) -> bool:
    if first.name == second.name:
        return True
    return bool(first.tensor.name) and first.tensor.name == second.tensor.name


def _have_same_shape(first: Port, second: Port) -> bool:
    return squeezed(first.tensor.shape) == squeezed(second.tensor.shape)


def _any_ports(first: Port, second: Port) -> bool:
    return True


def _quantized_span(layers: Layers, port: Port) -> tuple[float, float] | None:
    """The real values that an input can hold once it is quantized, by the caller or by an op."""
    forms = [port.tensor]
    for index in layers.readers(port.index):
        if is_conversion(layers.ops[index]):
            forms += layers.outputs(layers.ops[index])
    tensor = next((form for form in forms if form.quantized), None)
    if tensor is None:
        return None
    low, high = dtypes.limits(tensor.type)
    return (low - tensor.zero_point) * tensor.scale, (high - tensor.zero_point) * tensor.scale


def _coarseness(layers: Layers) -> float:
    """The mean of 1 / bits over a model's activations, in which one that is not quantized is 0."""
    activations = [layers.tensors[index] for index in layers.producers]
    total = sum(1 / type_bits(tensor) for tensor in activations if tensor.quantized)
    return total / max(len(activations), 1)
