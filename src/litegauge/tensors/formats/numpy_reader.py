"""Read .npy and .npz files. `np.load` would allocate whatever a damaged header asks for."""

import io
import math
import zlib
from typing import IO

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.tensors.formats import memory_map, names
from litegauge.tensors.formats.suffixes import check_size

NPY_MAGIC = b"\x93NUMPY"
ZIP_MAGICS = (b"PK\3\4", b"PK\5\6")  # An archive's first member, and an empty archive.
_MAX_HEADER_BYTES = 2**16


def parse_npy(data: bytes | memoryview, where: str) -> Array:
    """The array in the bytes of an .npy file, as a view of them. Errors call the file `where`."""
    from tokenize import TokenError

    stream = io.BytesIO(data[:_MAX_HEADER_BYTES])
    try:
        if np.lib.format.read_magic(stream) == (1, 0):
            shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, is_fortran, dtype = np.lib.format.read_array_header_2_0(stream)
    except (ValueError, OverflowError, SyntaxError, TypeError, TokenError):
        raise _not_an_array(where) from None
    if dtype.hasobject:
        raise UsageError(
            f"{where} holds pickled Python objects, which litegauge never loads",
            "Save an array of numbers, or of fixed-width strings.",
        )
    if min(shape, default=0) < 0:
        raise _not_an_array(where)
    try:
        flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        return flat.reshape(shape, order="F" if is_fortran else "C")
    except (ValueError, OverflowError, TypeError):
        raise _not_an_array(where) from None


def _not_an_array(where: str) -> UsageError:
    return UsageError(f"{where} is not a numpy array, or is cut off", "Save it with numpy.save.")


def read_npz(file: IO[bytes], source: str) -> dict[str, list[Array]]:
    """The arrays of each name in an .npz file: one, or one a case if the cases differ in shape."""
    members = _members(file, source)
    if not members:
        raise UsageError(f"{source} holds no arrays")
    by_name: dict[str, list[Array]] = {}
    for member, array in members.items():
        by_name.setdefault(names.without_case(member), []).append(array)
    return by_name


def _members(file: IO[bytes], source: str) -> dict[str, Array]:
    import lzma
    import zipfile

    arrays: dict[str, Array] = {}
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            check_size(source, sum(member.file_size for member in members), "npz")
            for member in members:
                name = member.filename.removesuffix(".npy")
                if name in arrays:
                    raise UsageError(f"{source} holds '{name}' twice")
                with archive.open(member) as stream:
                    data = memory_map.copied_contents(stream, member.file_size)
                arrays[name] = parse_npy(data, f"'{name}' in {source}")
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError):
        message = f"{source} is not an .npz archive, or is cut off"
        raise UsageError(message, "Save it with numpy.savez.") from None
    return arrays
