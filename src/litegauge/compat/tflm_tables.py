"""The tables that TFLite Micro's generic benchmark prints, byte for byte."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litegauge.session.allocations import Allocation, Allocations

# Each category's name in TFLite Micro's log, and the title of its row. Its place is its id.
_CATEGORIES = {
    "TfLiteEvalTensor data": "Eval tensor data",
    "Persistent TfLiteTensor data": "Persistent tensor data",
    "Persistent TfLiteTensor quantization data": "Persistent quantization data",
    "Persistent buffer data": "Persistent buffer data",
    "TfLiteTensor variable buffer data": "Tensor variable buffer data",
    "NodeAndRegistration struct": "Node and registration array",
    "Operator runtime data": "Operation data",
}


class ProfilerEvent(NamedTuple):
    """What TFLite Micro's profiler records: a step of the set-up, or an op."""

    tag: str
    ticks: int  # On a computer, a tick is a microsecond.


def event_lines(events: Sequence[ProfilerEvent]) -> Iterator[str]:
    """Yield a line for each event, then an empty one."""
    for event in events:
        yield f"{event.tag} took {event.ticks} ticks ({event.ticks // 1000} ms)."
    yield ""


def ticks_per_tag(events: Sequence[ProfilerEvent]) -> Iterator[str]:
    """Yield the lines of the CSV table that sums the events by tag, then an empty one."""
    totals: dict[str, int] = {}
    for event in events:
        totals[event.tag] = totals.get(event.tag, 0) + event.ticks
    yield '"Unique Tag","Total ticks across all events with that tag."'
    for tag, ticks in totals.items():
        yield f"{tag}, {ticks}"
    yield f'"total number of ticks", {sum(totals.values())}'
    yield ""


def arena_tables(allocations: Allocations, *, as_csv: bool) -> Iterator[str]:
    """Yield the lines of two tables: the arena's sections, and its allocations by category."""
    table = csv_table if as_csv else text_table
    yield from table("Arena", ["Arena", "Bytes", "% Arena"], _section_rows(allocations))
    yield ""
    headers = ["Allocation", "Id", "Used", "Requested", "Count", "% Memory"]
    yield from table("Allocations", headers, _category_rows(allocations))


def _section_rows(allocations: Allocations) -> list[list[str]]:
    sections = {
        "Total": allocations.total_bytes,
        "NonPersistent": allocations.head_bytes,
        "Persistent": allocations.tail_bytes,
    }
    return [
        [title, str(used_bytes), _percent(used_bytes, allocations.total_bytes)]
        for title, used_bytes in sections.items()
    ]


def _category_rows(allocations: Allocations) -> list[list[str]]:
    recorded = {category.name: category for category in allocations.categories}
    rows = []
    for category_id, (name, title) in enumerate(_CATEGORIES.items()):
        unused = Allocation(name, used_bytes=0, requested_bytes=0, count=0)
        category = recorded.get(name, unused)
        figures = (category_id, category.used_bytes, category.requested_bytes, category.count)
        share = _percent(category.used_bytes, allocations.total_bytes)
        rows.append([title, *map(str, figures), share])
    return rows


def _percent(part: int, total: int) -> str:
    return f"{100 * part / total:.2f}"


def csv_table(title: str, headers: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Yield the lines of a CSV table. Its headers and its first column are quoted."""
    yield f"[[ CSV ]]: {title}"
    yield ",".join(f'"{header}"' for header in headers)
    for name, *figures in rows:
        yield ",".join([f'"{name}"', *figures])


def text_table(title: str, headers: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Yield the lines of a table whose columns are aligned to the right."""
    widths = []
    padded_headers = []
    for column, header in enumerate(headers):
        # Upstream pads a header with its percent sign doubled, and so prints it one short.
        escaped = header.replace("%", "%%")
        cell_widths = [len(row[column]) for row in rows]
        width = max([len(escaped), *cell_widths])
        widths.append(width)
        padded_headers.append(escaped.rjust(width).replace("%%", "%"))
    yield f"[[ Table ]]: {title}"
    yield "   ".join(padded_headers)
    for row in rows:
        yield " | ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))
