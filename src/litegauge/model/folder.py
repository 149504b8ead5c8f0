"""The models below a folder."""

import os
from pathlib import Path

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.schema import IDENTIFIER_SPAN, has_identifier

_SUFFIXES = (".tflite", ".lite", ".tfl")


def models_in(folder: str, left_out: str | None = None) -> dict[str, str]:
    """Map the name of each model below a folder to its path. Hidden files are skipped.

    The order is natural, and the same on every system. The folder `left_out` is not searched.
    """
    above = set()
    if left_out and not Path(left_out).samefile(folder):
        above.add(os.path.realpath(left_out))
    found = {
        name_within(path, folder): path
        for path, is_hidden in files.walk(folder, above)
        if not is_hidden and _is_model(path)
    }
    for path in found.values():
        files.check_unreserved(path)
    return found


def name_within(path: str, folder: str) -> str:
    """A file's path from a folder, spelled alike on every system."""
    return files.path_text(Path(os.path.relpath(path, folder)).as_posix())


def _is_model(path: str) -> bool:
    """A file with a model's suffix counts whatever it holds, so that a broken one is reported."""
    if Path(path).suffix.lower() in _SUFFIXES:
        return True
    try:
        with files.reading(path) as file:
            return has_identifier(file.read(IDENTIFIER_SPAN.stop))
    except UsageError:
        return False
