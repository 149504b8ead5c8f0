"""Parse benchmark_model's --input_layer flags. A "layer" is upstream's word for an input."""

import re
from dataclasses import dataclass, replace

from litegauge.compat.flags import INT32_MAX, INT32_MIN, Flags
from litegauge.errors import UsageError, choices
from litegauge.units import counted

_INTEGER = re.compile(r"\s*[-+]?[0-9]{1,10}\s*")


@dataclass(frozen=True)
class InputLayer:
    """What the flags say about one input."""

    name: str
    shape: tuple[int, ...]
    value_range: tuple[int, int] | None = None
    value_file: str | None = None


def parse_layers(flags: Flags) -> list[InputLayer]:
    """Make a layer for each name in --input_layer, with its shape, value range and value file."""
    names = _split(flags["input_layer"], ",")
    shapes = _split(flags["input_layer_shape"], ":")
    if len(names) != len(shapes):
        raise UsageError(
            f"--input_layer has {counted(len(names), 'name')}, "
            f"but --input_layer_shape has {counted(len(shapes), 'shape')}",
            "Write them like --input_layer=a,b --input_layer_shape=1,224,224,3:1,20.",
        )
    layers = [InputLayer(name, _shape(text)) for name, text in zip(names, shapes, strict=True)]

    for item in _split(flags["input_layer_value_range"], ":"):
        name, value_range = _name_and_range(item)
        position = _position(name, names, "--input_layer_value_range")
        layers[position] = replace(layers[position], value_range=value_range)
    for item in _split(flags["input_layer_value_files"], ","):
        name, path = _name_and_path(item)
        position = _position(name, names, "--input_layer_value_files")
        layers[position] = replace(layers[position], value_file=path)
    return layers


def value_file_paths(flags: Flags) -> list[str]:
    """List the paths in --input_layer_value_files, without refusing a malformed item."""
    items = flags["input_layer_value_files"].split(",")
    return [":".join(_split_at_single_colons(item)[1:]) for item in items]


def is_one_string(path: str) -> bool:
    """Whether all of a string input's value file is one string. In others, NUL separates them."""
    return path.endswith(".pb")


def _shape(text: str) -> tuple[int, ...]:
    sizes = _int32s(_split(text, ","))
    if sizes is None or any(size < 0 for size in sizes):
        message = f"'{text}' in --input_layer_shape is not a list of sizes"
        raise UsageError(message, "Write it like 1,224,224,3, with a real size in place of -1.")
    return tuple(sizes)


def _name_and_range(item: str) -> tuple[str, tuple[int, int]]:
    name, *words = item.split(",")
    bounds = _int32s(words)
    if bounds is None or len(bounds) != 2 or bounds[0] > bounds[1]:
        raise UsageError(
            f"'{item}' in --input_layer_value_range is not a name, a low and a high",
            "Write it like a,0,9:b,-1,1, in whole numbers.",
        )
    low, high = bounds
    return name, (low, high)


def _name_and_path(item: str) -> tuple[str, str]:
    fields = _split_at_single_colons(item)
    if len(fields) != 2 or not fields[1]:
        raise UsageError(
            f"'{item}' in --input_layer_value_files is not a name and a path",
            "Write it like a:path,b:path, with :: for a colon in either.",
        )
    name, path = fields
    return name, path


def _position(name: str, names: list[str], flag: str) -> int:
    if name not in names:
        hint = choices(name, names) if names else "Give --input_layer and its shapes too."
        raise UsageError(f"{flag} names '{name}', which is not in --input_layer", hint)
    return names.index(name)


def _split(text: str, separator: str) -> list[str]:
    """Split a list that may be empty, and may end with its separator."""
    return text.removesuffix(separator).split(separator) if text else []


def _split_at_single_colons(text: str) -> list[str]:
    """Split at each colon, except that `::` is a literal one."""
    # An argument cannot hold NUL, so it can stand for the literal colons.
    fields = text.replace("::", "\0").split(":")
    return [field.replace("\0", ":") for field in fields]


def _int32s(words: list[str]) -> list[int] | None:
    """Read the words as 32-bit integers, or return None if any is something else."""
    if not all(_INTEGER.fullmatch(word) for word in words):
        return None
    numbers = [int(word) for word in words]
    if not all(INT32_MIN <= number <= INT32_MAX for number in numbers):
        return None
    return numbers
