"""The tensors that two models both compute, and how each stores them."""

from collections.abc import Iterator
from dataclasses import dataclass

from litegauge.accuracy.diff.vs_model.op_matching import Layers, Twin
from litegauge.accuracy.diff.vs_model.quantization_noise import Noise, changed, stored_alike
from litegauge.model import dtypes
from litegauge.model.graph import ABSENT, Tensor


class End:
    """A tensor in one model, with the op that makes it."""

    def __init__(self, layers: Layers, index: int) -> None:
        self.index, self.tensor = index, layers.tensors[index]
        self.op = layers.maker.get(index)
        self.constants: dict[int, Tensor] = {}
        self.operands = [self.tensor]  # What the op writes and reads, as stored.
        if self.op is not None:
            op = layers.ops[self.op]
            self.constants = layers.constants(op)
            self.operands += [layers.tensors[i] for i in layers.sources(op)]
            self.operands += self.constants.values()


@dataclass
class Link:
    """`row` is the first model's op. The `led` model goes on from the `free` one's values.

    A link that is not `matched` joins two outputs whose ops differ. One that is not `settled`
    counts only while its two ends agree. `group` holds the led ops since the links before it.
    """

    row: int
    led: End
    free: End
    matched: bool
    settled: bool
    group: tuple[int, ...] = ()
    noise: Noise | None = None

    @property
    def is_numeric(self) -> bool:
        """Whether both ends stand for real values, and not for indices, truths or strings."""
        ends = self.led.tensor, self.free.tensor
        return all(each.quantized or dtypes.is_float(each.type) for each in ends)

    @property
    def is_requantized(self) -> bool:
        return not all(map(stored_alike, self.led.operands, self.free.operands))

    def new_noise(self) -> Noise:
        led, free = self.led.tensor, self.free.tensor
        operands = (*self.led.operands, *self.free.operands)
        bits = min(dtypes.bits(each.type) or 64 for each in operands)
        return Noise(free, bits, step=free.quantized + led.quantized * led.scale / free.scale)

    def changed_constant(self) -> str | None:
        """Weights may differ in a way that no case shows."""
        problems = (
            changed(tensor, self.free.constants[position], requantized=self.noise is not None)
            for position, tensor in self.led.constants.items()
            if position in self.free.constants
        )
        return next(filter(None, problems), None)


def is_swapped(twin: Twin) -> bool:
    """Whether the second model is led. Values pass without loss only to the more precise one."""

    def coarseness(layers: Layers) -> float:
        made = [layers.tensors[index] for index in layers.maker]
        return sum(t.quantized / (dtypes.bits(t.type) or 64) for t in made) / max(len(made), 1)

    return coarseness(twin.ours) > coarseness(twin.theirs)


def find_links(twin: Twin) -> dict[int, Link]:
    """By the led model's tensor index."""
    pairs = {a: (b, True, settled) for a, b, settled in _matched(twin)}
    for first, second in twin.outputs:
        inner = set(twin.theirs.forms(second.index))
        known = [a for a in twin.ours.forms(first.index) if a in pairs and pairs[a][0] in inner]
        if known:
            pairs[known[0]] = pairs[known[0]][0], True, True
        else:
            pairs[first.index] = second.index, False, True
    found, swapped = {}, is_swapped(twin)
    for a, (b, matched, settled) in pairs.items():
        ours, theirs = End(twin.ours, a), End(twin.theirs, b)
        led, free = (theirs, ours) if swapped else (ours, theirs)
        if ours.op is not None:
            found[led.index] = Link(ours.op, led, free, matched, settled)
    return found


def _matched(twin: Twin) -> Iterator[tuple[int, int, bool]]:
    """Before an op without a match, values may differ: an export may have folded that op in."""
    sides = (twin.ours, set(twin.ops)), (twin.theirs, set(twin.ops.values()))
    for indices in twin.ops.items():
        outputs = [layers.ops[at].outputs for (layers, _), at in zip(sides, indices, strict=True)]
        settled = all(
            reader in matched or layers.is_conversion(reader)
            for (layers, matched), made in zip(sides, outputs, strict=True)
            for tensor in made
            for reader in layers.readers[layers.root(tensor)]
        )
        yield from ((a, b, settled) for a, b in zip(*outputs, strict=False) if ABSENT not in (a, b))
