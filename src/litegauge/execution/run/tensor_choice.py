"""Find the tensors that --tensor names. The names mean what they do in a dump for `diff`."""

import re

from litegauge.errors import UsageError, choices
from litegauge.model import dtypes
from litegauge.model.entry import Entry, Port
from litegauge.tensors.formats.tensor_names import TensorNames
from litegauge.units import listed


def chosen_tensors(entry: Entry, tensor: object) -> list[Port]:
    """The tensors that one name or a list of them means, each once, but for the model's outputs.

    Each keeps the name by which it was asked for, so that a dump with that name finds it again.
    """
    if tensor is None:
        return []
    names = tensor if isinstance(tensor, list | tuple) else [tensor]
    finder = _TensorFinder(entry)
    taken = {port.index for port in entry.outputs}
    ports: list[Port] = []
    for name in names:
        if not isinstance(name, str) or not name:
            hint = "Name a tensor by its index, as in tensor_12."
            raise UsageError(f"--tensor takes a tensor's name, not {name!r}", hint)
        index = finder.index_of(name)
        if index in taken:
            continue
        taken.add(index)
        port = Port("tensor", len(ports), index, name, None, entry.subgraph.tensors[index])
        finder.check_has_values(port)
        ports.append(port)
    return ports


class _TensorFinder:
    """The tensors of the subgraph that runs, by their names."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._tensors = entry.subgraph.tensors
        self._names = TensorNames(entry)
        self._computed = self._names.computed

    def index_of(self, name: str) -> int:
        """Find the one tensor that a name means."""
        indices = sorted(port.index for port in self._names.matches(name))
        if not indices:
            raise self._not_found(name)
        if len(indices) > 1:
            raise UsageError(
                f"--tensor '{name}' could be any of {len(indices):,} tensors of that name",
                f"Name one by its index: {listed(f'tensor_{index}' for index in indices)}.",
            )
        return indices[0]

    def check_has_values(self, port: Port) -> None:
        """Refuse a tensor to which a run gives no values."""
        if port.tensor.type in dtypes.HANDLES:
            message = f"{port} is a {port.tensor.type} tensor, which has no values"
            raise UsageError(message, "Choose the output of an op that reads it.")
        if port.index in self._computed or port.index in self._entry.subgraph.inputs:
            return
        if port.tensor.variable:
            problem = "holds an op's state, and is not its output"
        elif port.tensor.constant:
            problem = "is a constant, which no run changes"
        else:
            problem = "is not the output of any op"
        raise UsageError(f"{port} {problem}", self._computed_choices(""))

    def _not_found(self, name: str) -> UsageError:
        graph = self._entry.model.graph
        for number, subgraph in enumerate(graph.subgraphs):
            if not any(tensor.name == name for tensor in subgraph.tensors):
                continue
            keys = [each.key for each in graph.signatures if each.subgraph == number]
            if keys:
                hint = f"Choose that subgraph with --signature: {listed(keys)}."
            else:
                hint = "Choose an input or an output of the op that calls that subgraph."
            running = self._entry.index
            message = (
                f"tensor '{name}' is in subgraph {number}, but --tensor reads subgraph {running}"
            )
            return UsageError(message, hint)
        message = f"--tensor names '{name}', but the model has no such tensor"
        if re.fullmatch(r"(tensor_)?\d+", name):
            last = len(self._tensors) - 1
            return UsageError(message, f"By index, its tensors are tensor_0 to tensor_{last}.")
        return UsageError(message, self._computed_choices(name))

    def _computed_choices(self, wrong: str) -> str:
        in_order = sorted(self._computed)
        names = [self._tensors[index].name or f"tensor_{index}" for index in in_order]
        return choices(wrong, [*names, *(port.name for port in self._entry.outputs)])
