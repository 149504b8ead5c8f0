"""The wire format: a JSON document, then the arrays and bytes that it refers to.

Every part has an eight-byte length in front. Nothing is pickled.
"""

from __future__ import annotations

import json
import struct
from typing import IO, Any

import numpy as np

_LENGTH = struct.Struct("<Q")


def send(stream: IO[bytes], message: Any) -> None:
    """Write a message: any JSON value, in which arrays and bytes may stand too."""
    blobs: list[bytes | memoryview] = []

    def detach(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            blobs.append(value)
            return {"$blob": len(blobs) - 1}
        data = value.ravel().tolist() if value.dtype == object else value.tobytes()
        return {"$array": data, "dtype": _type_name(value.dtype), "shape": value.shape}

    text = json.dumps(message, default=detach).encode()
    stream.write(_LENGTH.pack(len(blobs)))
    for part in (text, *blobs):
        stream.write(_LENGTH.pack(len(part)))
        stream.write(part)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """Read the next message. Raises EOFError if the other side is gone."""
    count = _length(stream)
    text, *blobs = [_read(stream, _length(stream)) for _ in range(count + 1)]

    def attach(value: dict[str, Any]) -> Any:
        if value.keys() == {"$blob"}:
            return blobs[value["$blob"]]
        if value.keys() != {"$array", "dtype", "shape"}:
            return value
        if value["dtype"] == "|O":
            return np.array(value["$array"], object).reshape(value["shape"])
        return (
            np.frombuffer(value["$array"], _named_type(value["dtype"]))
            .reshape(value["shape"])
            .copy()
        )

    return json.loads(text, object_hook=attach)


def _type_name(dtype: np.dtype[Any]) -> str:
    # Only ml_dtypes' types need `name`, which is slow.
    return dtype.str if dtype.type.__module__ == "numpy" else dtype.name


def _named_type(name: str) -> np.dtype[Any]:
    if name[0].isalpha():
        import ml_dtypes  # noqa: F401  Registers bfloat16 and its kin with numpy.
    return np.dtype(name)


def _length(stream: IO[bytes]) -> int:
    return int(_LENGTH.unpack(_read(stream, _LENGTH.size))[0])


def _read(stream: IO[bytes], count: int) -> bytes:
    data = stream.read(count)
    if len(data) < count:
        raise EOFError
    return data
