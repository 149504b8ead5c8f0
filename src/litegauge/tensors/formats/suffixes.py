"""The formats of tensor files, the suffixes that name them, and how large each may be."""

import os
from pathlib import Path

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.units import size

# "flat" is text with one tensor's values, "named" is upstream's `name:v,v,v` lines, and "raw" is
# one tensor's bytes as a model stores them.
FORMATS = {
    ".npz": "npz",
    ".npy": "npy",
    ".csv": "flat",
    ".tsv": "flat",
    ".txt": "named",
    ".log": "named",
    ".bin": "raw",
    ".raw": "raw",
}
TEXT_FORMATS = ("flat", "named")
# The kinds of file that hold cases, as messages call them.
IMAGES = "images"
AUDIO = "WAV files"
ARRAYS = "binary tensor files"
TEXT = "text files"
_IMAGE_SUFFIXES = [
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".ppm",
    ".pgm",
    ".pbm",
]
_KINDS = {
    **dict.fromkeys(_IMAGE_SUFFIXES, IMAGES),
    ".wav": AUDIO,
    **{suffix: TEXT if form in TEXT_FORMATS else ARRAYS for suffix, form in FORMATS.items()},
}
MAX_FILE_BYTES = 2 * 2**30
MAX_TEXT_BYTES = 256 * 2**20


def format_of(path: PathLike) -> str | None:
    """The format that a path's suffix names, if it names one."""
    return FORMATS.get(Path(path).suffix.lower())


def kind_of(path: PathLike) -> str:
    """The kind of file that a path's suffix names. An unknown suffix is a kind of its own."""
    suffix = os.path.splitext(path)[1].lower()  # noqa: PTH122 - pathlib is slow for many files.
    return _KINDS.get(suffix, suffix)


def size_limit(form: str | None) -> int:
    """The most bytes that litegauge reads from a file of this format."""
    return MAX_TEXT_BYTES if form in TEXT_FORMATS else MAX_FILE_BYTES


def check_size(source: str, length: int, form: str | None) -> None:
    """Refuse to read `length` bytes if that is over the format's limit."""
    limit = size_limit(form)
    if length > limit:
        message = f"{source} holds {size(length)}; the limit for its format is {size(limit)}"
        raise UsageError(message, "Split its cases over several files.")
