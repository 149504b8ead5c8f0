"""Tell a file as `firmware` wrote it from one that the user has edited, by a checksum in it."""

import hashlib
import re
from pathlib import Path
from typing import Literal

from litegauge import files

_STAMP = re.compile(r"Written by litegauge firmware, checksum (\w+)\.")


def stamped(name: str, text: str) -> str:
    """The text of the file `name`, after a line with its checksum."""
    stamp = f"Written by litegauge firmware, checksum {_checksum(text)}."
    comment = f"# {stamp}" if name.endswith("Makefile") else f"/* {stamp} */"
    return f"{comment}\n{text}"


def is_stamped(path: Path) -> bool:
    """Whether `firmware` once wrote this file."""
    return _read(path)[0] is not None


def action_for(path: Path, text: str) -> Literal["write", "keep", "refuse"]:
    """Decide what to do with `path`, which is to hold `text`.

    An edited file is kept if it started from this same text. If it did not, either the edits or
    the new text would be lost.
    """
    if not path.exists():
        return "write"
    written, present = _read(path)
    if written == present:
        return "write"
    return "keep" if written == _checksum(text) else "refuse"


def _read(path: Path) -> tuple[str | None, str]:
    """The checksum that a file's stamp gives, if it has one, and that of the rest of the file."""
    with files.reading(path) as file:
        lines = files.decode_text(file.read()).splitlines()
    for number, line in enumerate(lines):
        if stamp := _STAMP.search(line):
            return stamp[1], _checksum("\n".join(lines[:number] + lines[number + 1 :]))
    return None, _checksum("\n".join(lines))


def _checksum(text: str) -> str:
    # By lines, since git or an editor that changes their endings makes no edit.
    lines = "\n".join(text.splitlines())
    return hashlib.sha256(lines.encode()).hexdigest()[:12]
