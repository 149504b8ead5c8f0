"""Write tensors case by case, in the format that the file's suffix names.

In this module, `types` maps each tensor's name to its type, in the order of a case's arrays.
"""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from litegauge import files
from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.tensors.formats import names
from litegauge.tensors.formats.numpy_writer import Spool
from litegauge.tensors.formats.suffixes import FORMATS, TEXT_FORMATS, format_of, size_limit
from litegauge.tensors.formats.text import text_lines
from litegauge.units import listed, size

AddCase: TypeAlias = Callable[[Sequence[Array]], None]

_SCRATCH_BYTES_IN_MEMORY = 4 * 2**20
_ASSUMED_STRING_BITS = 128
_MAX_CHARACTERS_PER_BYTE = 4  # Roughly, in a value written as text.


def output_format(path: PathLike, types: Mapping[str, str], form: str | None = None) -> str:
    """The format to write `path` in, unless `form` gives it. Raises if it cannot hold `types`."""
    is_device = Path(path).exists() and not Path(path).is_file()
    form = form or format_of(path)
    if form is None and is_device:  # Such as /dev/stdout.
        form = "named"
    if form is None:
        raise UsageError(f"the suffix of {path} names no format", f"Use {listed(FORMATS)}.")
    if form not in ("npz", "named") and len(types) != 1:
        message = f"{path} can hold one tensor, but there are {len(types)}: {listed(types)}"
        raise UsageError(message, "Use .npz or .txt, which hold tensors by name.")
    if form == "flat" and "string" in types.values():
        raise UsageError(f"{path} can hold only numbers", "Use .npz or .txt for strings.")
    return form


def check_capacity(path: PathLike, form: str, counts: Sequence[tuple[str, int]]) -> None:
    """Refuse, before any work, a file that could be too large to read back.

    `counts` holds each tensor's type, and its number of values over all cases.
    """
    is_text = form in TEXT_FORMATS
    total = sum(_value_bytes(type_name, is_text) * count for type_name, count in counts)
    limit = size_limit(form)
    if total > limit:
        raise UsageError(
            f"{path} could take {size(total)}; the limit for its format is {size(limit)}",
            "Use .npz, or fewer --cases." if is_text else "Use fewer --cases.",
        )


def _value_bytes(type_name: str, is_text: bool) -> int:
    """About the most that one value takes in a file."""
    bits = dtypes.bits(type_name) or _ASSUMED_STRING_BITS
    binary = max(bits // 8, 1)
    if is_text:
        return _MAX_CHARACTERS_PER_BYTE * binary + len(",")
    return binary


@contextmanager
def tensor_writer(
    path: PathLike, types: Mapping[str, str], form: str | None = None
) -> Iterator[AddCase]:
    """Yield a function that adds one case, with an array for each name in `types`.

    The file appears when the block ends without an error. Memory does not grow with the cases.
    """
    form = output_format(path, types, form)
    with files.writing(path) as file:
        if form in TEXT_FORMATS:
            yield _TextWriter(file, types, is_named=form == "named").add
        elif form == "raw":
            yield _RawWriter(file, types, path).add
        else:
            with tempfile.SpooledTemporaryFile(_SCRATCH_BYTES_IN_MEMORY) as scratch:
                spool = Spool(scratch, list(types))
                yield spool.add
                _write_spooled(spool, file, form, path)


class _TextWriter:
    """Writes a line for each tensor of each case."""

    def __init__(self, file: IO[bytes], types: Mapping[str, str], *, is_named: bool) -> None:
        self._file = file
        self._prefixes = [f"{names.to_file(name)}:" if is_named else "" for name in types]

    def add(self, case: Sequence[Array]) -> None:
        for prefix, values in zip(self._prefixes, case, strict=True):
            self._file.write(f"{prefix}{text_lines.format_values(values)}\n".encode())


class _RawWriter:
    """Writes the bytes of a single tensor's cases, one after another."""

    def __init__(self, file: IO[bytes], types: Mapping[str, str], path: PathLike) -> None:
        self._file = file
        (self._type_name,) = types.values()
        self._path = path
        self._has_case = False

    def add(self, case: Sequence[Array]) -> None:
        if self._type_name == "string" and self._has_case:
            raise UsageError(f"{self._path} can hold one case of strings", "Use .npz or .txt.")
        (values,) = case
        self._file.write(dtypes.encode(values, self._type_name))
        self._has_case = True


def _write_spooled(spool: Spool, file: IO[bytes], form: str, path: PathLike) -> None:
    if form == "npz":
        spool.write_npz(file)
    elif spool.is_ragged(0):
        raise UsageError(f"the cases differ in shape, which {path} cannot hold", "Use .npz.")
    else:
        spool.write_npy(0, file)
