"""Opening the user's files with errors that name them, and writing them whole or not at all."""

import csv
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, TypeAlias

import webencodings

from litegauge.errors import UsageError

PathLike: TypeAlias = str | os.PathLike[str]

_NUMBER_WIDTH = 20  # Enough for a time in nanoseconds.
_PROTECTED: ContextVar[tuple[PathLike, ...]] = ContextVar("protected", default=())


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


def split_member(path: PathLike) -> tuple[str, str | None]:
    """Split "bundle.task:a.tflite" into a file and the name of a member, or None.

    A colon may also be part of a file's name, so the longest path that exists is the file.
    """
    text = os.fspath(path)
    drive = os.path.splitdrive(text)[0]
    end = len(text)
    while end > len(drive):
        # Path.exists() would raise an error for a name that is too long.
        if os.path.lexists(text[:end]):
            return text[:end], text[end + 1 :] or None
        end = text.rfind(":", 0, end)
    return text, None


def decode_text(data: bytes) -> str:
    """Decode a user's text file: as its byte-order mark says, and else as UTF-8."""
    text: str = webencodings.decode(data, "utf-8", errors="replace")[0]
    return text


@contextmanager
def protecting(*paths: PathLike) -> Iterator[None]:
    """Reserve paths for later writes: within the block, `check_writable` refuses them."""
    token = _PROTECTED.set((*_PROTECTED.get(), *paths))
    try:
        yield
    finally:
        _PROTECTED.reset(token)


def check_unreserved(source: PathLike) -> None:
    """Refuse a file that the command found for itself, if `protecting` reserved it for a write."""
    for path in _PROTECTED.get():
        _check_distinct(path, Path(source))


def check_writable(path: PathLike, *sources: object) -> None:
    """Refuse an output path before the work that fills it.

    `sources` are the command's other files, which it must not replace. Any that is not a path,
    such as None or an array, is ignored.
    """
    file = Path(path)
    try:
        if file.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder", "Give a file name.")
        if not file.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {file.parent}")
        if not os.access(file if file.exists() else file.parent, os.W_OK):
            raise UsageError(f"cannot write {path}: permission denied")
        for source in sources:
            if isinstance(source, str | os.PathLike):
                _check_distinct(path, Path(source))
                _check_distinct(path, Path(split_member(source)[0]))
        if any(_is_same_file(file, Path(other)) for other in _PROTECTED.get()):
            raise _named_twice(path)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _check_distinct(path: PathLike, source: Path) -> None:
    if not _is_same_file(Path(path), source):
        return
    if source.exists():
        raise UsageError(f"writing {path} would destroy an input", "Choose another name.")
    raise _named_twice(path)


def _is_same_file(first: Path, second: Path) -> bool:
    """Whether two paths lead to one file, or will. A device such as /dev/null can be shared."""
    if not first.exists():
        return os.path.realpath(first) == os.path.realpath(second)
    return first.is_file() and second.is_file() and first.samefile(second)


def _named_twice(path: PathLike) -> UsageError:
    return UsageError(f"{path} is named twice", "Choose another name for one of them.")


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only when the block ends without an error."""
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A rename would replace /dev/null or a named pipe instead of writing to it.
            with Path(path).open("wb") as file:
                yield file
            return
        final = Path(os.path.realpath(path))
        partial = final.with_name(f".litegauge-{os.urandom(6).hex()}.part")
        try:
            with partial.open("wb") as file:
                yield file
            if final.exists():
                partial.chmod(stat.S_IMODE(final.stat().st_mode))
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def write(path: PathLike, content: bytes | memoryview | str) -> None:
    """Write a file whole or not at all. Text is written as UTF-8."""
    with writing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def write_csv(path: PathLike, rows: Iterable[Iterable[object]]) -> None:
    """Write a table in which no text can become a spreadsheet's formula."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert_cell, row) for row in rows)
    write(path, text.getvalue())


def _inert_cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def make_folder(path: PathLike) -> None:
    """Make a folder and its parents, unless it exists."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {path}: {error.strerror}") from None


def walk(folder: str, above: set[str]) -> Iterator[tuple[str, bool]]:
    """Yield each file below a folder, and whether it is hidden. A hidden folder counts as one.

    The folders whose real paths are in `above` are not entered.
    """
    real = os.path.realpath(folder)
    if real in above:
        return  # A link leads back up.
    try:
        with os.scandir(folder) as listing:
            # A link to itself makes entry.is_dir() raise.
            is_folder = {entry.name: os.path.isdir(entry) for entry in listing}  # noqa: PTH112
    except OSError as error:
        raise UsageError(f"cannot read the folder {folder}: {error.strerror}") from None
    for name in sorted(is_folder, key=natural_order):
        path = os.path.join(folder, name)  # noqa: PTH118 - it keeps the folder as it was typed.
        is_hidden = name.startswith(".") or name in ("__MACOSX", "__pycache__")
        if is_hidden or not is_folder[name]:
            yield path, is_hidden
        else:
            yield from walk(path, above | {real})


def natural_order(name: str) -> tuple[str, str]:
    """A key that puts 2.png before 10.png, whatever the locale and the letter case."""
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(_NUMBER_WIDTH), name.casefold())
    return padded, name


def path_text(path: PathLike) -> str:
    """Give a path as text that JSON can hold, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
