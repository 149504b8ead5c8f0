"""Find a dump's `name:v,v,v` lines in a serial capture, among whatever else the board printed.

A line is data if it has the name of a tensor. Of the others, one that is plainly a damaged data
line is an error, one that may be is reported as doubtful, and the rest are skipped.
"""

import re
from itertools import islice
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.tensors.formats import names
from litegauge.tensors.formats.tensor_names import TensorNames
from litegauge.tensors.formats.text import text_lines
from litegauge.tensors.formats.text.text_lines import Row

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")  # Colours, and moves of the cursor.
_TIMESTAMP = re.compile(
    r"""\s*(
        \[? (\d[\d/.-]{5,9}[ T])? \d\d?:\d\d:\d\d ([.,:]\d+)* Z? \]?  # [2025-01-31 10:15:30.120]
        | \[\ *\d+\.\d+\]                                             # [  12.345]
    ) \s* (-?>)?""",
    re.VERBOSE,
)
# The end of a logger's prefix, such as "I (312) main: ", or of the junk that a reset leaves.
# After a plain word, as in "expected y", a name may well mean something else.
_PREFIX_END = re.compile(r"[\])>\0\ufffd]\s*|(?:\d ?ms|[\d:|-])\s+")
_NUMBER = r"[-+]?(?:\d[\d.]*(?:e[-+]?\d+)?|nan|inf)"
_ENDS_IN_LIST = re.compile(rf"{_NUMBER}[,;] ?{_NUMBER}[,;\]\s]*$")
_NAME_AND_NUMBER = re.compile(rf"([^:]*):{_NUMBER}")
# These bound the work on one line.
_SAMPLE_CHARACTERS = 200
_MAX_COLONS_IN_NAME = 16


class Capture(NamedTuple):
    """The rows of each name as the file spells it, and skipped lines that may have been data."""

    rows: dict[str | None, list[Row]]
    doubtful_lines: list[int]


class _Lines(NamedTuple):
    """A capture's lines by their kind, without timestamps."""

    data: dict[str | None, list[Row]]  # By name.
    remarks: dict[int, str]  # By line, a tensor's name that words follow, as in "y: ready".
    others: list[Row]


def read_capture(content: str, source: str, tensors: TensorNames) -> Capture:
    """Sort the lines of a file's text. Flat values, as in any tensor file, have the name None.

    Raises:
        UsageError: A line has values but no name, or the name of no tensor.
    """
    plain = _TERMINAL_CODE.sub("", content)
    data, remarks, others = _sort_lines(plain, tensors)
    unnamed = [row for row in others if _is_numbers(row.text)]
    has_named_numbers = any(_is_numbers(row.text) for rows in data.values() for row in rows)
    if unnamed and not has_named_numbers:
        return Capture(text_lines.rows_by_name(plain, source), [])
    if unnamed:
        raise UsageError(
            f"line {unnamed[0].line} of {source} has values but no name",
            "A line was cut or wrapped. Capture the dump again, from before the board starts.",
        )
    for row in others:
        _check_not_misnamed(row, source, tensors)
    if not data:
        return Capture(text_lines.rows_by_name(plain, source), [])
    doubtful = [row.line for row in others if _may_be_data(row.text, tensors)]
    doubtful += [line for line, name in remarks.items() if name in data]
    return Capture(data, sorted(doubtful))


def _sort_lines(content: str, tensors: TensorNames) -> _Lines:
    lines = _Lines({}, {}, [])
    for row in text_lines.rows_of(content):
        line = _without_timestamp(row.text)
        if text_lines.is_blank(line):
            continue
        found = _name_and_values(line, tensors)
        if found is None:
            lines.others.append(Row(row.line, line))
            continue
        name, values = found
        if text_lines.is_remark(values):
            lines.remarks[row.line] = name
        else:
            lines.data.setdefault(name, []).append(Row(row.line, values))
    return lines


def _without_timestamp(line: str) -> str:
    timestamp = _TIMESTAMP.match(line)
    return line[timestamp.end() if timestamp else 0 :].strip()


def _name_and_values(line: str, tensors: TensorNames) -> tuple[str, str] | None:
    """The first name of a tensor on a line, and all that follows its colon."""
    name, values = text_lines.split_name(line)
    if names.from_file(name) in tensors:
        return name, values
    # If a line was cut and another follows on it, its values hold a colon and are refused later.
    prefix_ends = [found.end() for found in _PREFIX_END.finditer(line[:_SAMPLE_CHARACTERS])]
    for start in (0, *prefix_ends):
        rest = line[start:]
        colons = [found.start() for found in islice(re.finditer(":", rest), _MAX_COLONS_IN_NAME)]
        for colon in reversed(colons):
            name = rest[:colon]
            # Within a line, a number before a colon is seldom an output's position.
            is_inner_number = start > 0 and name.isdigit()
            if not is_inner_number and names.from_file(name) in tensors:
                return name, rest[colon + 1 :]
    return None


def _words(values: str) -> list[str]:
    return text_lines.words_of(text_lines.without_punctuation(values))


def _is_numbers(values: str) -> bool:
    """Whether text begins as a tensor's values do."""
    words = _words(values[:_SAMPLE_CHARACTERS])
    if len(values) > _SAMPLE_CHARACTERS:
        words = words[:-1]  # The sample may have cut it.
    return bool(words) and all(text_lines.parse_number(word) is not None for word in words)


def _check_not_misnamed(row: Row, source: str, tensors: TensorNames) -> None:
    """Refuse a list that is as long as some tensor. A single number may be any reading."""
    name, values = text_lines.split_name(row.text)
    if not _is_numbers(values):
        return
    count = len(_words(values))
    if count > 1 and count in tensors.value_counts:
        raise tensors.unknown(name[:_SAMPLE_CHARACTERS], f"line {row.line} of {source}")


def _may_be_data(line: str, tensors: TensorNames) -> bool:
    """Whether a line without a tensor's name could be what is left of a data line."""
    if _ENDS_IN_LIST.search(line[-_SAMPLE_CHARACTERS:]) or line in tensors:
        return True
    if 1 not in tensors.value_counts or len(line) > _SAMPLE_CHARACTERS:
        return False
    # A tensor of one value: its name is damaged, or follows other text, or has lost its colon.
    found = _NAME_AND_NUMBER.fullmatch(line)
    if found:
        name = found[1]
        return " " not in name or any(name[start:] in tensors for start in range(len(name)))
    ends = range(1, len(line))
    return any(line[:end] in tensors and _is_numbers(line[end:].lstrip("\ufffd")) for end in ends)
