"""The output that is judged: which one it is, how many classes it has, and their names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from litegauge.errors import UsageError
from litegauge.model.entry import Entry, Port, find
from litegauge.model.graph import squeezed
from litegauge.model.metadata.class_names import Classes, ClassNames, class_count, class_names
from litegauge.units import dims, listed

_KEEPS_VALUE = ("CAST", "RESHAPE", "SQUEEZE", "EXPAND_DIMS")


@dataclass(frozen=True)
class JudgedOutput:
    """One output of a model."""

    entry: Entry
    port: Port

    @classmethod
    def of(cls, entry: Entry, name: str | int | None) -> "JudgedOutput":
        """Find the output that --output-name gives, or the only one."""
        if name is None and len(entry.outputs) != 1:
            ports = listed(f"'{port.name}' ({dims(port.tensor.shape)})" for port in entry.outputs)
            message = f"{entry.model.name} has {len(entry.outputs)} outputs: {ports}"
            raise UsageError(message, "Choose the one to judge with --output-name NAME.")
        port = entry.outputs[0] if name is None else find(entry.outputs, name, "--output-name")
        if port.tensor.type.startswith(("string", "complex", "resource", "variant")):
            raise UsageError(f"{port} is a {port.tensor.type} tensor, which cannot be judged")
        return cls(entry, port)

    @property
    def size(self) -> int:
        """The number of its values."""
        return math.prod(self.port.tensor.shape)

    @property
    def is_vector(self) -> bool:
        """Whether it could hold one score for each class."""
        return len(squeezed(self.port.tensor.shape)) == 1

    @property
    def indexed_classes(self) -> int | None:
        """If it is the one index that ARG_MAX gives, the number of classes; else None."""
        subgraph = self.entry.subgraph
        index = self.port.index
        for op in reversed(subgraph.operators):
            if index not in op.outputs:
                continue
            index = op.inputs[0] if op.inputs else -1
            if op.name == "ARG_MAX" and self.size == 1:
                return class_count(subgraph.tensors[index].shape)
            if op.name not in _KEEPS_VALUE:
                break
        return None


def check_alike(outputs: Sequence[JudgedOutput]) -> None:
    """Refuse two outputs that the same labels cannot be for."""
    a = outputs[0]
    b = outputs[-1]
    if (a.size, a.indexed_classes) != (b.size, b.indexed_classes):
        raise UsageError(
            f"{a.port} of {a.entry.model.name} is {dims(a.port.tensor.shape)}, "
            f"but {b.port} of {b.entry.model.name} is {dims(b.port.tensor.shape)}",
            "Two models are compared on the same classes.",
        )


def common_class_names(
    outputs: Sequence[JudgedOutput], classes: Classes | None, count: int
) -> ClassNames | None:
    """The names that --classes gives, or else those in either model's metadata."""
    if classes is not None:
        return class_names(outputs[0].entry, outputs[0].port, classes, count)
    found = []
    for output in outputs:
        try:
            names = class_names(output.entry, output.port, None, count)
        except UsageError:
            continue  # Real files have lists of the wrong length. Indices need no names.
        if names:
            found.append(names)
    if len(found) > 1 and found[0].names != found[1].names:
        message = "the two models' metadata name different classes, or in another order"
        raise UsageError(message, "Evaluate each alone, or give the names with --classes FILE.")
    return found[0] if found else None
