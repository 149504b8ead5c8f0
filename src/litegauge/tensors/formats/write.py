"""Write tensors case by case, in the format that the file's suffix names."""

import itertools
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.tensors.formats import names, text
from litegauge.tensors.formats.read import FORMATS, MAX_FILE_BYTES, MAX_TEXT_BYTES, format_of
from litegauge.tensors.formats.spool import Spool
from litegauge.units import listed, size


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
    with files.writing(path) as file, tempfile.SpooledTemporaryFile(2**22) as scratch:
        spool = Spool(scratch, list(types))

        serialized = itertools.count()

        def add(case: Sequence[Array]) -> None:
            if form in ("npy", "npz"):
                spool.add(case)
                return
            for label, kind, values in zip(labels, types.values(), case, strict=True):
                if form == "raw" and kind == "string" and next(serialized):
                    raise UsageError(f"{path} can hold one case of strings", "Use .npz or .txt.")
                if form == "raw":
                    file.write(dtypes.encode(values, kind))
                else:
                    start = f"{label}:" if form == "named" else ""
                    file.write(f"{start}{text.line(values)}\n".encode())

        yield add
        if form == "npy":
            if spool.is_ragged(0):
                raise UsageError(
                    f"the cases differ in shape, which {path} cannot hold", "Use .npz."
                )
            spool.write_npy(0, file)
        elif form == "npz":
            spool.write_npz(labels, file)
