"""Find any tensor of a subgraph by its name, as a dump and `run --tensor` give it."""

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
        ports = self.matches(item.name)
        if not ports:
            raise self.unknown(item.name, item.source)
        if len(ports) > 1 and ports[0].role != "output":
            raise UsageError(
                f"{item} could be any of {len(ports)} tensors of that name",
                f"Name it by its index, as in tensor_{ports[0].index}.",
            )
        return ports[0]

    def matches(self, name: str) -> list[Port]:
        """The tensors that a name may mean. If an output is among them, it comes first."""
        indices = self._indices_of(name)
        computed = [index for index in indices if index in self.computed]
        output = self._outputs.get(name)
        is_exact = name in self._indices
        # A tensor's exact name beats a loose match of an output, by position or in other capitals.
        if output and (not is_exact or name in (output.name, output.tensor.name)):
            namesakes = [index for index in computed if is_exact and index != output.index]
            return [output, *self._ports(name, namesakes)]
        if indices:
            return self._ports(name, computed or indices[:1])
        model_input = self._inputs.get(name)
        return [model_input] if model_input else []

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

    def _ports(self, name: str, indices: Sequence[int]) -> list[Port]:
        return [Port("tensor", 0, index, name, None, self._tensors[index]) for index in indices]
