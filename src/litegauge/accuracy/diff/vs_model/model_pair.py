"""Two models whose inputs, outputs and ops are matched, and how to give both the same inputs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from litegauge.accuracy.diff.result import OpRef
from litegauge.accuracy.diff.vs_model.layers import Layers
from litegauge.accuracy.diff.vs_model.op_matching import match_ops
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import Tensor, squeezed
from litegauge.model.port_pairs import describe_port_change, pair_ports
from litegauge.model.storage import real_range, stored_as, type_bits
from litegauge.options.keywords import InputOptions
from litegauge.tensors.input_shapes import open_shape
from litegauge.tensors.user_inputs import by_position
from litegauge.units import dims


class ModelPair:
    """The two models of `diff MODEL OTHER`. An input or output may lack a partner."""

    def __init__(self, first: Entry, second: Entry) -> None:
        self.first = Layers(first)
        self.second = Layers(second)
        _check_scales(first)
        _check_scales(second)
        self.inputs = pair_ports(first.inputs, second.inputs)
        self.outputs = pair_ports(first.outputs, second.outputs)
        paired_inputs = {ports.second.index: ports.first.index for ports in self.inputs}
        # From an op's index in the first model to its match's in the second.
        self.matched_ops = match_ops(self.first, self.second, paired_inputs)
        # The precise model is the one that can take the other's values without loss.
        self.is_first_precise = _coarseness(self.first) <= _coarseness(self.second)
        self.precise = self.first if self.is_first_precise else self.second
        self.coarse = self.second if self.is_first_precise else self.first

    def input_change(self) -> str | None:
        """Say which input only one model has, or which has another position in the second."""
        paired = {ports.second.position for ports in self.inputs}
        for port in self.second.entry.inputs:
            if port.position not in paired:
                return f"{port} is new, so firmware for the first model would leave it unset"
        return describe_port_change(self.first.entry.inputs, self.inputs)

    def output_change(self) -> str | None:
        """Say which output the second model lacks or has at another position. It may add some."""
        return describe_port_change(self.first.entry.outputs, self.outputs)

    def output_units(self) -> list[Tensor]:
        """For each output, the tensor in whose units its error is: a quantized one if any is."""
        units = [port.tensor for port in self.first.entry.outputs]
        for first, second in self.outputs:
            if second.tensor.quantized:
                units[first.position] = second.tensor
        return units

    def unmatched_second_ops(self) -> list[OpRef]:
        """The layers of the second model that match none of the first."""
        matched = set(self.matched_ops.values())
        unmatched = [index for index in self.second.indices if index not in matched]
        return [OpRef(index, self.second.ops[index].name) for index in unmatched]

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
        shapes = {port.position: port.tensor.shape for port in self.second.entry.inputs}
        for first, second in self.inputs:
            shape = tuple(first_shapes[first.position])
            shapes[second.position] = self._second_shape(first, second, shape)
            if (first.tensor.type == "string") != (second.tensor.type == "string"):
                raise UsageError(f"{first} holds strings in only one of the models")
        return [shapes[position] for position in sorted(shapes)]

    def second_case(self, case: Sequence[Array], shapes: Sequence[Sequence[int]]) -> list[Array]:
        """Convert a case of the first model for the second, whose `second_shapes` are given.

        An input that only the second has is filled with zeros.
        """
        arrays = {}
        for first, second in self.inputs:
            values = stored_as(case[first.position], first.tensor, second.tensor)
            arrays[second.position] = values.reshape(shapes[second.position])
        ports = self.second.entry.inputs
        for port in ports:
            if port.position not in arrays:
                arrays[port.position] = _zeros(port.tensor)
        return [arrays[port.position] for port in ports]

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


def _check_scales(entry: Entry) -> None:
    """Refuse a model whose activations have no real values that another's could be set against."""
    for tensor in entry.subgraph.tensors:
        if tensor.quantized and not tensor.constant and not 0 < tensor.scale < math.inf:
            raise UsageError(
                f"tensor '{tensor.name}' of {entry.model.name} has the scale {tensor.scale:g}, "
                "so its values cannot be compared with another model's",
                "A scale must be a positive number. Quantize the model again.",
            )


def _zeros(tensor: Tensor) -> Array:
    zero = b"" if tensor.type == "string" else 0
    return np.full(tensor.shape, zero, dtypes.numpy_type(tensor.type))


def _quantized_span(layers: Layers, port: Port) -> tuple[float, float] | None:
    """The real values that an input can hold once it is quantized, by the caller or by an op."""
    index = layers.quantized_form(port.index)
    return None if index is None else real_range(layers.tensors[index])


def _coarseness(layers: Layers) -> float:
    """The mean of 1 / bits over a model's activations, in which one that is not quantized is 0."""
    activations = [layers.tensors[index] for index in layers.producers]
    total = sum(1 / type_bits(tensor) for tensor in activations if tensor.quantized)
    return total / max(len(activations), 1)
