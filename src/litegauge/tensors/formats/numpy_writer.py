"""Write .npy and .npz files case by case, though their headers need to know all the cases."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.tensors.formats import names
from litegauge.tensors.formats.convert import in_numpy_type
from litegauge.units import counted

_MAX_MEMBER_NAME_BYTES = 60_000  # A zip file stores the length of a name in 16 bits.


class _Header(NamedTuple):
    """An array's type and shape."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]

    @property
    def nbytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.shape)


@dataclass
class _Stretch:
    """Consecutive cases whose tensors have the same types and shapes."""

    offset: int  # Of the first case in the scratch file.
    headers: list[_Header]  # One for each tensor.
    cases: int = 0


class Spool:
    """Holds cases in a scratch file, one after another, and then writes them tensor by tensor.

    A tensor's `position` is its place in `tensor_names`, and in each case.
    """

    def __init__(self, scratch: IO[bytes], tensor_names: Sequence[str]) -> None:
        self._scratch = scratch
        self._names = tensor_names
        self._stretches: list[_Stretch] = []

    def add(self, case: Sequence[Array]) -> None:
        """Append one case: an array for each tensor."""
        arrays = [_storable(name, values) for name, values in zip(self._names, case, strict=True)]
        headers = [_Header(values.dtype, values.shape) for values in arrays]
        if not self._stretches or self._stretches[-1].headers != headers:
            self._stretches.append(_Stretch(self._scratch.tell(), headers))
        self._stretches[-1].cases += 1
        for values in arrays:
            self._scratch.write(values.tobytes())

    def is_ragged(self, position: int) -> bool:
        """Whether a tensor's cases differ in shape."""
        return len({stretch.headers[position].shape for stretch in self._stretches}) > 1

    def write_npy(self, position: int, file: IO[bytes]) -> None:
        """Write a tensor's cases as one array; several get a leading axis."""
        headers = [stretch.headers[position] for stretch in self._stretches]
        # Strings have a type for each length, and the longest holds them all.
        header = max(headers, key=lambda each: each.dtype.itemsize)
        cases = sum(stretch.cases for stretch in self._stretches)
        if cases > 1:
            header = _Header(header.dtype, (cases, *header.shape))
        _write_array(file, header, self._cases(position))

    def write_npz(self, file: IO[bytes]) -> None:
        """Write a member for each tensor, or one for each of its cases if it is ragged."""
        import zipfile

        def open_member(name: str) -> IO[bytes]:
            _check_member_name(name)
            # ZipInfo's fixed date makes the same tensors give the same bytes.
            return archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True)

        with zipfile.ZipFile(file, "w") as archive:
            for position, name in enumerate(self._names):
                label = names.to_file(name)
                if not self.is_ragged(position):
                    with open_member(label) as member:
                        self.write_npy(position, member)
                    continue
                for number, case in enumerate(self._cases(position)):
                    with open_member(names.with_case(label, number)) as member:
                        _write_array(member, _Header(case.dtype, case.shape), [case])

    def _cases(self, position: int) -> Iterator[Array]:
        """Read one tensor's cases back from the scratch file."""
        for stretch in self._stretches:
            sizes = [header.nbytes for header in stretch.headers]
            start = stretch.offset + sum(sizes[:position])
            stride = sum(sizes)
            dtype, shape = stretch.headers[position]
            for number in range(stretch.cases):
                self._scratch.seek(start + number * stride)
                yield np.frombuffer(self._scratch.read(sizes[position]), dtype).reshape(shape)


def _storable(name: str, values: Array) -> Array:
    """The values in a type that .npy has."""
    if values.dtype != object:
        return in_numpy_type(values)
    # Objects would be pickled, and numpy's own strings drop trailing NULs.
    if any(item.endswith(b"\0") for item in values.flat):
        message = f"a string of '{name}' ends in NUL, which numpy would drop"
        raise UsageError(message, "Use .txt or .bin.")
    return values.astype("S")


def _check_member_name(name: str) -> None:
    if len(name.encode()) > _MAX_MEMBER_NAME_BYTES:
        message = f"a name of {counted(len(name), 'character')} is too long for .npz"
        raise UsageError(message, "Use .txt.")


def _write_array(file: IO[bytes], header: _Header, cases: Iterable[Array]) -> None:
    fields = {"descr": header.dtype.str, "fortran_order": False, "shape": header.shape}
    np.lib.format.write_array_header_1_0(file, fields)
    for case in cases:
        file.write(case.astype(header.dtype, copy=False).tobytes())
