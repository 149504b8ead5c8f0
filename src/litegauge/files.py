"""Opening the user's files with errors that name them, and writing them whole or not at all."""

import csv
import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from litegauge.errors import UsageError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    """Open a regular file. A pipe or a device could block for ever, and cannot be mapped."""
    try:
        mode = Path(path).stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
            raise UsageError(f"{path} is {kind}, not a file")
        with Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}", "Check the path.") from None


def check_writable(path: PathLike, *sources: object) -> None:
    """Refuse an output path before the work that fills it, and one that is also an input."""
    target = Path(path)
    try:
        if target.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder", "Give a file name.")
        if not target.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {target.parent}")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise UsageError(f"cannot write {path}: permission denied")
        for source in sources:
            if not isinstance(source, str | os.PathLike):
                continue
            if not target.exists() and os.path.realpath(source) == os.path.realpath(target):
                raise UsageError(f"{path} is named twice", "Choose another name for one of them.")
            if target.is_file() and Path(source).is_file() and target.samefile(source):
                raise UsageError(f"writing {path} would destroy an input", "Choose another name.")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only when the block ends without an error."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A rename would replace /dev/null or a named pipe instead of writing to it.
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        partial = target.with_name(f".litegauge-{os.urandom(6).hex()}.part")
        try:
            with partial.open("wb") as file:
                yield file
            if target.exists():
                partial.chmod(stat.S_IMODE(target.stat().st_mode))
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def write(path: PathLike, content: bytes | memoryview | str) -> None:
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_csv(path: PathLike, rows: Iterable[Iterable[object]]) -> None:
    """Write a table in which no text can become a spreadsheet's formula."""

    def cell(value: object) -> object:
        is_live = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_live else value

    csv.writer(text := io.StringIO()).writerows(map(cell, row) for row in rows)
    write(path, text.getvalue())


def path_text(path: PathLike) -> str:
    """A path as text that JSON can hold."""
    return os.fsencode(path).decode(errors="replace")
