"""What a loaded model uses of its arena, which the tflite-micro package tells only in its log."""

import re

from litegauge.errors import RunError
from litegauge.results.records import Record
from litegauge.session.protocol import LoadedModel

_PREFIX = "[RecordingMicroAllocator] "
_SECTION = re.compile(r"Arena allocation (total|head|tail) (\d+) bytes")
_CATEGORY = re.compile(r"'(.+)' used (\d+) bytes .*requested (\d+) bytes for (\d+) ")


class Allocation(Record, frozen=True):
    """One category of the arena's tail, such as "TfLiteEvalTensor data", with `count` items."""

    name: str
    used_bytes: int  # With alignment.
    requested_bytes: int
    count: int


class Allocations(Record, frozen=True):
    """The arena bytes that a model uses on the machine that runs it.

    An arena must be larger than this to work, and a 32-bit target has other figures.
    `str()` gives the text of TFLite Micro's PrintAllocations.
    """

    total_bytes: int
    head_bytes: int  # Activations and scratch buffers.
    tail_bytes: int  # What persists. The categories are part of it.
    categories: list[Allocation]
    text: str

    def __str__(self) -> str:
        return self.text


def read_allocations(loaded: LoadedModel) -> Allocations:
    """Have the runtime print its allocations, and parse them. Raises RunError if it does not."""
    text = "\n".join(line for line in loaded.allocation_log() if line.startswith(_PREFIX))
    sections = {name: int(size) for name, size in _SECTION.findall(text)}
    if sections.keys() != {"total", "head", "tail"}:
        raise RunError("TFLite Micro did not print its allocations", "Check the wheel's version.")
    categories = [
        Allocation(name, int(used), int(requested), int(count))
        for name, used, requested, count in _CATEGORY.findall(text)
    ]
    return Allocations(sections["total"], sections["head"], sections["tail"], categories, text)


def used_arena_bytes(loaded: LoadedModel) -> int:
    """The bytes in use: from the load if that tells them, and else from the log."""
    return loaded.used_bytes or read_allocations(loaded).total_bytes
