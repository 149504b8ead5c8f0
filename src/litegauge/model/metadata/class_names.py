"""The names of an output's classes: from --classes, or else from the model's metadata."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from litegauge import files
from litegauge.errors import UsageError, reworded
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import squeezed
from litegauge.model.metadata.reader import (
    MAX_LABEL_FILE_BYTES,
    port_metadata,
    read_labels,
    text_lines,
)
from litegauge.units import counted, size

Classes: TypeAlias = files.PathLike | Iterable[str]

_NUMBERED = re.compile(r"(\d{1,9})(?:\s*[:,;]|\.?\s)\s*(\S.*)")
_WITH_WORDNET_ID = re.compile(r"(n\d{8})[\s:,;]+(\S.*)")
# In "1 finger", "2 fingers", "3 fingers", the numbers are what tells the names apart.
_MIN_DISTINCT_SHARE = 0.8


@dataclass(frozen=True)
class ClassNames:
    """A name for each class.

    Attributes:
        names: In the order of the output's values. A class with no name is called by its index.
        source: Where they are from, as a message says it: "labels.txt in the model's metadata".
        ids: The index of each class by its WordNet id, such as "n01440764", where lines have one.
    """

    names: tuple[str, ...]
    source: str
    ids: Mapping[str, int]


def class_count(shape: Sequence[int]) -> int:
    """The number of classes in scores of this shape: its last dimension that is not 1."""
    return (squeezed(shape) or (1,))[-1]


def class_names(entry: Entry, port: Port, classes: Classes | None, count: int) -> ClassNames | None:
    """Name the `count` classes of an output, or return None if nothing names them.

    Args:
        entry: The subgraph that runs.
        port: The output.
        classes: What --classes gave: a file with one name a line, a list, or None.
        count: How many classes the output has.

    Raises:
        UsageError: The names cannot be read, or there are more or fewer than `count`.
    """
    if classes is None:
        return _from_metadata(entry, port, count)
    if isinstance(classes, str | os.PathLike):
        lines = _arranged(_read_lines(classes), count)
        return _checked(lines, files.path_text(classes), port, count)
    if not isinstance(classes, Iterable) or isinstance(classes, bytes | Mapping | set):
        raise UsageError(f"classes takes a path or a list of names, not {type(classes).__name__}")
    return _checked([str(name) for name in classes], "the list of classes", port, count)


def _from_metadata(entry: Entry, port: Port, count: int) -> ClassNames | None:
    try:
        file = port_metadata(entry, port).axis_label_file
        if file is None:
            return None
        lines = read_labels(entry.model, file)
        if len(lines) != count:
            lines = _without_blank_end(lines)
        return _checked(_by_number(lines, count) or lines, f"{file} in the metadata", port, count)
    except UsageError as error:
        raise reworded(error, hint="Give the names with --classes FILE.") from None


def _read_lines(path: files.PathLike) -> list[str]:
    with files.reading(path) as file:
        data = file.read(MAX_LABEL_FILE_BYTES + 1)
    if len(data) > MAX_LABEL_FILE_BYTES:
        raise UsageError(f"{path} is above {size(MAX_LABEL_FILE_BYTES)}, the limit for class names")
    return _without_blank_end(text_lines(data))


def _without_blank_end(lines: list[str]) -> list[str]:
    filled = [index for index, line in enumerate(lines) if line]
    return lines[: filled[-1] + 1] if filled else []


def _arranged(lines: list[str], count: int) -> list[str]:
    """Make a file's lines into one name for each class, in whichever way gives `count` of them."""
    filled = [line for line in lines if line]
    numbered = _by_number(filled, count)
    if not numbered and len(filled) == count + 1 and not _NUMBERED.fullmatch(filled[0]):
        numbered = _by_number(filled[1:], count)  # The first line is a title.
    if numbered:
        return numbered
    return lines if len(lines) == count else filled


def _by_number(lines: list[str], count: int) -> list[str] | None:
    """Order the names of lines such as "0 background", or return None if they are not such."""
    matches = [_NUMBERED.fullmatch(line) for line in lines]
    names = {int(match[1]): match[2] for match in matches if match}
    if not names or len(names) < len(lines):
        return None
    if len(set(names.values())) < _MIN_DISTINCT_SHARE * len(names):
        return None
    if max(names) == count - 1:
        return [names.get(index, "") for index in range(count)]
    if min(names) == 1 and max(names) == len(names) == count:
        return [names[number] for number in sorted(names)]
    return None


def _checked(lines: list[str], source: str, port: Port, count: int) -> ClassNames:
    if len(lines) != count:
        raise UsageError(
            f"{source} has {counted(len(lines), 'name')}, "
            f"but {port} has {counted(count, 'class', 'classes')}",
            _count_hint(lines, count),
        )
    names = []
    ids = {}
    for index, line in enumerate(lines):
        match = _WITH_WORDNET_ID.fullmatch(line)
        if match:
            ids[match[1]] = index
        names.append(match[2] if match else line or str(index))
    return ClassNames(tuple(names), source, ids)


def _count_hint(lines: list[str], count: int) -> str:
    if len(lines) == count + 1:
        return f"If the first, '{lines[0][:40]}', is not a class of this model, remove it."
    if len(lines) == count - 1 and len(lines) > 1:
        return "If the model's first class is the background, add a name for it at the top."
    return "Give one name a line, in the order of the output's values."
