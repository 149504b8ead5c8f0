"""Find the MicroProfiler's lines in the text of a serial capture.

The profiler records an event, with a tag, for each op that runs. It can print three forms:

    Log()                 CONV_2D took 1200 ticks (3 ms).     (in some ports: took 3000 us)
    LogCsv()              0,CONV_2D,1200
    LogTicksPerTagCsv()   CONV_2D, 2400      (a table, with the total of each tag)
"""

import re
from collections.abc import Collection, Iterator, Sequence

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.graph import Graph
from litegauge.model.schema import OP_CODES
from litegauge.timing.profile.device_log.capture import Capture, CsvRun, Duration, Event, TagTable
from litegauge.units import size

_MAX_LOG_BYTES = 64 * 2**20
_LONGEST_LINE = 200  # Of the profiler's, in characters.

# These patterns are for text in upper case.
_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Z]|[\"\0]")  # Colours, quotes, and the zeros of UTF-16.
_LINE_END = re.compile(r"\r{1,2}\n|\r")
_NUMBER = r"(-?\d{1,12})(?!\d)"
_GROUPED_NUMBER = r"(\d{1,3}(?:[,.' \xa0\u202f]\d{3})+)(?!\d)"
_SEPARATOR = r" *[,;\t] *"
_MICROSECONDS = r"[U\u039c]S(?:EC)?\b"  # In upper case, the micro sign is a Greek Mu.
_EVENT_NUMBER = rf"(?<!\d)(\d{{1,12}})(?:\.0+)?{_SEPARATOR}"
_ROUNDED_NUMBER = r"(\d(?:[.,]\d{1,15})?E\+?\d{1,2})\b"
_DURATION = r"TOOK +(?P<ticks>\d{1,12}) +TICKS *\((?P<ms>\d{1,12}) *MS\)"
# What follows the tag in a line of Log(), with 0 for any number.
_LOG_ENDINGS = (" TOOK 0 TICKS (0 MS).", " TOOK 0 US.", " TOOK 0 US")
_LOG_STARTS = (" TOOK 0 TICK", " TOOK 0 U")  # The longest that are not yet an event.


def read_capture(path: files.PathLike, graph: Graph) -> Capture:
    """Read the lines whose tags are ops. Other tags are the firmware's own, or the set-up's."""
    text = _read_text(path)
    lines = text.split("\n")
    model_tags = {op.name.upper() for _, _, op in graph.operators()}
    tag = _tag_pattern(model_tags.union(OP_CODES) - {""})
    _check_unedited(path, text, tag)
    # What follows the last line end may stop inside a number, and nothing in a CSV row shows it.
    *ended_lines, rest = lines
    return Capture(
        log_events=list(_log_events(lines, tag, unit="TICKS")),
        microsecond_events=list(_log_events(lines, tag, unit=_MICROSECONDS)),
        is_log_cut=_is_end_of_line(lines[0], model_tags) or _is_start_of_line(rest, model_tags),
        csv_runs=_csv_runs(ended_lines, tag),
        has_open_row=bool(re.search(rf"\d{_SEPARATOR}{tag}{_SEPARATOR}\d", rest)),
        tag_tables=list(_tag_tables(text, tag)),
        op_durations=_durations(text, rf"{tag} +{_DURATION}"),
        all_durations=_durations(text, _DURATION),
    )


def _read_text(path: files.PathLike) -> str:
    with files.reading(path) as file:
        data = file.read(_MAX_LOG_BYTES + 1)
    if len(data) > _MAX_LOG_BYTES:
        message = f"{path} is over the limit of {size(_MAX_LOG_BYTES)}"
        raise UsageError(message, "Keep a few invokes.")
    text = _NOISE.sub("", files.decode_text(data).upper())
    return _LINE_END.sub("\n", text)


def _tag_pattern(op_tags: Collection[str]) -> str:
    """A pattern that captures any of these tags."""
    # Longest first, so that RELU6 is not read as RELU.
    alternatives = "|".join(re.escape(name) for name in sorted(op_tags, key=len, reverse=True))
    return rf"(?<![\w-])({alternatives})"


def _check_unedited(path: files.PathLike, text: str, tag: str) -> None:
    """Refuse a CSV form that a spreadsheet saved so that other numbers would pass for the ticks."""
    hint = "Give the log as the board printed it."
    grouped = re.search(tag + _SEPARATOR + _GROUPED_NUMBER, text)
    if grouped:
        raise UsageError(f"the ticks '{grouped[2]}' in {path} have a thousands separator", hint)
    rounded = re.search(tag + _SEPARATOR + _ROUNDED_NUMBER, text)
    if rounded:
        raise UsageError(f"the ticks '{rounded[2]}' in {path} have an exponent", hint)
    if re.search(rf"TICKS{_SEPARATOR}(?:TAG|EVENT)|TAG{_SEPARATOR}EVENT", text):
        raise UsageError(f"the columns of {path} are not in the order Event, Tag, Ticks", hint)


def _log_events(lines: Sequence[str], tag: str, unit: str) -> Iterator[Event]:
    pattern = re.compile(rf"{tag} +TOOK +{_NUMBER} *{unit}")
    for line_number, line in enumerate(lines, 1):
        for name, ticks in pattern.findall(line):
            yield Event(name, int(ticks), line_number)


def _is_end_of_line(line: str, tags: Collection[str]) -> bool:
    """Whether this is a line of Log() that lacks its start."""
    piece = _without_numbers(line.strip())
    whole_lines = {_without_numbers(tag + ending) for tag in tags for ending in _LOG_ENDINGS}
    if not piece or piece in whole_lines:
        return False
    return any(whole.endswith(piece) for whole in whole_lines)


def _is_start_of_line(line: str, tags: Collection[str]) -> bool:
    """Whether this is a line of Log(), after any timestamp, that stops short of its unit."""
    text = _without_numbers(line[-_LONGEST_LINE:])
    pieces = [text[word.start() :] for word in re.finditer(r"\b[A-Z]", text)]
    longest_starts = [_without_numbers(tag + start) for tag in tags for start in _LOG_STARTS]
    return any(start.startswith(piece) for start in longest_starts for piece in pieces)


def _without_numbers(text: str) -> str:
    return re.sub(r"\d+", "0", text)


def _csv_runs(lines: Sequence[str], tag: str) -> list[CsvRun]:
    # Ticks that run on into a word, or into another row, are two lines with bytes lost in between.
    ticks = rf"{_NUMBER}(?!\w|{_SEPARATOR}{tag}{_SEPARATOR}\d)"
    op_row = re.compile(rf"{_EVENT_NUMBER}{tag}{_SEPARATOR}{ticks}")
    other_row = re.compile(rf"{_EVENT_NUMBER}(?!{tag})[A-Z_][^,;\t]{{0,100}}{_SEPARATOR}-?\d")
    runs: list[CsvRun] = []
    next_number = None
    for line_number, line in enumerate(lines, 1):
        row = op_row.search(line)
        other = None if row else other_row.search(line)
        if row:
            number = int(row[1])
            if number != next_number:
                runs.append(CsvRun(number, []))
            runs[-1].events.append(Event(row[2], int(row[3]), line_number))
            next_number = number + 1
        elif other and int(other[1]) == 0:
            runs.append(CsvRun(0, []))
            next_number = 1
        elif other and int(other[1]) == next_number:  # An event of the firmware's own.
            next_number = int(other[1]) + 1
    return runs


def _tag_tables(text: str, tag: str) -> Iterator[TagTable]:
    for after_header in text.split("UNIQUE TAG")[1:]:
        body, _, footer = after_header.partition("TOTAL NUMBER OF TICKS")
        total = re.match(_SEPARATOR + _NUMBER, footer)
        if not total:
            continue
        op_rows = re.findall(tag + _SEPARATOR + _NUMBER, body)
        all_ticks = re.findall(rf"[^\s,;]{_SEPARATOR}{_NUMBER}[ ,;\t]*$", body, re.MULTILINE)
        yield TagTable(
            op_ticks={name: int(ticks) for name, ticks in op_rows},
            sum_of_rows=sum(int(ticks) for ticks in all_ticks),
            total=int(total[1]),
        )


def _durations(text: str, pattern: str) -> list[Duration]:
    return [Duration(int(each["ticks"]), int(each["ms"])) for each in re.finditer(pattern, text)]
