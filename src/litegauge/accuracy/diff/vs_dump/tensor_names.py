"""Find the tensor of a model that a name in a dump means."""

import re
from collections.abc import Sequence

from litegauge.errors import UsageError, choices
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import ABSENT
from litegauge.tensors.formats.bind import PortNames, match
from litegauge.tensors.formats.read import Item


class TensorNames:
    """The names that a dump may use: those of any tensor file, any tensor's own, and tensor_INDEX.

    Attributes:
        computed: The indices of the tensors that ops compute, which win if names repeat.
        value_counts: The numbers of values that those tensors have.
    """

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._tensors = entry.subgraph.tensors
        self._outputs = PortNames(entry.outputs)
        self._inputs = PortNames(entry.inputs)
        self._indices: dict[str, list[int]] = {}
        for index, tensor in enumerate(self._tensors):
            self._indices.setdefault(tensor.name, []).append(index)
        operators = entry.subgraph.operators
        self.computed = {index for op in operators for index in op.outputs if index != ABSENT}
        self.value_counts = {self._tensors[index].count for index in self.computed}

    def __contains__(self, name: str) -> bool:
        if not name:
            return False
        return bool(self._indices_of(name) or self._outputs.get(name) or self._inputs.get(name))

    def find(self, item: Item) -> Port:
        """The tensor that an item is for. Raises UsageError if there is none, or several."""
        if item.name is None:
            (position,) = match([item], self._entry.outputs)
            return self._entry.outputs[position]
        output = self._outputs.get(item.name)
        is_exact = item.name in self._indices
        # A tensor's exact name beats a loose match of an output, by position or in other capitals.
        if output and (not is_exact or item.name in (output.name, output.tensor.name)):
            return output

        indices = self._indices_of(item.name)
        if indices:
            index = self._choose(item, indices)
            return Port("tensor", 0, index, item.name, None, self._tensors[index])
        model_input = self._inputs.get(item.name)
        if model_input:
            return model_input
        raise self.unknown(item.name, item.source)

    def unknown(self, name: str, where: str) -> UsageError:
        """The error for a name that means no tensor. `where` is the file or the line with it."""
        outputs = [port.name for port in self._entry.outputs]
        known = outputs + [self._tensors[index].name for index in self.computed]
        message = f"{where} names '{name}', but the model has no such tensor"
        return UsageError(message, choices(name, known))

    def _indices_of(self, name: str) -> list[int]:
        """The tensors of that name, or else the one that a name like tensor_12 means."""
        if name in self._indices:
            return self._indices[name]
        found = re.fullmatch(r"tensor_(\d{1,9})", name)
        if found and int(found[1]) < len(self._tensors):
            return [int(found[1])]
        return []

    def _choose(self, item: Item, indices: Sequence[int]) -> int:
        """Choose among tensors of one name."""
        candidates = [index for index in indices if index in self.computed]
        if len(candidates) > 1:
            raise UsageError(
                f"{item} could be any of {len(candidates)} tensors of that name",
                f"Name it by its index, as in tensor_{candidates[0]}.",
            )
        return candidates[0] if candidates else indices[0]
