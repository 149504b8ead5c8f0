"""Find the stretches of events whose tags are those of one invoke of a model."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.model.entry import Entry
from litegauge.model.graph import Graph, Operator
from litegauge.timing.profile.device_log.capture import Event

_MAX_NESTING = 16
_MAX_EXPANSIONS = 10_000  # Of subgraphs and loops, in the pattern of one invoke.
_FIRST_LETTER = 0x100  # From here on, no character means anything in a regular expression.
_NO_LETTER = "-"  # For a tag that the model lacks. No op matches it.


class Match(NamedTuple):
    """Events with the tags of one invoke. They are `events[start:end]` of those searched."""

    start: int
    end: int
    ticks: list[int]  # For each op of the entry.


class InvokeMatcher:
    """Matches events against the ops of one entry."""

    def __init__(self, entry: Entry) -> None:
        # With a letter for each tag, the events are a string, and an invoke is a match in it.
        graph = entry.model.graph
        tags = {op.name.upper() for _, _, op in graph.operators()}
        self._letters = {tag: chr(_FIRST_LETTER + number) for number, tag in enumerate(tags)}
        self._pattern = _InvokePattern(graph, self._letters).compile(entry.index)
        self._groups = [f"op{index}" for index in range(len(entry.subgraph.operators))]

    def matches(self, events: Sequence[Event]) -> Iterator[Match]:
        """Yield the matches from first to last. They do not overlap."""
        text = "".join(self._letters.get(event.tag, _NO_LETTER) for event in events)
        for found in self._pattern.finditer(text):
            ticks = [events[found.start(group)].ticks for group in self._groups]
            yield Match(found.start(), found.end(), ticks)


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
            letter = self._letters[op.name.upper()]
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
