"""The sources of the values that the user gave, with the cases of several files joined."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate

from msgspec import structs

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.results.records import Notice
from litegauge.tensors.case_sources import CaseSource, GivenSource
from litegauge.tensors.checked_options import CheckedOptions
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.input_info import InputInfo
from litegauge.units import listed


class JoinedSource:
    """The cases of several files for one input, in the files' order.

    Args:
        parts: Each file's source.
        counts: How many cases each file stands for. A part with a single case serves them all.
    """

    def __init__(self, parts: Sequence[GivenSource], counts: Sequence[int]) -> None:
        self._parts = parts
        self._starts = [0, *accumulate(counts)]

    @property
    def count(self) -> int:
        """How many cases the files stand for."""
        return self._starts[-1]

    @property
    def warnings(self) -> list[Notice]:
        """The first warning of each kind, with the other files that have it too."""
        first: dict[str, Notice] = {}
        others: dict[str, list[str | None]] = {}
        for part in self._parts:
            for warning in part.warnings:
                if warning.code in first:
                    others.setdefault(warning.code, []).append(part.describe().file)
                else:
                    first[warning.code] = warning
        for code, files in others.items():
            message = f"{first[code].message} Check {listed(files)} for the same."
            first[code] = Notice(code, message)
        return list(first.values())

    def case(self, number: int) -> Array:
        """One of the given cases. After the last, they start again."""
        number %= self.count
        place = bisect_right(self._starts, number) - 1
        return self._parts[place].case(number - self._starts[place])

    def describe(self) -> InputInfo:
        """The input, and the files that hold its values."""
        infos = [part.describe() for part in self._parts]
        return structs.replace(infos[0], file=listed(info.file for info in infos))


def given_sources(options: CheckedOptions, shapes: Sequence[Shape]) -> dict[int, CaseSource]:
    """A source for each input that the user gave values for, by position."""
    ports = options.entry.inputs
    parts: dict[int, list[GivenSource]] = {}
    for position, items in options.given.by_input.items():
        port = ports[position]
        shape = shapes[position]
        parts[position] = [
            GivenSource(port, shape, item, quantize=options.quantize) for item in items
        ]
    in_step = {position: parts[position] for position in options.given.in_step}
    has_several_files = any(len(own) > 1 for own in in_step.values())
    cases_by_file = _cases_by_file(ports, in_step) if has_several_files else []
    sources: dict[int, CaseSource] = {}
    for position, own in parts.items():
        if len(own) == 1:
            sources[position] = own[0]
        elif position in in_step:
            sources[position] = JoinedSource(own, cases_by_file)
        else:
            sources[position] = JoinedSource(own, [part.count for part in own])
    return sources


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


def _cases_by_file(ports: Sequence[Port], parts: Mapping[int, Sequence[GivenSource]]) -> list[int]:
    """Count each file's cases by itself, so that the inputs in it stay together."""
    names = [str(ports[position]) for position in parts]
    file_counts = []
    for in_file in zip(*parts.values(), strict=True):
        counts = {name: part.count for name, part in zip(names, in_file, strict=True)}
        file_counts.append(common_count(counts, f"the inputs in {in_file[0].describe().file}"))
    return file_counts
