"""Say why a capture holds no complete invoke of a model."""

from collections.abc import Sequence

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.entry import Entry
from litegauge.timing.profile.device_log.alignment import op_tags
from litegauge.timing.profile.device_log.capture import Capture, Event, TagTable
from litegauge.timing.profile.device_log.pattern import InvokeMatcher
from litegauge.units import counted, listed

_NAMES_SHOWN = 4
_CHECK_THE_LOG = "Check that the log is of this model, and that the capture dropped no line."


def no_invoke_error(path: PathLike, entry: Entry, capture: Capture) -> UsageError:
    """Make the error that names the cause."""
    lead = f"{path} holds no complete invoke of {entry.model.name}"
    if capture.has_open_row:
        return UsageError(
            f"{lead}: its last line has no line end, so the ticks in it may be cut off",
            "Capture more. If that line is whole, add a line end.",
        )
    events = capture.csv_events or capture.log_events or capture.microsecond_events
    if events:
        return _events_error(lead, entry, events, are_numbered=bool(capture.csv_events))
    tables = [table for table in capture.tag_tables if table.op_ticks]
    if tables:
        return _table_error(lead, entry, tables[0])
    return UsageError(
        f"{path} holds no MicroProfiler output for ops, or only a part of a table",
        "Pass a MicroProfiler to the interpreter, and call its Log() after Invoke().",
    )


def _events_error(
    lead: str, entry: Entry, events: Sequence[Event], are_numbered: bool
) -> UsageError:
    tags = op_tags(entry)
    has_invokes_tags = bool(tags) and any(InvokeMatcher(entry).matches(events))
    if has_invokes_tags and are_numbered:
        return UsageError(f"{lead}: the events' numbers do not count up from 0", _CHECK_THE_LOG)
    if has_invokes_tags:
        return UsageError(
            f"{lead} for certain: lines are missing around its {counted(len(events), 'event')}, "
            f"and the names of the {len(tags):,} ops repeat, so any may be taken for another",
            "Call LogCsv(), which numbers the events, or print a line between the invokes. "
            "Or trim the file to whole invokes.",
        )
    difference = _first_difference(entry, events)
    if difference:
        return UsageError(f"{lead}: {difference}", _CHECK_THE_LOG)
    event_tags = [event.tag for event in events]
    return UsageError(
        f"{lead}: the model has {counted(len(tags), 'op')} ({listed(tags, _NAMES_SHOWN)}), and "
        f"the log {counted(len(events), 'event')} ({listed(event_tags, _NAMES_SHOWN)})",
        _CHECK_THE_LOG,
    )


def _first_difference(entry: Entry, events: Sequence[Event]) -> str | None:
    """Follow the model's ops from the first event that may be op 0, and say where they part."""
    operators = entry.subgraph.operators
    if not operators:
        return None
    tags = op_tags(entry)
    start = next((place for place, event in enumerate(events) if event.tag == tags[0]), 0)
    for index, (op, event) in enumerate(zip(operators, events[start:], strict=False)):
        if event.tag != tags[index]:
            return (
                f"event {start + index}, on line {event.line:,}, is {event.tag}, "
                f"but op {index} of the model is {op.name}"
            )
        if op.subgraphs:  # The events of its subgraphs follow, and there may be any number.
            return None
    return None


def _table_error(lead: str, entry: Entry, table: TagTable) -> UsageError:
    model_tags = dict.fromkeys(op_tags(entry))
    missing = [tag for tag in model_tags if tag not in table.op_ticks]
    extra = [tag for tag in table.op_ticks if tag not in model_tags]
    if extra:
        return UsageError(f"{lead}: its table has a row for {listed(extra)}", _CHECK_THE_LOG)
    if missing:
        return UsageError(f"{lead}: its table has no row for {listed(missing)}", _CHECK_THE_LOG)
    return UsageError(
        f"{lead}: the rows of its table add up to {table.sum_of_rows:,} ticks, "
        f"not to its total of {table.total:,}",
        "Call the profiler's ClearEvents() before each invoke, and print the table once after it. "
        "Check too that the capture was not cut.",
    )
