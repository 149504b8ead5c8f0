"""benchmark_model's input data: from a value file, or else upstream's random values."""

import math
import os
from dataclasses import replace

import numpy as np

from litegauge import files
from litegauge.compat import log
from litegauge.compat.benchmark_model.input_layers import InputLayer, is_one_string, parse_layers
from litegauge.compat.flags import INT32_MAX, Flags
from litegauge.compat.random_numbers import MersenneTwister
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.tensors.case_sources import MAX_CASE_BYTES
from litegauge.units import counted, dims, size

_FLOAT_TYPES = ("float16", "bfloat16", "float32", "float64", "complex64")
# The range of upstream's random values, for each type that it can generate.
_DEFAULT_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(_FLOAT_TYPES, (-0.5, 0.5)),
    "int8": (-127, 127),
    "uint8": (0, 254),
    "int16": (0, 0),
    "uint16": (0, 0),
    "int32": (0, 99),
    "uint32": (0, 99),
    "int64": (0, 99),
    "bool": (0, 1),
}
_DEFAULT_STRING = b"a short line of plain words stands in for the model's real text"
_BLOCK_VALUES = 2**20  # Values are drawn in blocks, since drawing takes several times their size.


def make_inputs(flags: Flags, entry: Entry) -> list[Array]:
    """Make an array for each input, in the shape that it runs with."""
    layers = _layers(flags, entry)
    _check_total_size(entry, layers)
    twister = MersenneTwister()
    inputs = []
    for port, layer in zip(entry.inputs, layers, strict=True):
        if layer.value_file:
            values = _read_values(port, layer.shape, layer.value_file)
        else:
            values = _random_values(port, layer, twister)
        inputs.append(values.reshape(layer.shape))
    return inputs


def _layers(flags: Flags, entry: Entry) -> list[InputLayer]:
    """Return a layer for each input. They pair up by position, whatever their names."""
    layers = parse_layers(flags)
    if not layers:
        log.placeholder_shapes(
            entry, "Set the real one with --input_layer and --input_layer_shape."
        )
        layers = [InputLayer(port.tensor.name, port.tensor.shape) for port in entry.inputs]
    if len(layers) != len(entry.inputs):
        has = counted(len(entry.inputs), "input")
        raise UsageError(f"the model has {has}, but --input_layer names {len(layers)}")
    return [_checked(port, layer) for port, layer in zip(entry.inputs, layers, strict=True)]


def _checked(port: Port, layer: InputLayer) -> InputLayer:
    """Check a layer against its input, and return it without what does not apply to that type."""
    tensor = port.tensor
    if layer.name != tensor.name:
        log.warn(f"Tensor # {port.index} is named {tensor.name} but flags call it {layer.name}")

    if tensor.type == "string":
        layer = replace(layer, shape=tensor.shape)
    if tensor.shape and len(layer.shape) != len(tensor.shape):
        raise UsageError(
            f"{port} has {counted(len(tensor.shape), 'dimension')} ({dims(tensor.shape)}), "
            f"but --input_layer_shape gives {dims(layer.shape)}"
        )
    if any(dimension < 0 for dimension in layer.shape):
        raise UsageError(f"{port} has the shape {dims(layer.shape)}", "Give --input_layer_shape.")

    if layer.value_range and layer.value_file:
        log.warn(f"The value range of {layer.name} is ignored, because it has a value file")
    elif layer.value_range and tensor.type in ("bool", "string"):
        log.warn(f"The value range of {layer.name} is ignored, because it is a {tensor.type}")
        layer = replace(layer, value_range=None)
    return layer


def _check_total_size(entry: Entry, layers: list[InputLayer]) -> None:
    total = 0
    for port, layer in zip(entry.inputs, layers, strict=True):
        total += math.prod(layer.shape) * dtypes.held_bytes(port.tensor.type)
    if total > MAX_CASE_BYTES:
        message = f"the inputs would take {size(total)}; the limit is {size(MAX_CASE_BYTES)}"
        raise UsageError(message, "Give a smaller --input_layer_shape.")


def _read_values(port: Port, shape: tuple[int, ...], path: str) -> Array:
    """Read a value file, which holds the tensor's raw bytes."""
    type_name = port.tensor.type
    count = math.prod(shape)
    bits_per_value = dtypes.bits(type_name) or 0
    needed_bytes = (count * bits_per_value + 7) // 8
    with files.reading(path) as file:
        length = os.fstat(file.fileno()).st_size
        if length > MAX_CASE_BYTES:
            raise UsageError(f"{path} holds {size(length)}; the limit is {size(MAX_CASE_BYTES)}")
        if type_name != "string" and length != needed_bytes:
            raise UsageError(
                f"{port} needs {needed_bytes:,} bytes ({dims(shape)} {type_name}), "
                f"but {path} holds {length:,}"
            )
        data = file.read()
    if type_name == "string":
        return _split_strings(port, count, path, data)
    return dtypes.decode(data, type_name, count)


def _split_strings(port: Port, count: int, path: str, data: bytes) -> Array:
    strings = [data] if is_one_string(path) else data.removesuffix(b"\0").split(b"\0")
    if len(strings) != count:
        message = f"{port} needs {counted(count, 'string')}, but {path} holds {len(strings):,}"
        raise UsageError(message, "Separate strings with NUL bytes.")
    return np.array(strings, object)


def _random_values(port: Port, layer: InputLayer, twister: MersenneTwister) -> Array:
    type_name = port.tensor.type
    count = math.prod(layer.shape)
    if type_name == "string":
        return np.array([_DEFAULT_STRING] * count, object)
    if type_name not in _DEFAULT_RANGES:
        message = f"there is no random data for the {type_name} {port}"
        raise UsageError(message, "Give its bytes with --input_layer_value_files.")

    low, high = layer.value_range or _DEFAULT_RANGES[type_name]
    values = np.empty(count, dtypes.numpy_type(type_name))
    # A complex value takes two draws.
    scalars = values.view(np.float32) if type_name == "complex64" else values
    for start in range(0, len(scalars), _BLOCK_VALUES):
        block = scalars[start : start + _BLOCK_VALUES]
        with np.errstate(over="ignore"):  # A wide range overflows float16.
            block[:] = _draw(twister, type_name, len(block), low, high)
    return values


def _draw(twister: MersenneTwister, type_name: str, count: int, low: float, high: float) -> Array:
    # Upstream keeps the bounds as float32, which can round one up past the largest int32.
    low = float(np.float32(low))
    high = float(np.float32(high))
    if type_name == "float64":
        return twister.reals(count, low, high, np.float64)
    if type_name in _FLOAT_TYPES:
        return twister.reals(count, low, high, np.float32)
    return twister.integers(count, min(int(low), INT32_MAX), min(int(high), INT32_MAX))
