"""Read the tables of a flatbuffer that has no generated code, and that may be damaged."""

import struct
from typing import Any

from litegauge.units import size

# Tables can share what they point to, so a small buffer can hold any amount of text.
MAX_READ_BYTES = 2**20

_OFFSET_BYTES = 4
_VTABLE_HEADER_BYTES = 4


class Damaged(Exception):
    """The flatbuffer cannot be read. The text says why."""


class _Buffer:
    """A flatbuffer's bytes, of which only a limited number may be read."""

    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._bytes_read = 0

    def values(self, code: str, position: int, count: int) -> tuple[Any, ...]:
        """Read `count` values of the type that `code` means to `struct`."""
        length = struct.calcsize(f"<{code}") * count
        if not 0 <= position <= len(self._data) - length:
            raise Damaged(f"it refers to data outside its {len(self._data):,} bytes")
        self._bytes_read += length
        if self._bytes_read > MAX_READ_BYTES:
            raise Damaged(f"it unpacks to more than {size(MAX_READ_BYTES)}")
        return struct.unpack_from(f"<{count}{code}", self._data, position)

    def integer(self, code: str, position: int) -> int:
        """Read one integer."""
        return int(self.values(code, position, 1)[0])

    def follow(self, position: int) -> int:
        """The position to which the offset at `position` points."""
        return position + self.integer("I", position)


class Table:
    """A table, whose fields are asked for by their number in the schema, from 0.

    A field that is left out reads as 0, as empty, or as a table whose fields are all left out.
    """

    def __init__(self, buffer: _Buffer, position: int | None) -> None:
        self._buffer = buffer
        self._position = position

    @classmethod
    def root(cls, data: memoryview) -> "Table":
        """The table at the root of a flatbuffer."""
        buffer = _Buffer(data)
        return cls(buffer, buffer.follow(0))

    def integer(self, field: int, code: str) -> int:
        """An integer, of the type that `code` means to `struct`."""
        position = self._find(field)
        return 0 if position is None else self._buffer.integer(code, position)

    def text(self, field: int) -> str:
        """A string."""
        start, count = self._vector(field)
        encoded: bytes = self._buffer.values("s", start, count)[0]
        return encoded.decode(errors="replace")

    def floats(self, field: int) -> tuple[float, ...]:
        """A vector of float32 values."""
        return self._buffer.values("f", *self._vector(field))

    def table(self, field: int) -> "Table":
        """Another table."""
        position = self._find(field)
        return Table(self._buffer, None if position is None else self._buffer.follow(position))

    def tables(self, field: int) -> list["Table"]:
        """A vector of tables."""
        start, count = self._vector(field)
        positions = range(start, start + count * _OFFSET_BYTES, _OFFSET_BYTES)
        return [Table(self._buffer, self._buffer.follow(position)) for position in positions]

    def union(self, field: int, member: int) -> "Table":
        """A union's table if it is that member, counted from 1. A union takes two fields."""
        if self.integer(field, "B") != member:
            return Table(self._buffer, None)
        return self.table(field + 1)

    def _vector(self, field: int) -> tuple[int, int]:
        """The position of a vector's first item, and the number of its items."""
        position = self._find(field)
        if position is None:
            return 0, 0
        length_at = self._buffer.follow(position)
        return length_at + _OFFSET_BYTES, self._buffer.integer("I", length_at)

    def _find(self, field: int) -> int | None:
        if self._position is None:
            return None
        vtable = self._position - self._buffer.integer("i", self._position)
        slot = _VTABLE_HEADER_BYTES + 2 * field
        if slot >= self._buffer.integer("H", vtable):
            return None
        offset = self._buffer.integer("H", vtable + slot)
        return self._position + offset if offset else None
