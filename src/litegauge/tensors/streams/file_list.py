"""The files that some paths stand for: folders are searched, and stray files left out."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from litegauge.errors import UsageError
from litegauge.files import PathLike, natural_order, path_text, walk
from litegauge.results.records import Notice
from litegauge.tensors.formats.suffixes import ARRAYS, AUDIO, IMAGES, TEXT, kind_of
from litegauge.units import counted, listed

_BINARY_KINDS = (IMAGES, AUDIO, ARRAYS)
_MAX_NAMED = 3


class FileList(Struct, frozen=True):
    """The files that hold cases, in order.

    Attributes:
        label: The paths as the user gave them, for messages.
        kind: What `kind_of` says of the first file. Images and WAV files mix with no other kind.
        paths: At least one file.
        skipped: The stray files among them.
    """

    label: str
    kind: str
    paths: list[str]
    skipped: list[str]

    def warnings(self) -> list[Notice]:
        """A warning that counts the stray files, if there are any."""
        if not self.skipped:
            return []
        names = listed(map(path_text, self.skipped), _MAX_NAMED)
        message = f"Skipped {counted(len(self.skipped), 'stray file')}: {names}."
        return [Notice("skipped-files", message)]


def list_files(given: Sequence[PathLike], *, any_kind: bool = False) -> FileList:
    """Find the files of some paths, folders and patterns.

    Args:
        given: They keep their order. Within a folder or a pattern the order is natural.
        any_kind: The user's own function reads the files, so their suffixes need not be known.
    """
    label = listed(map(path_text, given), _MAX_NAMED)
    paths: list[str] = []
    skipped: list[str] = []
    for path in expanded(given):
        if not Path(path).is_dir():
            paths.append(path)
            continue
        held, strays = _in_folder(path, any_kind)
        paths += held
        skipped += strays
    if not any_kind and any(kind_of(path) in (IMAGES, AUDIO) for path in paths):
        # A shell's `photos/*` names the notes beside the pictures too.
        skipped += [path for path in paths if _is_beside_media(path)]
        paths = [path for path in paths if not _is_beside_media(path)]
        _refuse_mixed(paths)
    if not paths:
        raise UsageError(
            f"{label} holds no images, WAV files or tensor files"
            + (f", only {listed(map(path_text, skipped), _MAX_NAMED)}" if skipped else ""),
            "For another kind of file, use --preprocess FILE.py:FUNCTION.",
        )
    return FileList(label, kind_of(paths[0]), paths, skipped)


def expanded(given: Sequence[PathLike]) -> Iterator[str]:
    """The paths, with the patterns that no shell has expanded, such as that of NAME=*.png."""
    for each in given:
        path = os.fspath(each)
        is_pattern = re.search(r"[*?]", path) and not os.path.lexists(path)
        matches = glob.glob(path, recursive=True) if is_pattern else []  # noqa: PTH207
        yield from sorted(matches, key=natural_order) or [path]


def _in_folder(folder: str, any_kind: bool) -> tuple[list[str], list[str]]:
    """A folder's files of its commonest kind, and its other files."""
    visible: list[str] = []
    hidden: list[str] = []
    for path, is_hidden in walk(folder, set()):
        (hidden if is_hidden else visible).append(path)
    counts = Counter(map(kind_of, visible))
    if any_kind:
        kinds = sorted(counts, key=lambda kind: kind in (TEXT, ".md"))
    else:
        # Text beside other data is labels or notes, however much of it there is.
        kinds = [kind for kind in _BINARY_KINDS if kind in counts] or [TEXT]
    chosen = max(kinds, key=counts.__getitem__, default=None)
    held = [path for path in visible if kind_of(path) == chosen]
    strays = [path for path in visible if kind_of(path) != chosen]
    return held, [*strays, *hidden]


def _is_beside_media(path: str) -> bool:
    # A file that is missing is a mistake to report, and no stray.
    return kind_of(path) not in _BINARY_KINDS and os.path.lexists(path)


def _refuse_mixed(paths: Sequence[str]) -> None:
    for path in paths:
        if kind_of(path) != kind_of(paths[0]) and os.path.lexists(path):
            message = f"{paths[0]} and {path} are different kinds of file"
            raise UsageError(message, "Give images, WAV files or tensor files, one kind at a time.")
