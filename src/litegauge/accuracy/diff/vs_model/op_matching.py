"""Which inputs, outputs and ops of two models correspond."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port, select
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Operator, Tensor
from litegauge.model.quantize import to_real
from litegauge.model.slices import Slicer
from litegauge.options.keywords import InputOptions
from litegauge.tensors.user_inputs import by_position, open_shape
from litegauge.units import counted, dims

_CONVERSIONS = ("QUANTIZE", "DEQUANTIZE")
_COMMUTATIVE = ("ADD", "MUL", "MAXIMUM", "MINIMUM", "ADD_N")
_CANDIDATES = 16  # Look-alikes that are told apart by their weights.
_SAMPLED = 4096  # Values of each constant that do so.


def real_values(tensor: Tensor) -> Array | None:
    """What a constant means, if it is stored plainly enough to tell."""
    is_plain = tensor.data is not None and "sparsity" not in tensor.extra
    if not is_plain or tensor.type == "string" or getattr(tensor.quantization, "details", None):
        return None
    try:
        return to_real(tensor.values, tensor)
    except UsageError:
        return None  # A defect, which a warning names.


class Layers:
    """A subgraph's layers: its ops but for those that only prepare constants."""

    def __init__(self, entry: Entry) -> None:
        self.entry, self.tensors = entry, entry.subgraph.tensors
        self.ops = entry.subgraph.operators
        self._folded = Slicer(entry).folded
        self.maker = {i: n for n, op in enumerate(self.ops) for i in op.outputs if i != ABSENT}
        self.indices = [n for n, op in enumerate(self.ops) if not self._folded & set(op.outputs)]
        self.readers: dict[int, list[int]] = defaultdict(list)
        for index in self.indices:
            for source in self.sources(self.ops[index]):
                self.readers[self.root(source)].append(index)

    def forms(self, tensor: int) -> Iterator[int]:
        """A tensor, then each one that it was only converted from."""
        yield tensor
        after = len(self.ops)
        while (index := self.maker.get(tensor, after)) < after:
            if self.ops[index].name not in _CONVERSIONS or not self.ops[index].inputs:
                return
            after, tensor = index, self.ops[index].inputs[0]
            yield tensor

    def root(self, tensor: int) -> int:
        return list(self.forms(tensor))[-1]

    def sources(self, op: Operator) -> list[int]:
        """The op's inputs that vary with the model's."""
        fixed = (ABSENT, *(i for i in op.inputs if i in self._folded))
        return [
            i
            for i in op.inputs
            if i not in fixed and not (self.tensors[i].constant or self.tensors[i].variable)
        ]

    def constants(self, op: Operator) -> dict[int, Tensor]:
        """By position, as they are stored."""
        roots = {p: self.tensors[self.root(i)] for p, i in enumerate(op.inputs) if i != ABSENT}
        return {position: tensor for position, tensor in roots.items() if tensor.constant}

    def look(self, op: Operator) -> tuple[Any, ...]:
        return op.name, *(_extent(each.shape) for each in self.entry.subgraph.present(op.outputs))

    def names(self, op: Operator) -> tuple[Any, ...]:
        outputs = self.entry.subgraph.present(op.outputs)
        return tuple((each.name, _extent(each.shape)) for each in outputs if each.name)

    def is_conversion(self, index: int) -> bool:
        return self.ops[index].name in _CONVERSIONS


def _extent(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(n for n in shape if n != 1)


class Twin:
    """The second model. Each mapping leads from the first model's index to this one's."""

    def __init__(self, first: Entry, model: Model, signature: str | None) -> None:
        self.entry = select(model, signature)
        self.ours, self.theirs = Layers(first), Layers(self.entry)
        if len(first.inputs) != len(self.entry.inputs):
            has = f"{first.model.name} has {counted(len(first.inputs), 'input')}"
            raise UsageError(f"{has}, but {model.name} has {len(self.entry.inputs)}")
        self.inputs = _paired(first.inputs, self.entry.inputs)
        self.outputs = _paired(first.outputs, self.entry.outputs)
        self.ops: dict[int, int] = {}
        self._back = {b.index: a.index for a, b in self.inputs}  # Tensors, from theirs to ours.
        self._match()

    def ranges(self, options: InputOptions) -> dict[Any, tuple[float, float]] | None:
        """--range, with floats drawn from the span that this model quantizes them to."""
        ports = self.ours.entry.inputs
        found = by_position(ports, options.get("range"), "--range")
        given = by_position(ports, options.get("input"), "--input")
        for a, b in self.inputs if options.get("inputs") is None else ():
            spans = (_span(self.theirs, b), _span(self.ours, a))
            span = next((each for each in spans if each), None)
            if span and dtypes.is_float(a.tensor.type) and a.position not in given:
                found.setdefault(a.position, span)
        return {ports[position].name: span for position, span in found.items()} or None

    def shapes(self, ours: Sequence[Sequence[int]]) -> list[tuple[int, ...]]:
        """The shapes with which this model takes inputs of those shapes."""
        found = {}
        for a, b in self.inputs:
            shape, pattern = tuple(ours[a.position]), open_shape(b)
            fits = len(shape) == len(pattern) and (
                shape != a.tensor.shape
                or all(n in (-1, m) for n, m in zip(pattern, shape, strict=True))
            )
            if not fits and _extent(shape) != _extent(b.tensor.shape):
                raise UsageError(
                    f"{a} of {self.ours.entry.model.name} is {dims(shape)}, "
                    f"but {b} of {self.entry.model.name} is {dims(pattern)}",
                    "Two models are compared on the same inputs.",
                )
            if (a.tensor.type == "string") != (b.tensor.type == "string"):
                raise UsageError(f"{a} holds strings in only one of the models")
            found[b.position] = shape if fits else b.tensor.shape
        return [found[position] for position in sorted(found)]

    def _match(self) -> None:
        """Prefer an op fed by matched ops, then one of the same name, then the same weights."""
        ours, theirs = self.ours, self.theirs
        waiting: dict[Any, dict[int, None]] = defaultdict(dict)
        keys = {}
        for index in ours.indices:
            op = ours.ops[index]
            keys[index] = _keys(ours, op, [ours.root(i) for i in ours.sources(op)])
            for key in keys[index]:
                waiting[key][index] = None
        for place in theirs.indices:
            op = theirs.ops[place]
            fed = [self._ours(i) for i in theirs.sources(op)]
            for rule, key in enumerate(_keys(theirs, op, fed)):
                near = [n for n, _ in zip(waiting[key], range(_CANDIDATES), strict=False)]
                gaps = {n: self._apart(n, op) for n in near} if rule == 2 or near[1:] else {}
                near = [n for n in near if rule < 2 or gaps[n] < 0.5]
                if near and (rule != 1 or ours.names(ours.ops[near[0]])):
                    named = {n: ours.names(ours.ops[n]) == theirs.names(op) for n in near}
                    index = min(near, key=lambda n: (round(gaps.get(n, 0), 1), not named[n]))
                    self.ops[index] = place
                    self._back.update(zip(op.outputs, ours.ops[index].outputs, strict=False))
                    for each in keys[index]:
                        del waiting[each][index]
                    break

    def _ours(self, tensor: int) -> int:
        """The first model's tensor for one of ours, or ABSENT."""
        known = (self._back[each] for each in self.theirs.forms(tensor) if each in self._back)
        return self.ours.root(next(known, ABSENT))

    def _apart(self, index: int, op: Operator) -> float:
        """How unlike two ops' constants are: 0 if equal, about 1 or more if unrelated or absent."""
        ours, theirs = self.ours.constants(self.ours.ops[index]), self.theirs.constants(op)
        worst = []
        for position in ours.keys() & theirs.keys():
            a, b = real_values(ours[position]), real_values(theirs[position])
            if a is not None and b is not None and a.size == b.size:
                a, b = (each.ravel()[:_SAMPLED].astype(float) for each in (a, b))
                worst.append(math.sqrt(np.sum((a - b) ** 2) / (np.sum(a * a) or 1e-30)))
        return float(np.nan_to_num(max(worst, default=1), nan=1))


def _keys(layers: Layers, op: Operator, fed: list[int]) -> list[tuple[Any, ...]]:
    look = layers.look(op)
    sources = sorted(fed) if op.name in _COMMUTATIVE else fed
    return [("fed", look, *sources), ("named", op.name, layers.names(op)), ("looks", look)]


def _paired(ours: Sequence[Port], theirs: Sequence[Port]) -> list[tuple[Port, Port]]:
    """By name, then by shape, then by position."""
    found: dict[int, Port] = {}
    rules = (
        lambda a, b: a.name == b.name or a.tensor.name == b.tensor.name != "",
        lambda a, b: _extent(a.tensor.shape) == _extent(b.tensor.shape),
        lambda a, b: True,
    )
    left = list(theirs)
    for rule in rules:
        for a in ours:
            if a.position not in found and (b := next((b for b in left if rule(a, b)), None)):
                found[a.position] = b
                left.remove(b)
    return [(a, found[a.position]) for a in ours if a.position in found]


def _span(layers: Layers, port: Port) -> tuple[float, float] | None:
    """The real values that an input is quantized to, by the caller or by the first op."""
    ops = (layers.ops[n] for n in layers.readers[port.index] if layers.is_conversion(n))
    forms = (port.tensor, *(layers.tensors[i] for op in ops for i in op.outputs))
    if (tensor := next((each for each in forms if each.quantized), None)) is None:
        return None
    low, high = ((n - tensor.zero_point) * tensor.scale for n in dtypes.limits(tensor.type))
    return low, high
