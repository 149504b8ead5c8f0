"""Find the file that a table of labels means."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from litegauge.accuracy.evaluate.labels.table import composed


class FileFinder:
    """Finds files by the end of their paths, with or without the suffix."""

    def __init__(self, files: Sequence[str]) -> None:
        self._paths = {file: absolute_parts(file) for file in files}
        # By a key's number of parts. Nearly every table has just one such number.
        self._by_ending: dict[int, dict[str, list[tuple[str, str]]]] = {}

    def find(self, key: str) -> list[str]:
        """The files that a key may mean. Other capitals count only if none matches exactly."""
        parts = _parts(key)
        wanted = "/".join(parts)
        if len(parts) not in self._by_ending:
            self._by_ending[len(parts)] = self._endings(len(parts))
        candidates = self._by_ending[len(parts)][wanted.casefold()]
        exact = [file for ending, file in candidates if ending == wanted]
        return exact or [file for _, file in candidates]

    def _endings(self, length: int) -> dict[str, list[tuple[str, str]]]:
        """Each file with its last `length` parts, by those parts in small letters."""
        endings = defaultdict(list)
        for file, parts in self._paths.items():
            *folders, name = parts[-length:]
            for spelling in {name, PurePath(name).stem}:
                ending = "/".join([*folders, spelling])
                endings[ending.casefold()].append((ending, file))
        return endings


def absolute_parts(file: str) -> list[str]:
    """The folders and the name of a file. A link is not followed, since its own place counts."""
    return _parts(os.path.abspath(file))  # noqa: PTH100


def _parts(path: str) -> list[str]:
    """Split a path as either kind of system writes it."""
    *folders, name = composed(path).replace("\\", "/").split("/")
    return [*(folder for folder in folders if folder not in (".", "..")), name]
