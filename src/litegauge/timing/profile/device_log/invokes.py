"""Match a log's events against a model's ops, to find the complete invokes."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.model.entry import Entry
from litegauge.model.graph import Graph, Operator
from litegauge.results.records import Notice
from litegauge.timing.profile.device_log.text import Event, LogLines
from litegauge.units import counted

_MAX_NESTING = 16
_MAX_EXPANSIONS = 10_000  # Of subgraphs and loops, in the pattern of one invoke.
_FIRST_LETTER = 0x100  # From here on, no character means anything in a regular expression.
_NO_LETTER = "-"  # For an op that the log never names. It matches no event.


class Invokes(NamedTuple):
    """The complete invokes in a log, as a table of ticks."""

    columns: list[tuple[int, ...]]  # The indices of the op, or the ops, that each column times.
    rows: list[list[int]]  # One for each invoke.
    warnings: list[Notice]


def find_invokes(lines: LogLines, entry: Entry) -> Invokes:
    """Take the invokes from the most detailed form that has any. There may be no rows."""
    if entry.subgraph.operators:
        for events in (lines.log_events, lines.csv_events):
            invokes = _from_events(events, entry)
            if invokes.rows:
                return invokes
    return _from_totals(lines.tag_totals, entry)


def _from_events(events: Sequence[Event], entry: Entry) -> Invokes:
    # With a letter for each tag, the events are a string, and an invoke is a match in it.
    tags = {event.tag for event in events}
    letters = {tag: chr(_FIRST_LETTER + number) for number, tag in enumerate(tags)}
    pattern = _InvokePattern(entry.model.graph, letters).compile(entry.index)
    indices = range(len(entry.subgraph.operators))
    rows = []
    left_out = len(events)
    for match in pattern.finditer("".join(letters[event.tag] for event in events)):
        rows.append([events[match.start(f"op{index}")].ticks for index in indices])
        left_out -= len(match[0])
    warnings = []
    if left_out:
        message = (
            f"Left out {counted(left_out, 'event')} outside the {len(rows):,} complete invokes. "
            "That is normal if the capture was cut; if not, check that it is of this model."
        )
        warnings.append(Notice("incomplete-invoke", message))
    return Invokes([(index,) for index in indices], rows, warnings)


def _from_totals(tables: Sequence[Mapping[str, int]], entry: Entry) -> Invokes:
    indices_by_tag: dict[str, list[int]] = {}
    for index, op in enumerate(entry.subgraph.operators):
        indices_by_tag.setdefault(op.name.upper(), []).append(index)
    rows = []
    for table in tables:
        if table and table.keys() == indices_by_tag.keys():
            rows.append([table[tag] for tag in indices_by_tag])
    warning = Notice(
        "totals-only",
        "The log has only totals by op type, each table taken as one invoke. "
        "For a row per op, call Log() or LogCsv() on the profiler.",
    )
    return Invokes([tuple(indices) for indices in indices_by_tag.values()], rows, [warning])


class _InvokePattern:
    """Builds the regular expression for the events of one invoke, with a letter for each tag.

    An op that calls subgraphs is followed by their events, and its own ticks include theirs.
    """

    def __init__(self, graph: Graph, letters: Mapping[str, str]) -> None:
        self._graph = graph
        self._letters = letters
        self._expansions = itertools.count()

    def compile(self, subgraph: int) -> re.Pattern[str]:
        """Make the expression, in which the group "op3" starts at the event of op 3."""
        op_patterns = self._op_patterns(subgraph, depth=0)
        groups = [f"(?P<op{index}>{pattern})" for index, pattern in enumerate(op_patterns)]
        return re.compile("".join(groups))

    def _op_patterns(self, subgraph: int, depth: int) -> Iterator[str]:
        if depth > _MAX_NESTING or next(self._expansions) > _MAX_EXPANSIONS:
            raise UsageError("the model's control flow nests too deeply to follow in a log")
        for op in self._graph.subgraphs[subgraph].operators:
            letter = self._letters.get(op.name.upper(), _NO_LETTER)
            if op.name == "WHILE":
                yield letter + self._loop(op, depth + 1)
            else:
                yield letter + self._branches(op, depth + 1)

    def _subgraph(self, subgraph: int, depth: int) -> str:
        return "".join(self._op_patterns(subgraph, depth))

    def _loop(self, op: Operator, depth: int) -> str:
        """The condition, and then any number of times the body and the condition."""
        first_condition = self._subgraph(op.subgraphs[0], depth)
        body = self._subgraph(op.subgraphs[1], depth)
        # It is built again, because the groups of any loops inside it need new names.
        condition = self._subgraph(op.subgraphs[0], depth)
        # A lookahead and a backreference match each iteration once, without backtracking.
        # Otherwise a near miss would take for ever.
        name = f"iteration{next(self._expansions)}"
        return f"{first_condition}(?:(?=(?P<{name}>{body}{condition}))(?P={name}))*"

    def _branches(self, op: Operator, depth: int) -> str:
        """Any one of the subgraphs that the op calls, if it calls some."""
        branches = {self._subgraph(subgraph, depth) for subgraph in op.subgraphs}
        if op.name == "CALL_ONCE":
            branches.add("")  # After the first invoke, it calls nothing.
        if not branches:
            return ""
        longest_first = sorted(branches, key=len, reverse=True)
        return f"(?:{'|'.join(longest_first)})"
