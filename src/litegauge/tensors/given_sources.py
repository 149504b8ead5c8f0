"""The sources of the values that the user gave, with the cases of several parts joined."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import structs

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.graph import placeholder_shape
from litegauge.results.records import Notice
from litegauge.tensors.case_sources import CaseSource, Place
from litegauge.tensors.checked_options import CheckedOptions
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.formats.suffixes import IMAGES
from litegauge.tensors.input_info import InputInfo
from litegauge.tensors.input_shapes import open_shape
from litegauge.tensors.media.request import MediaRequest
from litegauge.tensors.streams.file_list import FileList
from litegauge.tensors.streams.lazy import Lazy
from litegauge.tensors.streams.parts import Parts
from litegauge.tensors.twins import Twin, given_source
from litegauge.units import dims, listed


class JoinedSource:
    """The cases of one input, part after part. Making one checks them all, but keeps only a few.

    Args:
        given: The parts as the user gave them.
        sources: A source for each part.

    Attributes:
        counts: How many cases each part holds.
        warnings: The first warning of each kind, with the other files that have it too.
    """

    def __init__(self, given: Parts, sources: Lazy[CaseSource]) -> None:
        self._given = given
        self._sources = sources
        self.counts: list[int] = []
        first: dict[str, Notice] = {}
        others: dict[str, list[str | None]] = {}
        for source in sources:
            self.counts.append(source.count or 1)
            for warning in source.warnings:
                if warning.code in first:
                    others.setdefault(warning.code, []).append(source.describe().file)
                else:
                    first[warning.code] = warning
        for code, files in others.items():
            message = f"{first[code].message} Check {listed(files)} for the same."
            first[code] = Notice(code, message)
        self.warnings = list(first.values())
        self.stand_for(self.counts)

    def stand_for(self, counts: Sequence[int]) -> None:
        """Set how many cases each part stands for. A part with a single case serves them all."""
        self._starts = [0, *accumulate(counts)]

    @property
    def count(self) -> int:
        """How many cases the parts stand for."""
        return self._starts[-1]

    def case(self, number: int) -> Array:
        """One of the given cases. After the last, they start again."""
        part, index = self._find(number)
        return self._sources[part].case(index)

    def place(self, number: int) -> Place:
        """The file of a case, and its number there."""
        part, index = self._find(number)
        files = self._given.files
        return Place(files.paths[part] if files else None, index)

    def describe(self) -> InputInfo:
        """The input, and the files that hold its values."""
        info = self._sources[0].describe()
        steps = filter(None, [self._given.preparation, info.preparation])
        return structs.replace(info, file=self._given.label, preparation="; ".join(steps) or None)

    def part_name(self, part: int) -> str:
        """What a message calls a part."""
        files = self._given.files
        return files.paths[part] if files else f"given case {part + 1:,}"

    def _find(self, number: int) -> tuple[int, int]:
        number %= self.count
        part = bisect_right(self._starts, number) - 1
        return part, number - self._starts[part]


def media_sources(options: CheckedOptions, *, resizable: bool) -> dict[int, CaseSource]:
    """A source for each input that is given images or WAV files, which settle its shape."""
    sources: dict[int, CaseSource] = {}
    for position, files in options.given.by_input.items():
        if not isinstance(files, FileList):
            continue
        port = options.entry.inputs[position]
        if not dtypes.is_float(port.tensor.type) and not dtypes.is_integer(port.tensor.type):
            raise UsageError(f"{port} is {port.tensor.type}, so it takes no {files.kind}")
        pattern = options.shapes.get(position) or _pattern(port, resizable)
        twin = options.twins.get(position)
        request = MediaRequest(files, options.entry, port, pattern, twin, options.media)
        # Pillow and soundfile take long to import.
        if files.kind == IMAGES:
            from litegauge.tensors.media.images import ImageSource

            sources[position] = ImageSource(request)
        else:
            from litegauge.tensors.media.audio import AudioSource

            sources[position] = AudioSource(request)
    return sources


def _pattern(port: Port, resizable: bool) -> Shape:
    """The shape for files to fill. Where it cannot change, only a stored size above 1 is meant."""
    pattern = open_shape(port)
    if resizable:
        return pattern
    stored = placeholder_shape(port.tensor)
    sizes = list(zip(pattern, stored, strict=True))
    if (-1, 1) in (sizes[1:] or sizes):  # An open batch is of 1 anyway.
        message = f"{port} is {dims(pattern)}, and would run here as {dims(stored)}"
        raise UsageError(message, "Set its shape with --shape, or export the model with one.")
    return stored


def tensor_sources(options: CheckedOptions, shapes: Sequence[Shape]) -> dict[int, CaseSource]:
    """A source for each input that is given tensors, by position."""
    ports = options.entry.inputs
    sources = {
        position: _joined(
            given, ports[position], options.twins.get(position), shapes[position], options.quantize
        )
        for position, given in options.given.by_input.items()
        if isinstance(given, Parts)
    }
    in_step = {position: sources[position] for position in options.given.in_step}
    if len(in_step) > 1:
        _keep_in_step(options, in_step)
    return dict(sources)


def _joined(
    given: Parts, port: Port, twin: Twin | None, shape: Shape, quantize: bool
) -> JoinedSource:
    sources = given.items.map(lambda item: given_source(port, twin, shape, item, quantize=quantize))
    return JoinedSource(given, sources)


def common_count(counts: Mapping[str, int], holder: str = "the given inputs") -> int:
    """The number of cases of inputs that run together. One with a single case serves every case.

    Args:
        counts: Each input's number of cases, by what messages call the input.
        holder: What a message calls them all.
    """
    if len(set(counts.values()) - {1}) > 1:
        each_count = listed(f"{count:,} for {port}" for port, count in counts.items())
        raise UsageError(f"{holder} differ in their number of cases: {each_count}")
    return max(counts.values())


def _keep_in_step(options: CheckedOptions, sources: Mapping[int, JoinedSource]) -> None:
    """Count each part's cases by itself, so that the inputs in it stay together."""
    any_source = next(iter(sources.values()))
    if len(any_source.counts) == 1:
        return
    names = [str(options.entry.inputs[position]) for position in sources]
    part_counts = []
    for part, counts in enumerate(zip(*(each.counts for each in sources.values()), strict=True)):
        holder = f"the inputs in {any_source.part_name(part)}"
        part_counts.append(common_count(dict(zip(names, counts, strict=True)), holder))
    for source in sources.values():
        source.stand_for(part_counts)
