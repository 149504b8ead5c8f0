"""One model's ops, and how they are connected, in the terms that matching needs."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from litegauge.model.entry import Entry
from litegauge.model.graph import ABSENT, Operator, Tensor
from litegauge.model.slices import Slicer


class Layers:
    """A subgraph's layers: all its ops, but for those that only prepare constants.

    Tensors and ops are given by their indices. A *conversion* is a QUANTIZE or DEQUANTIZE, which
    one of two models may have where the other has none.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.name = entry.model.name
        self.tensors = entry.subgraph.tensors
        self.ops = entry.subgraph.operators
        self._folded = Slicer(entry).folded
        self.indices: list[int] = []  # The ops that are layers.
        self.producers: dict[int, int] = {}  # For each tensor, the op that computes it.
        for index, op in enumerate(self.ops):
            self.producers.update({output: index for output in op.outputs if output != ABSENT})
            if self._folded.isdisjoint(op.outputs):
                self.indices.append(index)
        self._readers: dict[int, list[int]] = defaultdict(list)
        for index in self.indices:
            for source in self.activation_inputs(self.ops[index]):
                self._readers[self.unconverted(source)].append(index)
        computed = [self.tensors[index] for index in self.producers]
        self._range_counts = Counter((each.scale, each.zero_point) for each in computed)

    def shares_range(self, tensor: Tensor) -> bool:
        """Whether another tensor that an op computes has this one's scale and zero point."""
        return self._range_counts[tensor.scale, tensor.zero_point] > 1

    def conversion_chain(self, tensor: int) -> Iterator[int]:
        """Yield a tensor, then the one that it was converted from, and so on."""
        yield tensor
        reader = len(self.ops)
        # Each producer must come before the last, or a damaged model could loop for ever.
        while tensor in self.producers and self.producers[tensor] < reader:
            reader = self.producers[tensor]
            op = self.ops[reader]
            if not is_conversion(op) or not op.inputs:
                return
            tensor = op.inputs[0]
            yield tensor

    def unconverted(self, tensor: int) -> int:
        """The tensor that this one is a conversion of, or else this one."""
        return list(self.conversion_chain(tensor))[-1]

    def quantized_form(self, tensor: int) -> int | None:
        """This tensor if it is quantized, or else the quantized one that it is converted to."""
        forms = [tensor]
        for index in self.readers(tensor):
            if is_conversion(self.ops[index]):
                forms += self.ops[index].outputs
        quantized = [form for form in forms if form != ABSENT and self.tensors[form].quantized]
        return quantized[0] if quantized else None

    def readers(self, unconverted: int) -> list[int]:
        """The layers that read a tensor, directly or through conversions."""
        return self._readers.get(unconverted, [])

    def activation_inputs(self, op: Operator) -> list[int]:
        """The op's inputs that vary with the model's."""
        return [tensor for tensor in op.inputs if self._is_activation(tensor)]

    def constants(self, op: Operator) -> dict[int, Tensor]:
        """The op's constant inputs by their position, as they are stored before any conversion."""
        found = {}
        for position, index in enumerate(op.inputs):
            if index == ABSENT:
                continue
            tensor = self.tensors[self.unconverted(index)]
            if tensor.constant:
                found[position] = tensor
        return found

    def outputs(self, op: Operator) -> list[Tensor]:
        """The tensors that the op computes."""
        return self.entry.subgraph.present(op.outputs)

    def _is_activation(self, index: int) -> bool:
        if index == ABSENT or index in self._folded:
            return False
        return not (self.tensors[index].constant or self.tensors[index].variable)


def is_conversion(op: Operator) -> bool:
    """Whether the op changes only how values are stored."""
    return op.name in ("QUANTIZE", "DEQUANTIZE")
