"""Read the tensors that a device dumped, and split them into cases."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from litegauge.accuracy.diff.sliced_model import Values
from litegauge.accuracy.diff.vs_dump.capture import read_capture
from litegauge.errors import UsageError
from litegauge.files import PathLike, path_text
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.bind import Cases
from litegauge.tensors.formats.read import Item, read_text, text_items, to_items
from litegauge.tensors.formats.tensor_names import TensorNames
from litegauge.units import counted, listed

DumpLike: TypeAlias = PathLike | Mapping[Any, ArrayLike] | Sequence[ArrayLike] | Array


class _DumpedTensor(NamedTuple):
    item: Item
    port: Port


class Dump:
    """The given values of the tensors that a model's ops compute, with all cases together.

    Args:
        entry: The model that the device ran.
        source: A file, a mapping from names to arrays, or the outputs' arrays in order.
        cases: The number of cases that the user asked for, if any.
        quantize: Floats that are given for a quantized tensor are real values.
    """

    def __init__(
        self, entry: Entry, source: DumpLike, cases: int | None, quantize: bool | None
    ) -> None:
        names = TensorNames(entry)
        items, self._doubtful_lines = _read(source, names)
        self.label = items[0].source
        self._is_count_chosen = bool(cases)
        self._quantize = bool(quantize)
        self._tensors: dict[int, _DumpedTensor] = {}  # By tensor index.
        self._cases: dict[int, _TensorCases] = {}  # Likewise, once they are split.

        computed = names.computed
        ignored = []
        for item in items:
            port = names.find(item)
            if port.index not in computed:
                ignored.append(f"'{item.name or port.name}'")
            elif port.index in self._tensors:
                raise UsageError(f"{self.label} gives {port} twice")
            else:
                self._tensors[port.index] = _DumpedTensor(item, port)
        if not self._tensors:
            raise UsageError(
                f"{self.label} holds nothing that an op computes, only {listed(ignored)}",
                "Give the model's outputs to --expected, and its inputs to --inputs.",
            )
        not_dumped = computed - self._tensors.keys()
        missing = [port for port in entry.outputs if port.index in not_dumped]
        self._name_warnings = [
            *_not_compared(self.label, ignored, missing),
            *_skipped_lines(self.label, self._doubtful_lines),
        ]

    @property
    def warnings(self) -> list[Notice]:
        """About what was not compared, and about the values of the cases that were read so far."""
        about_values = [warning for cases in self._cases.values() for warning in cases.warnings]
        return [*self._name_warnings, *about_values]

    def split_into_cases(self, activations: Values, feed: Feed) -> "DumpCases":
        """Lay the values out in the shapes that they have in `activations`, and count the cases.

        Raises:
            UsageError: The values do not fit their tensors, or the feed has other cases.
        """
        # Generated cases do not depend on how many there are, so the dump may set their number.
        is_generated = any(each.source != "given" for each in feed.inputs)
        is_count_open = is_generated and feed.count == 1 and not self._is_count_chosen
        count = feed.count
        tensors = {}
        for index, (item, port) in self._tensors.items():
            if index not in activations:
                raise UsageError(f"{port} is a {port.tensor.type} tensor, which has no values")
            tensors[index] = _TensorCases(item, port, activations[index].shape, self._quantize)
            if is_count_open and not self._doubtful_lines:
                count = tensors[index].count
                is_count_open = False
            self._check_count(item, tensors[index].count, count)
        self._cases = tensors
        return DumpCases(count, tensors)

    def _check_count(self, item: Item, held: int, needed: int) -> None:
        if held == needed:
            return
        message = f"{item} holds {counted(held, 'case')}, but the inputs have {needed:,}"
        # Only a count that is known and met shows that no skipped line was a case.
        if self._doubtful_lines:
            hint = (
                f"Line {self._doubtful_lines[0]} may be a damaged case. Delete it if it is "
                "not, or say with --cases how many the device ran."
            )
            raise UsageError(message, hint)
        if held < needed or not self._is_count_chosen:
            hint = "Give the inputs that the device ran, or take the first few with --cases."
            raise UsageError(message, hint)


@dataclass(frozen=True)
class DumpCases:
    """A dump, case by case. `count` is the number of cases to compare."""

    count: int
    tensors: Mapping[int, "_TensorCases"]

    def case(self, number: int, activations: Values) -> Values:
        """One case's dumped tensors. `activations` holds the base's in that case."""
        return {index: cases.case(number, activations) for index, cases in self.tensors.items()}


class _TensorCases:
    """One dumped tensor, case by case. `shape` is the one that it has in the first case."""

    def __init__(self, item: Item, port: Port, shape: tuple[int, ...], quantize: bool) -> None:
        self._item = item
        self._port = port
        self._quantize = quantize
        self._cases: Cases | None = None  # Cases that differ in shape are laid out as they run.
        if not item.is_ragged:
            self._cases = Cases(item, port, shape, quantize=self._holds_real_values(item))
        self.count = len(item.arrays if self._cases is None else self._cases)
        self.warnings = [] if self._cases is None else self._cases.warnings

    def case(self, number: int, activations: Values) -> Array:
        if self._cases is not None:
            return self._cases[number]
        item = self._item.ragged_case(number)
        shape = activations[self._port.index].shape
        cases = Cases(item, self._port, shape, quantize=self._holds_real_values(item))
        self.warnings = self.warnings or cases.warnings
        return cases[0]

    def _holds_real_values(self, item: Item) -> bool:
        """A device dumps stored integers even if the inputs are real values to quantize."""
        return self._quantize and item.raw is None and item.values().dtype.kind == "f"


def _read(source: DumpLike, names: TensorNames) -> tuple[list[Item], list[int]]:
    """A dump's items, and the lines of its text that were skipped but may have been data."""
    if isinstance(source, str | os.PathLike):
        content = read_text(source)
        if content is not None:
            label = path_text(source)
            capture = read_capture(content, label, names)
            return text_items(capture.rows, label), capture.doubtful_lines
    return to_items(source, "expected", numbered=True), []


def _skipped_lines(label: str, lines: Sequence[int]) -> Iterator[Notice]:
    if lines:
        numbers = listed(f"line {line}" for line in lines)
        yield Notice(
            "skipped-lines",
            f"Skipped {numbers} of {label}, which may be damaged data. Check that each tensor "
            "is printed as name:v,v,v.",
        )


def _not_compared(label: str, ignored: Sequence[str], missing: Sequence[Port]) -> Iterator[Notice]:
    if ignored:
        message = f"No op computes {listed(ignored)} in {label}, so it was not checked."
        yield Notice("not-compared", message)
    if missing:
        yield Notice("not-compared", f"{label} lacks {listed(missing)}.")
