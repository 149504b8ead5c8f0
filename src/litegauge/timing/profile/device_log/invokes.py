"""Take a capture's complete invokes from the most detailed of its forms, as a table of ticks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from litegauge.model.entry import Entry
from litegauge.results.records import Notice
from litegauge.timing.profile.device_log.alignment import (
    numbered_invokes,
    op_tags,
    unnumbered_invokes,
)
from litegauge.timing.profile.device_log.capture import Capture, TagTable
from litegauge.timing.profile.device_log.pattern import Match
from litegauge.units import counted


class Invokes(NamedTuple):
    """The complete invokes in a log, as a table of ticks."""

    columns: list[tuple[int, ...]]  # The indices of the op, or the ops, that each column times.
    rows: list[list[int]]  # One for each invoke.
    warnings: list[Notice]
    in_microseconds: bool = False  # Whether the log says that its ticks are those.


def find_invokes(capture: Capture, entry: Entry) -> Invokes | None:
    """Take the invokes from the first form that has any."""
    return next((invokes for invokes in _each_form(capture, entry) if invokes.rows), None)


def _each_form(capture: Capture, entry: Entry) -> Iterator[Invokes]:
    if not entry.subgraph.operators:
        return
    # The numbered form goes first, since it shows where lines are lost.
    if capture.csv_runs:
        event_count = len(capture.csv_events) + int(capture.has_open_row)
        yield _from_matches(numbered_invokes(capture.csv_runs, entry), event_count, entry)
    if capture.log_events:
        matches = unnumbered_invokes(capture.log_events, entry, capture.is_log_cut)
        yield _from_matches(matches, len(capture.log_events), entry)
    if capture.microsecond_events:
        matches = unnumbered_invokes(capture.microsecond_events, entry, capture.is_log_cut)
        invokes = _from_matches(matches, len(capture.microsecond_events), entry)
        yield invokes._replace(in_microseconds=True)
    yield _from_totals(capture.tag_tables, entry)


def _from_matches(matches: Iterable[Match], event_count: int, entry: Entry) -> Invokes:
    rows = []
    left_out = event_count
    for match in matches:
        rows.append(match.ticks)
        left_out -= match.end - match.start
    warnings = []
    if left_out:
        message = (
            f"Left out {counted(left_out, 'event')} outside the "
            f"{counted(len(rows), 'complete invoke')}. "
            "That is normal if the capture was cut; if not, check that it is of this model."
        )
        warnings.append(Notice("incomplete-invoke", message))
    columns: list[tuple[int, ...]] = [(index,) for index in range(len(entry.subgraph.operators))]
    return Invokes(columns, rows, warnings)


def _from_totals(tables: Sequence[TagTable], entry: Entry) -> Invokes:
    indices_by_tag: dict[str, list[int]] = {}
    for index, tag in enumerate(op_tags(entry)):
        indices_by_tag.setdefault(tag, []).append(index)
    rows = []
    for table in tables:
        if table.adds_up and table.op_ticks.keys() == indices_by_tag.keys():
            rows.append([table.op_ticks[tag] for tag in indices_by_tag])
    warning = Notice(
        "totals-only",
        "The log has only totals by op type, each table taken as one invoke. "
        "For a row per op, call Log() or LogCsv() on the profiler.",
    )
    return Invokes([tuple(indices) for indices in indices_by_tag.values()], rows, [warning])
