"""benchmark_model's inputs: the --input_layer flags, and upstream's data where they are silent."""

import math
import os
import re
from dataclasses import dataclass

import numpy as np

from litegauge import files
from litegauge.compat import log
from litegauge.compat.flags import INT_MAX, Flags
from litegauge.compat.random_numbers import Twister
from litegauge.errors import UsageError, choices
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.tensors.feed import MAX_CASE_BYTES
from litegauge.units import counted, dims, size

_FLOATS = ("float16", "bfloat16", "float32", "float64", "complex64")
_INTEGERS = {"int8": (-127, 127), "uint8": (0, 254), "int16": (0, 0), "uint16": (0, 0)}
_INTEGERS |= dict.fromkeys(("int32", "uint32", "int64"), (0, 99)) | {"bool": (0, 1)}
_SENTENCE = b"a short line of plain words stands in for the model's real text"
_BLOCK = 2**20


@dataclass
class _Layer:
    name: str
    shape: tuple[int, ...]
    range: tuple[int, int] | None = None
    file: str | None = None


def make_inputs(flags: Flags, entry: Entry) -> list[Array]:
    """An array for each input, in the shape that it runs with."""
    layers = _layers(flags)
    if layers and len(layers) != len(entry.inputs):
        has = counted(len(entry.inputs), "input")
        raise UsageError(f"the model has {has}, but --input_layer names {len(layers)}")
    layers = layers or [_Layer(port.tensor.name, port.tensor.shape) for port in entry.inputs]
    pairs = list(zip(entry.inputs, layers, strict=True))
    for port, layer in pairs:
        _fit(layer, port)
    total = sum(math.prod(each.shape) * dtypes.held_bytes(port.tensor.type) for port, each in pairs)
    if total > MAX_CASE_BYTES:
        message = f"the inputs would take {size(total)}; the limit is {size(MAX_CASE_BYTES)}"
        raise UsageError(message, "Give a smaller --input_layer_shape.")
    twister = Twister()
    return [
        (_read(each, port) if each.file else _draw(each, port, twister)).reshape(each.shape)
        for port, each in pairs
    ]


def _layers(flags: Flags) -> list[_Layer]:
    names, shapes = _split(flags["input_layer"], ","), _split(flags["input_layer_shape"], ":")
    if len(names) != len(shapes):
        raise UsageError(
            f"--input_layer has {counted(len(names), 'name')}, "
            f"but --input_layer_shape has {counted(len(shapes), 'shape')}",
            "Write them like --input_layer=a,b --input_layer_shape=1,224,224,3:1,20.",
        )
    layers = [_Layer(name, _shape(text)) for name, text in zip(names, shapes, strict=True)]

    def named(name: str, flag: str) -> _Layer:
        if name not in names:
            hint = choices(name, names) if names else "Give --input_layer and its shapes too."
            raise UsageError(f"--{flag} names '{name}', which is not in --input_layer", hint)
        return layers[names.index(name)]

    for item in _split(flags["input_layer_value_range"], ":"):
        name, *words = item.split(",")
        bounds = _whole(words)
        if len(bounds) != 2 or bounds[0] > bounds[1]:
            raise UsageError(
                f"'{item}' in --input_layer_value_range is not a name, a low and a high",
                "Write it like a,0,9:b,-1,1, in whole numbers.",
            )
        named(name, "input_layer_value_range").range = bounds[0], bounds[1]
    for item in _split(flags["input_layer_value_files"], ","):
        # An argument cannot hold NUL, so it can stand for the literal colons.
        parts = [part.replace("\0", ":") for part in item.replace("::", "\0").split(":")]
        if len(parts) != 2 or not parts[1]:
            raise UsageError(
                f"'{item}' in --input_layer_value_files is not a name and a path",
                "Write it like a:path,b:path, with :: for a colon in either.",
            )
        named(parts[0], "input_layer_value_files").file = parts[1]
    return layers


def _split(text: str, separator: str) -> list[str]:
    return text.removesuffix(separator).split(separator) if text else []


def _whole(words: list[str]) -> list[int]:
    """The words as 32-bit integers; none if any is something else."""
    if not all(re.fullmatch(r"\s*[-+]?[0-9]{1,10}\s*", word) for word in words):
        return []
    numbers = [int(word) for word in words]
    return numbers if all(-INT_MAX - 1 <= n <= INT_MAX for n in numbers) else []


def _shape(text: str) -> tuple[int, ...]:
    shape = _whole(_split(text, ","))
    if text and min(shape, default=-1) < 0:
        message = f"'{text}' in --input_layer_shape is not a list of sizes"
        raise UsageError(message, "Write it like 1,224,224,3, with a real size in place of -1.")
    return tuple(shape)


def _fit(layer: _Layer, port: Port) -> None:
    tensor = port.tensor
    if layer.name != tensor.name:
        log.warn(f"Tensor # {port.index} is named {tensor.name} but flags call it {layer.name}")
    if tensor.type == "string":
        layer.shape = tensor.shape
    elif tensor.shape and len(layer.shape) != len(tensor.shape):
        raise UsageError(
            f"{port} has {counted(len(tensor.shape), 'dimension')} ({dims(tensor.shape)}), "
            f"but --input_layer_shape gives {dims(layer.shape)}"
        )
    if min(layer.shape, default=0) < 0:
        raise UsageError(f"{port} has the shape {dims(layer.shape)}", "Give --input_layer_shape.")
    if layer.range and layer.file:
        log.warn(f"The value range of {layer.name} is ignored, because it has a value file")
    elif layer.range and tensor.type in ("bool", "string"):
        log.warn(f"The value range of {layer.name} is ignored, because it is a {tensor.type}")
        layer.range = None


def _read(layer: _Layer, port: Port) -> Array:
    kind, count, path = port.tensor.type, math.prod(layer.shape), str(layer.file)
    needs = (count * (dtypes.bits(kind) or 0) + 7) // 8
    with files.reading(path) as file:
        length = os.fstat(file.fileno()).st_size
        if length > MAX_CASE_BYTES:
            raise UsageError(f"{path} holds {size(length)}; the limit is {size(MAX_CASE_BYTES)}")
        if kind != "string" and length != needs:
            raise UsageError(
                f"{port} needs {needs:,} bytes ({dims(layer.shape)} {kind}), "
                f"but {path} holds {length:,}"
            )
        data = file.read()
    if kind != "string":
        return dtypes.decode(data, kind, count)
    strings = [data] if path.endswith(".pb") else data.removesuffix(b"\0").split(b"\0")
    if len(strings) != count:
        message = f"{port} needs {counted(count, 'string')}, but {path} holds {len(strings):,}"
        raise UsageError(message, "Separate strings with NUL bytes.")
    return np.array(strings, object)


def _draw(layer: _Layer, port: Port, twister: Twister) -> Array:
    kind, count = port.tensor.type, math.prod(layer.shape)
    if kind == "string":
        return np.array([_SENTENCE] * count, object)
    if kind not in _FLOATS and kind not in _INTEGERS:
        message = f"there is no random data for the {kind} {port}"
        raise UsageError(message, "Give its bytes with --input_layer_value_files.")
    values = np.empty(count, dtypes.numpy_type(kind))
    parts = values.view(np.float32) if kind == "complex64" else values
    # Upstream keeps the bounds as float32.
    bounds = layer.range or _INTEGERS.get(kind) or (-0.5, 0.5)
    low, high = (float(np.float32(n)) for n in bounds)
    for block in np.split(parts, range(_BLOCK, len(parts), _BLOCK)):
        if kind in _FLOATS:
            width = np.float64 if kind == "float64" else np.float32
            with np.errstate(over="ignore"):
                block[:] = twister.reals(len(block), low, high, width)
        else:
            block[:] = twister.integers(len(block), min(int(low), INT_MAX), min(int(high), INT_MAX))
    return values
