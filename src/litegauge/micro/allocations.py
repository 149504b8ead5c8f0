"""The arena breakdown, which the micro wheel gives only as text in its log."""

import re

from litegauge.errors import RunError
from litegauge.results.records import Record
from litegauge.session.protocol import LoadedModel

_PREFIX = "[RecordingMicroAllocator] "
_SECTION = re.compile(r"Arena allocation (total|head|tail) (\d+) bytes")
_CATEGORY = re.compile(r"'(.+)' used (\d+) bytes .*requested (\d+) bytes for (\d+) ")


class Allocation(Record, frozen=True):
    name: str
    used_bytes: int  # With alignment.
    requested_bytes: int
    count: int


class Allocations(Record, frozen=True):
    """Bytes used on this machine. An arena must be larger to work, and a 32-bit target differs.

    `str()` gives the text of upstream's PrintAllocations.
    """

    total_bytes: int
    head_bytes: int  # Activations and scratch buffers.
    tail_bytes: int  # What persists. The categories are part of it.
    categories: list[Allocation]
    text: str

    def __str__(self) -> str:
        return self.text


def read_allocations(loaded: LoadedModel) -> Allocations:
    text = "\n".join(line for line in loaded.allocation_log() if line.startswith(_PREFIX))
    sections = {name: int(count) for name, count in _SECTION.findall(text)}
    if len(sections) != 3:
        raise RunError("TFLite Micro did not print its allocations", "Check the wheel's version.")
    categories = [Allocation(name, *map(int, rest)) for name, *rest in _CATEGORY.findall(text)]
    return Allocations(sections["total"], sections["head"], sections["tail"], categories, text)
