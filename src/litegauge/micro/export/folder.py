"""Write a folder of source files whole or not at all, and never over a command's inputs."""

import os
from contextlib import ExitStack
from pathlib import Path

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.file import Model
from litegauge.units import size

MAX_EXPORT_BYTES = 64 * 2**20  # As source, a model is six times as large.


def check_size(model: Model) -> None:
    """Refuse a model that is too large to write as an array."""
    if model.size_bytes > MAX_EXPORT_BYTES:
        limit = size(MAX_EXPORT_BYTES)
        raise UsageError(f"{model.name} is {size(model.size_bytes)}; the limit is {limit}")


def check_destinations(folder: Path, names: list[str], kept_files: list[files.PathLike]) -> None:
    """Refuse files that would replace a kept one or, through links, one another."""
    paths = [folder / name for name in names]
    for number, path in enumerate(paths):
        if not path.parent.is_dir() and path.parent.exists():
            message = f"cannot write into {path.parent}: it is not a folder"
            raise UsageError(message, "Give a folder.")
        missing_folders = [each for each in path.parents if not os.path.lexists(each)]
        # On Windows, new/.. is a folder even if new is not.
        if missing_folders and not path.parent.is_dir():
            files.check_writable(missing_folders[-1], *kept_files)
        else:
            files.check_writable(path, *kept_files, *paths[:number])


def make_folders(folder: Path, names: list[str], kept_files: list[files.PathLike]) -> None:
    """Make the folders that these files go into."""
    try:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    # Again, since a path like new/../old names its files only once the folders exist.
    check_destinations(folder, names, kept_files)


def write_files(folder: Path, texts: dict[str, str], stale: list[str]) -> list[str]:
    """Write the texts and delete the stale files. No file is replaced until all are written."""
    try:
        with ExitStack() as stack:
            for name, text in texts.items():
                file = stack.enter_context(files.writing(folder / name))
                file.write(text.encode("ascii"))
                file.flush()
        for name in stale:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from None
    return [files.path_text(folder / name) for name in texts]


def _cannot_write(folder: Path, error: OSError) -> UsageError:
    return UsageError(f"cannot write into {folder}: {error.strerror}")
