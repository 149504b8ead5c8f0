"""What a serial capture holds, in each of the forms that the MicroProfiler prints."""

from dataclasses import dataclass
from typing import NamedTuple

_COUNTER_RANGE = 2**32
_WRAPPED_TICKS = 2**31  # A 32-bit difference this large is a timer that ran backwards.


class Event(NamedTuple):
    """One run of one op."""

    tag: str  # The op's name, in upper case.
    ticks: int
    line: int  # Where it is in the capture, from 1.


class CsvRun(NamedTuple):
    """The ops' events in rows of LogCsv() whose numbers count up by one, so that none is lost."""

    first_number: int
    events: list[Event]


class TagTable(NamedTuple):
    """A table of LogTicksPerTagCsv()."""

    op_ticks: dict[str, int]  # By tag.
    sum_of_rows: int  # With the firmware's own tags, and any other output that looks like a row.
    total: int  # As the table's last line has it.

    @property
    def adds_up(self) -> bool:
        """Whether the rows give the total. Printed twice without clearing, only the rows double."""
        sums = (sum(self.op_ticks.values()), self.sum_of_rows)
        return any((self.total - each) % _COUNTER_RANGE == 0 for each in sums)


class Duration(NamedTuple):
    """One time, in the two units of a line of Log()."""

    ticks: int
    milliseconds: int


@dataclass(frozen=True)
class Capture:
    """The profiler's output in one file."""

    log_events: list[Event]
    microsecond_events: list[Event]  # Of a Log() that prints microseconds in place of ticks.
    is_log_cut: bool  # Whether the first or the last line is only a part of a line of Log().
    csv_runs: list[CsvRun]
    has_open_row: bool  # Whether the last row of LogCsv() was left out, as it has no line end.
    tag_tables: list[TagTable]
    op_durations: list[Duration]
    all_durations: list[Duration]  # With those of the firmware's own tags.

    @property
    def csv_events(self) -> list[Event]:
        """The events of all the runs of LogCsv()."""
        return [event for run in self.csv_runs for event in run.events]


def is_wrapped(ticks: int) -> bool:
    """Whether a duration shows that the timer wrapped or ran backwards."""
    return not 0 <= ticks < _WRAPPED_TICKS
