"""Find the MicroProfiler's lines in the text of a serial capture.

The profiler records an event, with a tag, for each op that runs. It can print three forms:

    Log()                 CONV_2D took 1200 ticks (3 ms).
    LogCsv()              0,CONV_2D,1200
    LogTicksPerTagCsv()   CONV_2D, 2400      (a table, with the total of each tag)
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.graph import Graph
from litegauge.model.schema import OP_CODES
from litegauge.units import size

_MAX_LOG_BYTES = 64 * 2**20
_WRAPPED_TICKS = 2**31  # A 32-bit difference this large is a timer that ran backwards.

# These patterns are for text in upper case.
_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Z]|[\"\0]")  # Colours, quotes, and the zeros of UTF-16.
_NUMBER = r"(-?\d{1,12})(?!\d)"
_GROUPED_NUMBER = r"(\d{1,3}(?:[,.' \xa0\u202f]\d{3})+)(?!\d)"
_SEPARATOR = r" *[,;\t] *"


class Event(NamedTuple):
    """One run of one op."""

    tag: str  # The op's name, in upper case.
    ticks: int
    milliseconds: int | None = None  # Only Log() prints them.


class LogLines(NamedTuple):
    """What a capture holds in each of the profiler's forms."""

    log_events: list[Event]
    csv_events: list[Event]
    tag_totals: list[dict[str, int]]  # For each table, the ticks by tag.


def is_wrapped(ticks: int) -> bool:
    """Whether a duration shows that the timer wrapped or ran backwards."""
    return not 0 <= ticks < _WRAPPED_TICKS


def read_lines(path: files.PathLike, graph: Graph) -> LogLines:
    """Read the lines whose tags are ops. Other tags are the firmware's own, or the set-up's."""
    text = _read_text(path)
    tag = _tag_pattern(graph)
    _check_unedited(path, text, tag)
    return LogLines(
        log_events=list(_log_events(text, tag)),
        csv_events=list(_csv_events(text, tag)),
        tag_totals=list(_tag_totals(text, tag)),
    )


def _read_text(path: files.PathLike) -> str:
    with files.reading(path) as file:
        data = file.read(_MAX_LOG_BYTES + 1)
    if len(data) > _MAX_LOG_BYTES:
        message = f"{path} is over the limit of {size(_MAX_LOG_BYTES)}"
        raise UsageError(message, "Keep a few invokes.")
    return _NOISE.sub("", files.decode_text(data).upper())


def _tag_pattern(graph: Graph) -> str:
    """A pattern that captures the name of any builtin op, or of any custom op of this model."""
    names = {op.name.upper() for _, _, op in graph.operators()}
    names.update(OP_CODES)
    names.discard("")
    # Longest first, so that RELU6 is not read as RELU.
    alternatives = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
    return rf"(?<![\w-])({alternatives})"


def _check_unedited(path: files.PathLike, text: str, tag: str) -> None:
    """Refuse a CSV form that a spreadsheet saved so that other numbers would pass for the ticks."""
    hint = "Give the log as the board printed it."
    grouped = re.search(tag + _SEPARATOR + _GROUPED_NUMBER, text)
    if grouped:
        raise UsageError(f"the ticks '{grouped[2]}' in {path} have a thousands separator", hint)
    if re.search(rf"TICKS{_SEPARATOR}(?:TAG|EVENT)|TAG{_SEPARATOR}EVENT", text):
        raise UsageError(f"the columns of {path} are not in the order Event, Tag, Ticks", hint)


def _log_events(text: str, tag: str) -> Iterator[Event]:
    line = rf"{tag} +TOOK +{_NUMBER} +TICKS(?: *\({_NUMBER} *MS\))?"
    for name, ticks, milliseconds in re.findall(line, text):
        yield Event(name, int(ticks), int(milliseconds) if milliseconds else None)


def _csv_events(text: str, tag: str) -> Iterator[Event]:
    # The digit before is the end of the event's number, which a row of totals lacks.
    for name, ticks in re.findall(rf"(?<=\d){_SEPARATOR}{tag}{_SEPARATOR}{_NUMBER}", text):
        yield Event(name, int(ticks))


def _tag_totals(text: str, tag: str) -> Iterator[dict[str, int]]:
    for after_header in text.split("UNIQUE TAG")[1:]:
        body, _, footer = after_header.partition("TOTAL NUMBER OF TICKS")
        rows = re.findall(tag + _SEPARATOR + _NUMBER, body)
        table = {name: int(ticks) for name, ticks in rows}
        total = re.match(_SEPARATOR + _NUMBER, footer)
        # Printed twice without clearing, the rows double but the total does not.
        if total and sum(table.values()) <= int(total[1]):
            yield table
