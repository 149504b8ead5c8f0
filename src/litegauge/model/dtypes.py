"""Tensor element types, named as the schema names them but in lower case."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from litegauge.errors import UsageError, choices
from litegauge.model.schema import TYPE_CODES

Array: TypeAlias = NDArray[Any]

# Types whose tensors refer to an object inside the runtime, and have no values of their own.
HANDLES = ("resource", "variant")

# Types of which a model stores several elements in a byte.
_PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}
# Float types that numpy lacks, and the ml_dtypes package supplies.
_NARROW_FLOAT_BITS = {"bfloat16": 16, "float8_e4m3fn": 8, "float8_e5m2": 8}
_PYTHON_OBJECT_BYTES = 64


def type_name(dtype: Any) -> str:
    """The schema's name for a name, a numpy type or a Python type."""
    if isinstance(dtype, str):
        if dtype.lower() not in TYPE_CODES:
            raise UsageError(f"'{dtype}' is not a tensor type", choices(dtype, TYPE_CODES))
        return dtype.lower()
    if dtype is float:
        return "float32"
    if dtype is int:
        return "int32"
    if np.dtype(dtype).kind in "OSU":  # Objects, bytes or text.
        return "string"
    return type_name(np.dtype(dtype).name)


def numpy_type(name: str) -> np.dtype[Any]:
    """How values of this type are held: strings as bytes objects, packed types one to a byte."""
    if name in HANDLES or name not in TYPE_CODES:
        raise UsageError(f"a {name} tensor has no values to read or write")
    if name == "string":
        return np.dtype(object)
    if name in _PACKED_BITS:
        return np.dtype(np.uint8 if name.startswith("u") else np.int8)
    if name in _NARROW_FLOAT_BITS:
        import ml_dtypes  # A dependency of ai-edge-litert that takes a second to import.

        narrow: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
        return narrow
    return np.dtype(name)


def bits(name: str) -> int | None:
    """Stored bits per element, or None where elements have no fixed size."""
    if name == "string" or name in HANDLES or name not in TYPE_CODES:
        return None
    if name in _NARROW_FLOAT_BITS:
        return _NARROW_FLOAT_BITS[name]
    if name in _PACKED_BITS:
        return _PACKED_BITS[name]
    return np.dtype(name).itemsize * 8


def held_bytes(name: str) -> int:
    """About what an element takes in an array: a packed one a byte, a string a Python object."""
    width = bits(name)
    if width is None:
        return _PYTHON_OBJECT_BYTES
    return max(width // 8, 1)


def is_integer(name: str) -> bool:
    """Whether this is a signed or unsigned integer type. bool is not one."""
    return name.startswith(("int", "uint"))


def is_float(name: str) -> bool:
    """Whether this is a real floating-point type, of any width."""
    return "float" in name


def limits(name: str) -> tuple[int, int]:
    """The smallest and largest value of an integer or bool type."""
    if name == "bool":
        return 0, 1
    width = int(name.removeprefix("u").removeprefix("int"))
    if name.startswith("u"):
        return 0, 2**width - 1
    return -(2 ** (width - 1)), 2 ** (width - 1) - 1


def largest(name: str) -> float:
    """The largest finite value of a float type, or of each part of a complex one."""
    finfo: Any = np.finfo
    if name in _NARROW_FLOAT_BITS:
        import ml_dtypes

        finfo = ml_dtypes.finfo
    return float(finfo(numpy_type(name)).max)


def encode(values: Array, name: str) -> bytes:
    """Serialize values as a model's buffer stores them."""
    flat = np.asarray(values).ravel()
    if name == "string":
        return _encode_strings(flat)
    if name in _PACKED_BITS:
        return _encode_packed(flat, _PACKED_BITS[name])
    return flat.astype(numpy_type(name), copy=False).tobytes()


def decode(data: bytes | memoryview, name: str, count: int) -> Array:
    """Read `count` values from a buffer, as a flat array. Raises ValueError if it is too short."""
    if name == "string":
        return _decode_strings(data, count)
    if name in _PACKED_BITS:
        return _decode_packed(data, name, count)
    return np.frombuffer(data, numpy_type(name), count)


def _encode_strings(flat: Array) -> bytes:
    """A header of int32s holds the count, where each string starts and where the last ends."""
    strings = [item.encode() if isinstance(item, str) else bytes(item) for item in flat]
    header_bytes = 4 * (len(strings) + 2)
    offsets = np.cumsum([header_bytes, *map(len, strings)])
    header = np.array([len(strings), *offsets], "<i4")
    return header.tobytes() + b"".join(strings)


def _decode_strings(data: bytes | memoryview, count: int) -> Array:
    stored_count, *offsets = np.frombuffer(data, "<i4", count + 2).tolist()
    if stored_count != count or offsets != sorted(offsets) or offsets[-1] > len(data):
        raise ValueError(f"not {count} serialized strings")
    return np.array([bytes(data[start:end]) for start, end in pairwise(offsets)], object)


def _encode_packed(flat: Array, width: int) -> bytes:
    """Elements of `width` bits fill each byte from its low bits."""
    column = flat.astype(np.uint8)[:, None]
    fields = np.unpackbits(column, axis=1, count=width, bitorder="little")
    return np.packbits(fields, bitorder="little").tobytes()


def _decode_packed(data: bytes | memoryview, name: str, count: int) -> Array:
    width = _PACKED_BITS[name]
    stream = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    fields = stream[: count * width].reshape(count, width)
    unsigned = np.packbits(fields, axis=1, bitorder="little").ravel()
    if name.startswith("u"):
        return unsigned
    # Shifting a field to the top of its byte and back extends its sign.
    spare_bits = 8 - width
    return (unsigned << spare_bits).view(np.int8) >> spare_bits
