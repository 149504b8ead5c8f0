"""A tensor file as named values. This needs no model; `bind` fits the values to one."""

import io
import math
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.files import path_text
from litegauge.model.dtypes import Array
from litegauge.tensors.formats import memory_map, names, text
from litegauge.units import size

MAX_FILE_BYTES = 2 * 2**30
MAX_TEXT_BYTES = 256 * 2**20
_MAX_HEADER_BYTES = 2**16
FORMATS = {
    ".npz": "npz",
    ".npy": "npy",
    ".csv": "flat",
    ".tsv": "flat",
    ".txt": "named",
    ".bin": "raw",
    ".raw": "raw",
}


@dataclass(frozen=True, eq=False)
class Item:
    """The values of one tensor, in one or more cases, before anything says what they are for.

    `content` is one of: arrays (several only if the cases differ in shape), text rows, raw bytes.
    """

    source: str
    name: str | None  # None if the format has no names.
    content: tuple[Array, ...] | list[text.Row] | bytes | memoryview

    def __str__(self) -> str:
        return self.source if self.name is None else f"'{self.name}' in {self.source}"

    def values(self) -> Array:
        """All cases' values where no model gives a type: one array as it is, else flat."""
        if isinstance(self.content, bytes | memoryview):
            raise UsageError(
                f"{self} is raw bytes, which have no type without a model", "Use .npz or .npy."
            )
        if isinstance(self.content, tuple):
            arrays = self.content
            return arrays[0] if len(arrays) == 1 else np.concatenate([a.ravel() for a in arrays])
        rows = self.content if self.name else text.without_title(self.content)
        found = text.words(rows, str(self), count=None, real=True)
        return text.numbers(rows, found, str(self), real=False)


def format_of(path: files.PathLike) -> str | None:
    return FORMATS.get(Path(path).suffix.lower())


def read_tensors(path: files.PathLike, form: str | None = None) -> list[Item]:
    """The tensors in a file, in its order. The suffix gives the format unless `form` does."""
    source, form = path_text(path), form or format_of(path)
    with files.reading(path) as file:
        length, head = os.fstat(file.fileno()).st_size, file.read(6)
        file.seek(0)
        if head == b"\x93NUMPY":
            form = "npy"
        elif head[:4] in (b"PK\3\4", b"PK\5\6") and form != "raw":
            form = "npz"
        _check_size(source, length, MAX_TEXT_BYTES if form in ("flat", "named") else MAX_FILE_BYTES)
        if form == "npz":
            return _archive(file, source)
        if form == "npy":
            return [Item(source, None, (_array(memory_map.contents(file, length), source),))]
        if form not in ("flat", "named"):
            return [Item(source, None, memory_map.contents(file, length))]
        found = text.split(file.read().decode("utf-8-sig", errors="replace"), source)
    return [Item(source, name and names.from_file(name), rows) for name, rows in found.items()]


def _check_size(source: str, length: int, limit: int) -> None:
    if length > limit:
        message = f"{source} holds {size(length)}; the limit for its format is {size(limit)}"
        raise UsageError(message, "Split its cases over several files.")


def _array(data: bytes | memoryview, where: str) -> Array:
    """Parse .npy bytes. np.load would allocate whatever a damaged header asks for."""
    from tokenize import TokenError

    stream, npy = io.BytesIO(data[:_MAX_HEADER_BYTES]), np.lib.format
    try:
        is_first = npy.read_magic(stream) == (1, 0)
        header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, is_fortran, dtype = header(stream)
        if not dtype.hasobject and min(shape, default=0) >= 0:
            flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
            return flat.reshape(shape, order="F" if is_fortran else "C")
    except (ValueError, OverflowError, SyntaxError, TypeError, TokenError):
        pass
    else:
        if dtype.hasobject:
            raise UsageError(
                f"{where} holds pickled Python objects, which litegauge never loads",
                "Save an array of numbers, or of fixed-width strings.",
            )
    raise UsageError(f"{where} is not a numpy array, or is cut off", "Save it with numpy.save.")


def _archive(file: IO[bytes], source: str) -> list[Item]:
    import lzma
    import zipfile

    arrays: dict[str, Array] = {}
    try:
        with zipfile.ZipFile(file) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            _check_size(source, sum(member.file_size for member in members), MAX_FILE_BYTES)
            for member in members:
                name = member.filename.removesuffix(".npy")
                if name in arrays:
                    raise UsageError(f"{source} holds '{name}' twice")
                with archive.open(member) as stream:
                    data = memory_map.unpacked(stream, member.file_size)
                arrays[name] = _array(data, f"'{name}' in {source}")
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError):
        message = f"{source} is not an .npz archive, or is cut off"
        raise UsageError(message, "Save it with numpy.savez.") from None
    if not arrays:
        raise UsageError(f"{source} holds no arrays")
    grouped: dict[str, list[Array]] = {}
    for name, array in arrays.items():
        # Cases that differ in shape cannot be stacked, so each has its own member.
        grouped.setdefault(re.sub(r"#case\d+$", "", name), []).append(array)
    return [Item(source, names.from_file(name), tuple(cases)) for name, cases in grouped.items()]
