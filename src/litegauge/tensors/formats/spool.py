"""Cases on their way into an .npy or .npz file, whose headers need to know them all."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.units import counted

_Layout = tuple[np.dtype[Any], tuple[int, ...]]


@dataclass
class _Run:
    """Consecutive cases whose tensors have the same types and shapes."""

    offset: int
    layouts: list[_Layout]
    count: int = 0


class Spool:
    """Holds cases in a scratch file, one after another."""

    def __init__(self, scratch: IO[bytes], names: Sequence[str]) -> None:
        self._scratch, self._names = scratch, names
        self._runs: list[_Run] = []

    def add(self, case: Sequence[Array]) -> None:
        arrays = [_storable(name, values) for name, values in zip(self._names, case, strict=True)]
        layouts = [(values.dtype, values.shape) for values in arrays]
        if not self._runs or self._runs[-1].layouts != layouts:
            self._runs.append(_Run(self._scratch.tell(), layouts))
        self._runs[-1].count += 1
        for values in arrays:
            self._scratch.write(values.tobytes())

    def is_ragged(self, place: int) -> bool:
        return len({run.layouts[place][1] for run in self._runs}) > 1

    def write_npy(self, place: int, target: IO[bytes]) -> None:
        """Write a tensor's cases as one array; several get a leading axis."""
        layouts = [run.layouts[place] for run in self._runs]
        widest, shape = max(layouts, key=lambda layout: layout[0].itemsize)
        count = sum(run.count for run in self._runs)
        _npy(target, widest, shape if count == 1 else (count, *shape), self._cases(place))

    def write_npz(self, labels: Sequence[str], target: IO[bytes]) -> None:
        import zipfile

        def member(name: str) -> IO[bytes]:
            if len(name.encode()) > 60_000:
                message = f"a name of {counted(len(name), 'character')} is too long for .npz"
                raise UsageError(message, "Use .txt.")
            # ZipInfo's fixed date makes the same tensors give the same bytes.
            return archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True)

        with zipfile.ZipFile(target, "w") as archive:
            for place, label in enumerate(labels):
                if self.is_ragged(place):
                    for number, case in enumerate(self._cases(place)):
                        with member(f"{label}#case{number}") as file:
                            _npy(file, case.dtype, case.shape, [case])
                else:
                    with member(label) as file:
                        self.write_npy(place, file)

    def _cases(self, place: int) -> Iterator[Array]:
        for run in self._runs:
            sizes = [dtype.itemsize * math.prod(shape) for dtype, shape in run.layouts]
            start, stride = run.offset + sum(sizes[:place]), sum(sizes)
            dtype, shape = run.layouts[place]
            for number in range(run.count):
                self._scratch.seek(start + number * stride)
                yield np.frombuffer(self._scratch.read(sizes[place]), dtype).reshape(shape)


def _storable(name: str, values: Array) -> Array:
    if values.dtype == object:
        # Objects would be pickled, and numpy's own strings drop trailing NULs.
        if any(item.endswith(b"\0") for item in values.flat):
            message = f"a string of '{name}' ends in NUL, which numpy would drop"
            raise UsageError(message, "Use .txt or .bin.")
        return values.astype("S")
    if values.dtype.name.startswith(("bfloat", "float8")):
        return values.astype(np.float32)  # Exact, and .npy has no such types.
    return values


def _npy(
    target: IO[bytes], dtype: np.dtype[Any], shape: tuple[int, ...], cases: Iterable[Array]
) -> None:
    header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(target, header)
    for case in cases:
        target.write(case.astype(dtype, copy=False).tobytes())
