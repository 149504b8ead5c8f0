"""Tensor element types, named as the schema names them but in lower case."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from litegauge.errors import UsageError, choices
from litegauge.model.schema import TYPE_CODES

Array: TypeAlias = NDArray[Any]

_PACKED_BITS = {"int4": 4, "uint4": 4, "int2": 2}
_NARROW_FLOATS = ("bfloat16", "float8_e4m3fn", "float8_e5m2")
HANDLES = ("resource", "variant")


def type_name(dtype: Any) -> str:
    """The schema's name for a name, a numpy type or a Python type."""
    if isinstance(dtype, str):
        if dtype.lower() not in TYPE_CODES:
            raise UsageError(f"'{dtype}' is not a tensor type", choices(dtype, TYPE_CODES))
        return dtype.lower()
    if dtype is float or dtype is int:
        return f"{dtype.__name__}32"
    return "string" if np.dtype(dtype).kind in "OSU" else type_name(np.dtype(dtype).name)


def numpy_type(name: str) -> np.dtype[Any]:
    """How values of this type are held: strings as bytes objects, packed types one to a byte."""
    if name in HANDLES or name not in TYPE_CODES:
        raise UsageError(f"a {name} tensor has no values to read or write")
    if name == "string":
        return np.dtype(object)
    if name in _PACKED_BITS:
        return np.dtype(np.uint8 if name.startswith("u") else np.int8)
    if name in _NARROW_FLOATS:
        import ml_dtypes  # A dependency of the LiteRT wheel that takes a second to import.

        narrow: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
        return narrow
    return np.dtype(name)


def bits(name: str) -> int | None:
    """Stored bits per element, or None where elements have no fixed size."""
    if name == "string" or name in HANDLES or name not in TYPE_CODES:
        return None
    if name in _NARROW_FLOATS:
        return 16 if name == "bfloat16" else 8
    return _PACKED_BITS.get(name) or np.dtype(name).itemsize * 8


def held_bytes(name: str) -> int:
    """About what an element takes in an array: a packed one a byte, a string a Python object."""
    return max(bits(name) or 512, 8) // 8


def is_integer(name: str) -> bool:
    return name.startswith(("int", "uint"))


def is_float(name: str) -> bool:
    return "float" in name


def limits(name: str) -> tuple[int, int]:
    """The smallest and largest value of an integer or bool type."""
    width = 1 if name == "bool" else int(name.lstrip("uint"))
    return (-(2 ** (width - 1)), 2 ** (width - 1) - 1) if name[0] == "i" else (0, 2**width - 1)


def largest(name: str) -> float:
    """The largest finite value of a float type, or of each part of a complex one."""
    if name in _NARROW_FLOATS:
        import ml_dtypes
    finfo: Any = ml_dtypes.finfo if name in _NARROW_FLOATS else np.finfo
    return float(finfo(numpy_type(name)).max)


def encode(values: Array, name: str) -> bytes:
    """Values as a model stores them. Packed types fill each byte from its low bits."""
    flat = np.asarray(values).ravel()
    if name == "string":
        items = [item.encode() if isinstance(item, str) else bytes(item) for item in flat]
        offsets = np.cumsum([4 * (len(items) + 2), *map(len, items)])
        return np.array([len(items), *offsets], "<i4").tobytes() + b"".join(items)
    if width := _PACKED_BITS.get(name):
        fields = np.unpackbits(flat.astype(np.uint8)[:, None], 1, width, "little")
        return np.packbits(fields, bitorder="little").tobytes()
    return flat.astype(numpy_type(name), copy=False).tobytes()


def decode(data: bytes | memoryview, name: str, count: int) -> Array:
    """The reverse of `encode`, as a flat array. Raises ValueError if `data` is too short."""
    if name == "string":
        stored, *offsets = np.frombuffer(data, "<i4", count + 2).tolist()
        if stored != count or offsets != sorted(offsets) or offsets[-1] > len(data):
            raise ValueError(f"not {count} serialized strings")
        return np.array([bytes(data[offsets[i] : offsets[i + 1]]) for i in range(count)], object)
    if width := _PACKED_BITS.get(name):
        stream = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        fields = stream[: count * width].reshape(count, width)
        unsigned = np.packbits(fields, axis=1, bitorder="little").ravel()
        if name.startswith("u"):
            return unsigned
        return (unsigned << (8 - width)).view(np.int8) >> (8 - width)
    return np.frombuffer(data, numpy_type(name), count)
