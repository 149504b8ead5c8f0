"""Tell real invokes from events that only have an invoke's tags, because lines are missing.

A model whose ops repeat, such as three FULLY_CONNECTED, matches wherever a capture starts, and its
rows would be rotated. Only event numbers, or other output between the invokes, show their starts.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from litegauge.model.entry import Entry
from litegauge.timing.profile.device_log.capture import CsvRun, Event
from litegauge.timing.profile.device_log.pattern import InvokeMatcher, Match


def op_tags(entry: Entry) -> list[str]:
    """The tag of each op of the entry, in order."""
    return [op.name.upper() for op in entry.subgraph.operators]


def has_repeating_ops(entry: Entry) -> bool:
    """Whether the ops are the same sequence several times over, with no other events in between."""
    if any(op.subgraphs for op in entry.subgraph.operators):
        return False
    tags = op_tags(entry)
    periods = (period for period in range(1, len(tags)) if len(tags) % period == 0)
    return any(tags[period:] == tags[:-period] for period in periods)


def numbered_invokes(runs: Sequence[CsvRun], entry: Entry) -> Iterator[Match]:
    """Yield the invokes among the events of LogCsv()."""
    matcher = InvokeMatcher(entry)
    needs_first_event = has_repeating_ops(entry)
    for run in runs:
        if run.first_number == 0 or not needs_first_event:
            yield from matcher.matches(run.events)


def unnumbered_invokes(events: Sequence[Event], entry: Entry, is_cut: bool) -> Iterator[Match]:
    """Yield the invokes among the events of Log(). With `is_cut`, a line is known to be lost."""
    matcher = InvokeMatcher(entry)
    tags = op_tags(entry)
    if not has_repeating_ops(entry):
        yield from _without_splices(list(matcher.matches(events)), events, tags)
        return
    model_tags = set(tags)
    own_events = [event for event in events if event.tag in model_tags]
    for stretch in _aligned_stretches(own_events, len(tags), is_cut):
        yield from matcher.matches(stretch)


def _without_splices(
    matches: Sequence[Match], events: Sequence[Event], tags: Sequence[str]
) -> Iterator[Match]:
    """Leave out a match if the stray event beside it may be of the same invoke as its neighbour.

    With the ops A, A, B and a B lost, the events A, A, A, B hold a match whose first A may be op 1.
    """
    consecutive_tags = set(pairwise(tags))
    starts = {match.start for match in matches}
    ends = {match.end for match in matches}

    def may_be_inside_invoke(place: int) -> bool:
        if place in (0, len(events)) or (place in starts and place in ends):
            return False
        return (events[place - 1].tag, events[place].tag) in consecutive_tags

    for match in matches:
        if not may_be_inside_invoke(match.start) and not may_be_inside_invoke(match.end):
            yield match


def _aligned_stretches(events: list[Event], op_count: int, is_cut: bool) -> list[list[Event]]:
    """For ops that repeat, find the stretches of events that start with op 0 and lack no line."""
    marked = []  # The blocks that are as long as an invoke.
    is_damaged = is_cut or len(events) % op_count != 0
    place = 0
    for block in _blocks(events):
        if len(block) == op_count:
            marked.append(block)
            is_damaged = is_damaged or place % op_count != 0
        place += len(block)
    if not is_damaged:
        return marked or [events]
    # Stray output also leaves such a block now and then, but not for most events. And a capture
    # that is one block marks nothing.
    marks_invokes = len(events) / 2 < len(marked) * op_count and len(events) > op_count
    return marked if marks_invokes else []


def _blocks(events: Sequence[Event]) -> list[list[Event]]:
    """Split events wherever another line stands between two of them."""
    blocks: list[list[Event]] = []
    for event in events:
        if not blocks or event.line > blocks[-1][-1].line + 1:
            blocks.append([])
        blocks[-1].append(event)
    return blocks
