"""Write tensors case by case, in the format that the file's suffix names."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.tensors import names, text
from litegauge.tensors.read import FORMATS, MAX_FILE_BYTES, MAX_TEXT_BYTES, format_of
from litegauge.units import counted, listed, size


def output_format(path: files.PathLike, types: Mapping[str, str], form: str | None = None) -> str:
    """The format for `path`, if it can hold tensors of these names and types."""
    is_device = Path(path).exists() and not Path(path).is_file()
    form = form or format_of(path) or ("named" if is_device else None)
    if form is None:
        raise UsageError(f"the suffix of {path} names no format", f"Use {listed(FORMATS)}.")
    if form not in ("npz", "named") and len(types) != 1:
        message = f"{path} can hold one tensor, but there are {len(types)}: {listed(types)}"
        raise UsageError(message, "Use .npz or .txt, which hold tensors by name.")
    if form == "flat" and "string" in types.values():
        raise UsageError(f"{path} can hold only numbers", "Use .npz or .txt for strings.")
    return form


def check_capacity(path: files.PathLike, form: str, counts: Sequence[tuple[str, int]]) -> None:
    """Refuse before any work a file too large to read back. `counts` pairs types with values."""
    is_text = form in ("flat", "named")
    # As text, a value takes at most about four characters a byte, and a comma.
    widths = ((max(dtypes.bits(kind) or 128, 8) // 8, count) for kind, count in counts)
    total = sum((4 * width + 1 if is_text else width) * count for width, count in widths)
    if total > (limit := MAX_TEXT_BYTES if is_text else MAX_FILE_BYTES):
        raise UsageError(
            f"{path} could take {size(total)}; the limit for its format is {size(limit)}",
            "Use .npz, or fewer --cases." if is_text else "Use fewer --cases.",
        )


@contextmanager
def tensor_writer(
    path: files.PathLike, types: Mapping[str, str], form: str | None = None
) -> Iterator[Callable[[Sequence[Array]], None]]:
    """Yield a function that adds one case, with an array for each name in `types`.

    The file appears when the block ends without an error. Memory does not grow with the cases.
    """
    form = output_format(path, types, form)
    labels = [names.to_file(name) for name in types]
    with files.writing(path) as file, tempfile.SpooledTemporaryFile(2**25) as scratch:
        spool = _Spool(scratch, list(types))

        def add(case: Sequence[Array]) -> None:
            for place, (kind, values) in enumerate(zip(types.values(), case, strict=True)):
                if form == "raw":
                    file.write(dtypes.encode(values, kind))
                elif form in ("flat", "named"):
                    label = f"{labels[place]}:" if form == "named" else ""
                    file.write(f"{label}{text.line(values)}\n".encode())
                else:
                    spool.add(place, values)

        yield add
        if form == "npy":
            if spool.is_ragged(0):
                raise UsageError(
                    f"the cases differ in shape, which {path} cannot hold", "Use .npz."
                )
            spool.copy(0, file)
        elif form == "npz":
            _archive(file, spool, labels)


class _Spool:
    """Holds the cases until all are known: an .npy header needs their number."""

    def __init__(self, scratch: IO[bytes], tensors: list[str]) -> None:
        self.scratch, self.tensors = scratch, tensors
        self.cases: list[list[tuple[int, np.dtype[Any], tuple[int, ...]]]] = [[] for _ in tensors]

    def add(self, place: int, values: Array) -> None:
        if values.dtype == object:
            # Objects would be pickled, and numpy's own strings drop trailing NULs.
            if any(item.endswith(b"\0") for item in values.flat):
                message = f"a string of '{self.tensors[place]}' ends in NUL, which numpy would drop"
                raise UsageError(message, "Use .txt or .bin.")
            values = values.astype("S")
        elif values.dtype.name.startswith(("bfloat", "float8")):
            values = values.astype(np.float32)  # Exact, and .npy has no such types.
        self.cases[place].append((self.scratch.tell(), values.dtype, values.shape))
        self.scratch.write(values.tobytes())

    def is_ragged(self, place: int) -> bool:
        return len({shape for _, _, shape in self.cases[place]}) > 1

    def copy(self, place: int, target: IO[bytes], part: slice = slice(None)) -> None:
        """Write cases as one .npy array; several get a leading axis."""
        cases = self.cases[place][part]
        widest = max((dtype for _, dtype, _ in cases), key=lambda dtype: dtype.itemsize)
        whole = cases[0][2] if len(cases) == 1 else (len(cases), *cases[0][2])
        header = {"descr": widest.str, "fortran_order": False, "shape": whole}
        np.lib.format.write_array_header_1_0(target, header)
        for offset, dtype, shape in cases:
            self.scratch.seek(offset)
            data = self.scratch.read(dtype.itemsize * int(np.prod(shape)))
            target.write(
                data if dtype == widest else np.frombuffer(data, dtype).astype(widest).data
            )


def _archive(file: IO[bytes], spool: _Spool, labels: list[str]) -> None:
    import zipfile

    with zipfile.ZipFile(file, "w") as archive:
        for place, label in enumerate(labels):
            members = {label: slice(None)}
            if spool.is_ragged(place):
                cases = range(len(spool.cases[place]))
                members = {f"{label}#case{case}": slice(case, case + 1) for case in cases}
            for name, part in members.items():
                if len(name.encode()) > 60_000:
                    message = f"a name of {counted(len(name), 'character')} is too long for .npz"
                    raise UsageError(message, "Use .txt.")
                # ZipInfo's fixed date makes the same tensors give the same bytes.
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    spool.copy(place, member, part)
