"""The random choices from which a recipe makes one case.

Each choice has a name, and is a whole number of which 0 is the simplest. So lowering any of them
gives another valid case, which is all that `minimize` needs to know about an op.

A choice about an axis is named after the axis counted from the end. It then keeps its meaning
when the rank is lowered.
"""

import math
import random
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from litegauge.model import dtypes
from litegauge.model.builder.builder import Builder
from litegauge.model.builder.node import Node
from litegauge.model.dtypes import Array
from litegauge.model.quantize import scale_and_zero_point, symmetric_scale, to_stored

Shape: TypeAlias = tuple[int, ...]
_Item = TypeVar("_Item")

_MAX_LAST_DIMENSION = 40
_MAX_OTHER_DIMENSION = 6
# Real ranges like those that calibration finds: centred, after a ReLU, or lopsided.
_HIGHS = (1.0, 0.37, 0.81, 1.7, 2.0, 2.9, 4.3, 6.0, 9.5)
_LOWS = (-1.0, 0.0, -0.13, -0.6, -1.0, -1.9)  # As multiples of the high end.
_HEADROOMS = (1.0, 0.83, 1.0, 1.21, 0.55)  # Below 1, some outputs saturate.
_MIN_OUTPUT_WIDTH = 0.05  # An activation that leaves less of the range does not narrow it.
_MIN_INT8_WIDTH = 1e-3
_ACTIVATION_BOUNDS = {
    "none": (-math.inf, math.inf),
    "relu": (0, math.inf),
    "relu6": (0, 6),
    "relu_n1_to_1": (-1, 1),
}
# The keywords of `Builder.op` that describe tensors, and are not options of the op.
_TENSOR_KEYWORDS = ("scale", "zero_point", "dtype", "intermediates")


class RealRange(NamedTuple):
    """A range of real values."""

    low: float
    high: float


class Draw:
    """Makes a recipe's choices and tensors, and builds its model.

    A seed must give the same case in every release. So a recipe may never change the order of
    its calls, each of which takes the next random numbers.

    Args:
        op: The op to make, such as "CONV_2D".
        type: The type of its main input.
        key: The seed of both the choices and the values.
        replayed: Choices to repeat in place of random ones. Any that is missing is 0.
        salt: Changes the tensors' values, but no choice.
    """

    def __init__(
        self, op: str, type: str, key: str, replayed: Mapping[str, int] | None, salt: int
    ) -> None:
        self.op = op
        self.type = type
        self.builder = Builder()
        self.choices: dict[str, int] = {}
        self.inputs: list[Array] = []  # The values of the model's inputs.
        self.options: dict[str, Any] = {}  # The op's options, for the case's description.
        self._replayed = replayed
        self._choice_generator = random.Random(key)
        self._value_generator = np.random.default_rng((zlib.crc32(key.encode()), salt))

    def number(self, name: str, low: int, high: int, *, skew: float = 1.0) -> int:
        """Choose from `low` to `high` inclusive. A `skew` above 1 favours the low end."""
        if self._replayed is None:
            offset = int(self._choice_generator.random() ** skew * (high - low + 1))
        else:
            offset = min(self._replayed.get(name, 0), high - low)
        self.choices[name] = offset
        return low + offset

    def size(self, name: str, high: int) -> int:
        """Choose a size: mostly small, but at times past a vector's width and no multiple of it."""
        return self.number(name, 1, high, skew=2)

    def pick(self, name: str, items: Sequence[_Item]) -> _Item:
        """Choose one of `items`, of which the first is the simplest. A repeat adds weight."""
        return items[self.number(name, 0, len(items) - 1)]

    def flag(self, name: str) -> bool:
        """Choose yes or no."""
        return self.pick(name, (False, True))

    def size_2d(self, name: str, high: int) -> tuple[int, int]:
        """Choose a height and a width."""
        return self.size(f"{name} height", high), self.size(f"{name} width", high)

    def shape(self, min_rank: int = 1, max_rank: int = 4) -> Shape:
        """Choose a shape. Its last dimension, along which kernels vectorize, may be long."""
        rank = self.number("rank", min_rank, max_rank)
        outer = [self.size(f"dimension {axis}", _MAX_OTHER_DIMENSION) for axis in range(-rank, -1)]
        return (*outer, self.size("dimension -1", _MAX_LAST_DIMENSION))

    def axis(self, rank: int) -> int:
        """Choose an axis, which may be counted from the end."""
        axis = self.number("axis", 0, rank - 1)
        return axis - rank if self.flag("negative axis") else axis

    def activation(self) -> str:
        """Choose a fused activation. "none" is twice as likely as each other."""
        return self.pick("activation", ("none", *_ACTIVATION_BOUNDS))

    def span(self, name: str = "input") -> RealRange:
        """Choose the range of a tensor's real values."""
        high = self.pick(f"{name} high", _HIGHS)
        return RealRange(high * self.pick(f"{name} low", _LOWS), high)

    def scaling(self, span: RealRange, type: str | None = None) -> dict[str, Any]:
        """The builder's keywords that quantize `span` as the converter does. Floats need none."""
        type = type or self.type
        low = min(span.low, 0)
        high = max(span.high, 0)
        if type == "int8":
            scale, zero_point = scale_and_zero_point(low, max(high, low + _MIN_INT8_WIDTH), type)
            return {"scale": scale, "zero_point": zero_point}
        if type == "int16":
            return {"scale": symmetric_scale(low, high, type)}
        return {}

    def output_scaling(self, span: RealRange, activation: str = "none") -> dict[str, Any]:
        """Choose the `scaling` for results that lie in about `span` before the activation."""
        if self.type == "float32":
            return {}
        headroom = self.pick("headroom", _HEADROOMS)
        low, high = np.clip(np.multiply(span, headroom), *_ACTIVATION_BOUNDS[activation])
        return self.scaling(RealRange(low, high) if high - low > _MIN_OUTPUT_WIDTH else span)

    def input(self, shape: Sequence[int], span: RealRange | None = None) -> Node:
        """Add an input with values over `span`, of which about one in ten lies at an end of it.

        Without a `span`, one is chosen.
        """
        if span is None:
            span = self.span()
        node = self.builder.input(shape, self.type, **self.scaling(span))
        margin = (span.high - span.low) / 20
        real = self.uniform(shape, RealRange(span.low - margin, span.high + margin)).clip(*span)
        self.inputs.append(to_stored(np.asarray(real), node.tensor))
        return node

    def indices(self, shape: Shape, count: int) -> Node:
        """Add an int32 input with values from 0 to `count` - 1."""
        values = self._value_generator.integers(0, count, shape, dtypes.numpy_type("int32"))
        self.inputs.append(values)
        return self.builder.input(shape, "int32")

    def uniform(self, shape: Sequence[int], span: RealRange) -> Array:
        """Draw real values over `span`."""
        return self._value_generator.uniform(span.low, span.high, shape)

    def weights(self, *shape: int, limit: float = 1.0) -> Array:
        """Draw the real values of a constant, from -`limit` to `limit`."""
        return self.uniform(shape, RealRange(-limit, limit))

    def add_op(self, *operands: Any, **keywords: Any) -> Any:
        """Add the op itself. The arguments and the result are those of `Builder.op`."""
        self.options = {
            name: value for name, value in keywords.items() if name not in _TENSOR_KEYWORDS
        }
        return self.builder.op(self.op, *operands, **keywords)
