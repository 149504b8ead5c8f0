"""Read what TFLite Micro's MicroProfiler printed on a board, amid other serial output."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.entry import Entry
from litegauge.model.graph import Graph
from litegauge.model.schema import OP_CODES
from litegauge.results.records import Notice
from litegauge.timing import stats
from litegauge.units import counted, listed, size

MAX_LOG_BYTES = 64 * 2**20
_MAX_NESTING = 16
_WRAPPED = 2**31  # A 32-bit difference this large is a timer that ran backwards.
_RATE_SPREAD = 0.05  # How closely the log's milliseconds must pin the tick rate down.

_NOISE = re.compile(r"\x1b\[[0-9;]*[A-Z]|[\"\0]")
_COUNT, _GAP = r"(-?\d{1,12})(?!\d)", r" *[,;\t] *"


@dataclass(frozen=True)
class DeviceTimes:
    """Median ticks of each op, or of each type's ops together if the log has only totals."""

    ticks: dict[tuple[int, ...], float]
    total: float
    invokes: int
    tick_rate: float | None
    warnings: list[Notice]


def read_device_log(path: files.PathLike, entry: Entry, tick_rate: float | None) -> DeviceTimes:
    if tick_rate is not None and not 0 < tick_rate < math.inf:
        raise UsageError(f"--tick-rate must be more than 0, not {tick_rate}")
    with files.reading(path) as file:
        data = file.read(MAX_LOG_BYTES + 1)
    if len(data) > MAX_LOG_BYTES:
        raise UsageError(
            f"{path} is over the limit of {size(MAX_LOG_BYTES)}", "Keep a few invokes."
        )
    text = _NOISE.sub("", data.decode(errors="replace").upper())
    # Other tags are the firmware's own, or the set-up's.
    known = {*OP_CODES, *(op.name.upper() for _, _, op in entry.model.graph.operators())}
    names = "|".join(map(re.escape, sorted(filter(None, known), key=len, reverse=True)))
    tag = rf"(?<![\w-])({names})"
    _check_unedited(path, text, tag)
    logged = re.findall(rf"{tag} +TOOK +{_COUNT} +TICKS(?: *\({_COUNT} *MS\))?", text)
    listed_events = re.findall(rf"(?<=\d){_GAP}{tag}{_GAP}{_COUNT}", text)
    totals = list(_tag_totals(text, tag))
    warnings: list[Notice] = []
    groups, invokes = _invokes(entry, (logged, listed_events), totals, warnings)
    if not invokes:
        tags = [line[0] for line in logged or listed_events]
        raise _no_invoke(path, entry, tags or [name for table in totals for name in table])
    sound = [row for row in invokes if all(0 <= ticks < _WRAPPED for ticks in row)]
    if not sound:
        hint = "Check that GetCurrentTimeTicks() counts up through all 32 bits."
        raise UsageError(f"the timer wrapped or ran backwards in every invoke in {path}", hint)
    if len(sound) < len(invokes):
        message = f"Left out {counted(len(invokes) - len(sound), 'invoke')} in which the timer"
        warnings.append(Notice("timer-wrapped", f"{message} wrapped or ran backwards."))
    table = np.array(sound, float)
    if not table.any():
        raise UsageError(
            f"every op in {path} took 0 ticks: the firmware has no timer",
            "TFLite Micro's default GetCurrentTimeTicks() returns 0. Implement it and "
            "ticks_per_second() (micro_time.h) for your board, with a cycle counter if it has one.",
        )
    if (total := stats.median(table.sum(axis=1))) < 20 * len(groups):
        message = f"An invoke took only {total:,.0f} ticks, so the shares are rough."
        warnings.append(Notice("coarse-timer", f"{message} Use a cycle counter."))
    ticks = dict(zip(groups, map(stats.median, table.T), strict=True))
    return DeviceTimes(ticks, total, len(sound), tick_rate or _rate(logged, warnings), warnings)


def _check_unedited(path: files.PathLike, text: str, tag: str) -> None:
    """A spreadsheet can save the CSV forms so that other numbers would pass for the ticks."""
    hint = "Give the log as the board printed it."
    if grouped := re.search(rf"{tag}{_GAP}(\d{{1,3}}(?:[,.' \xa0\u202f]\d{{3}})+)(?!\d)", text):
        raise UsageError(f"the ticks '{grouped[2]}' in {path} have a thousands separator", hint)
    if re.search(rf"TICKS{_GAP}(?:TAG|EVENT)|TAG{_GAP}EVENT", text):
        raise UsageError(f"the columns of {path} are not in the order Event, Tag, Ticks", hint)


def _invokes(
    entry: Entry,
    forms: tuple[list[tuple[str, ...]], ...],
    totals: list[dict[str, int]],
    warnings: list[Notice],
) -> tuple[list[tuple[int, ...]], list[list[int]]]:
    """The ops of each column, and a row of ticks for each complete invoke."""
    operators = entry.subgraph.operators
    for events in forms if operators else ():
        letters = {tag: chr(0x100 + n) for n, tag in enumerate({line[0] for line in events})}
        pattern = _Grammar(entry.model.graph, letters).invoke(entry.index)
        found = list(pattern.finditer("".join(letters[line[0]] for line in events)))
        if not found:
            continue
        if left := len(events) - sum(len(match[0]) for match in found):
            message = (
                f"Left out {counted(left, 'event')} outside the {len(found):,} complete invokes. "
                "That is normal if the capture was cut; if not, check that it is of this model."
            )
            warnings.append(Notice("incomplete-invoke", message))
        places = range(len(operators))
        rows = [[int(events[match.start(f"op{i}")][1]) for i in places] for match in found]
        return [(index,) for index in places], rows
    by_name: dict[str, list[int]] = {}
    for index, op in enumerate(operators):
        by_name.setdefault(op.name.upper(), []).append(index)
    tables = [table for table in totals if table.keys() == by_name.keys()]
    message = (
        "The log has only totals by op type, each table taken as one invoke. "
        "For a row per op, call Log() or LogCsv() on the profiler."
    )
    warnings.append(Notice("totals-only", message))
    return [*map(tuple, by_name.values())], [[t[name] for name in by_name] for t in tables if t]


def _tag_totals(text: str, tag: str) -> Iterator[dict[str, int]]:
    for block in text.split("UNIQUE TAG")[1:]:
        body, _, end = block.partition("TOTAL NUMBER OF TICKS")
        table = {name: int(ticks) for name, ticks in re.findall(tag + _GAP + _COUNT, body)}
        total = re.match(_GAP + _COUNT, end)
        # Printed twice without clearing, the rows double but the total does not.
        if total and sum(table.values()) <= int(total[1]):
            yield table


class _Grammar:
    """The events of one invoke as a regular expression, with a letter for each tag.

    An op that calls subgraphs is followed by their events, and its own ticks include theirs.
    """

    def __init__(self, graph: Graph, letters: dict[str, str]) -> None:
        self._graph, self._letters, self._loops = graph, letters, itertools.count()

    def invoke(self, subgraph: int) -> re.Pattern[str]:
        ops = enumerate(self._ops(subgraph, 0))
        return re.compile("".join(f"(?P<op{index}>{text})" for index, text in ops))

    def _ops(self, subgraph: int, depth: int) -> Iterator[str]:
        if depth > _MAX_NESTING or next(self._loops) > 10_000:
            raise UsageError("the model's control flow nests too deeply to follow in a log")
        for op in self._graph.subgraphs[subgraph].operators:
            letter = self._letters.get(op.name.upper(), "-")
            calls = op.subgraphs + op.subgraphs[:1] * (op.name == "WHILE")
            texts = ["".join(self._ops(each, depth + 1)) for each in calls]
            if op.name == "WHILE":
                # Each turn of the loop is matched once, or a near miss would take for ever.
                turn = f"turn{next(self._loops)}"
                yield f"{letter}{texts[0]}(?:(?=(?P<{turn}>{texts[1]}{texts[2]}))(?P={turn}))*"
            else:
                ways = sorted({*texts, *[""] * (op.name == "CALL_ONCE")}, key=len, reverse=True)
                yield f"{letter}(?:{'|'.join(ways)})" if ways else letter


def _no_invoke(path: files.PathLike, entry: Entry, tags: list[str]) -> UsageError:
    names = [op.name for op in entry.subgraph.operators]
    if not tags:
        return UsageError(
            f"{path} holds no MicroProfiler output",
            "Pass a MicroProfiler to the interpreter, and call its Log() after Invoke().",
        )
    return UsageError(
        f"{path} holds no complete invoke of {entry.model.name}: the model has "
        f"{counted(len(names), 'op')} ({listed(names, 4)}), and the log "
        f"{counted(len(tags), 'event')} ({listed(tags, 4)})",
        "Check that the log is of this model, and that the capture dropped no line.",
    )


def _rate(logged: list[tuple[str, ...]], warnings: list[Notice]) -> float | None:
    """The roundest tick rate that explains every line's truncated milliseconds."""
    lines = [(int(ticks), int(ms)) for _, ticks, ms in logged if ms and 0 <= int(ticks) < _WRAPPED]
    slack = 1 + 1e-6  # The board divides in float32.
    low = max((1000 * ticks / (ms + 1) / slack for ticks, ms in lines if ms >= 0), default=0.0)
    high = min((1000 * ticks / ms * slack for ticks, ms in lines if ms > 0), default=math.inf)
    if not 0 < low <= high <= low * (1 + _RATE_SPREAD):
        message = "The log does not give the tick rate. Set --tick-rate to turn ticks into time."
        warnings.append(Notice("no-tick-rate", message))
        return None
    steps = (10.0**power for power in range(int(math.log10(high)), -20, -1))
    rate = next(r for step in steps if low <= (r := round((low + high) / 2 / step) * step) <= high)
    message = (
        f"Times assume {rate:,.0f} ticks a second; the log's milliseconds allow {low:,.0f} to "
        f"{high:,.0f}. Set the exact figure with --tick-rate."
    )
    warnings.append(Notice("tick-rate-inferred", message))
    return rate
