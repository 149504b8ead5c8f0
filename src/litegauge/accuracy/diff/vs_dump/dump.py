"""Read the tensors that a device dumped, and split them into cases."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from litegauge.accuracy.diff.sliced_model import Values
from litegauge.accuracy.diff.vs_dump.tensor_names import find_tensor
from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import ABSENT
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.bind import Cases, bind
from litegauge.tensors.formats.read import Item, to_items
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
        items = to_items(source, "expected", numbered=True)
        self.label = items[0].source
        self._is_count_chosen = bool(cases)
        self._quantize = bool(quantize)
        self._tensors: dict[int, _DumpedTensor] = {}  # By tensor index.

        computed = {i for op in entry.subgraph.operators for i in op.outputs if i != ABSENT}
        ignored = []
        for item in items:
            port = find_tensor(entry, item, computed)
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
        self.warnings = list(_not_compared(self.label, ignored, missing))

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
            if is_count_open:
                count = tensors[index].count
                is_count_open = False
            self._check_count(item, tensors[index].count, count)
        return DumpCases(count, tensors)

    def _check_count(self, item: Item, held: int, needed: int) -> None:
        if held < needed or (held > needed and not self._is_count_chosen):
            raise UsageError(
                f"{item} holds {counted(held, 'case')}, but the inputs have {needed:,}",
                "Give the inputs that the device ran, or take the first few with --cases.",
            )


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

    def case(self, number: int, activations: Values) -> Array:
        if self._cases is not None:
            return self._cases[number]
        item = self._item.ragged_case(number)
        shape = activations[self._port.index].shape
        return bind(item, self._port, shape, quantize=self._holds_real_values(item))[0, ...]

    def _holds_real_values(self, item: Item) -> bool:
        """A device dumps stored integers even if the inputs are real values to quantize."""
        return self._quantize and item.raw is None and item.values().dtype.kind == "f"


def _not_compared(label: str, ignored: Sequence[str], missing: Sequence[Port]) -> Iterator[Notice]:
    if ignored:
        message = f"No op computes {listed(ignored)} in {label}, so it was not checked."
        yield Notice("not-compared", message)
    if missing:
        yield Notice("not-compared", f"{label} lacks {listed(missing)}.")
