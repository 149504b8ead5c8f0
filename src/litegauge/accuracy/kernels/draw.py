"""The choices from which a recipe makes one case.

Each choice has a name and is a whole number of which 0 is the simplest. So lowering any of them
gives another valid case, which is all that shrinking needs to know about an op.
"""

import math
import random
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from litegauge.model import dtypes
from litegauge.model.builder.builder import Builder
from litegauge.model.builder.node import Node
from litegauge.model.dtypes import Array
from litegauge.model.quantize import scale_and_zero_point, symmetric_scale, to_stored

T = TypeVar("T")
Shape: TypeAlias = tuple[int, ...]
Span: TypeAlias = tuple[float, float]

# Real ranges like those that calibration finds: centred, after a ReLU, or lopsided.
_HIGHS = (1.0, 0.37, 0.81, 1.7, 2.0, 2.9, 4.3, 6.0, 9.5)
_LOWS = (-1.0, 0.0, -0.13, -0.6, -1.0, -1.9)  # As multiples of the high end.
_HEADROOMS = (1.0, 0.83, 1.0, 1.21, 0.55)  # Below 1, some outputs saturate.
_CLAMPS = {"none": (-math.inf, math.inf), "relu": (0, math.inf), "relu6": (0, 6)}
_CLAMPS["relu_n1_to_1"] = (-1, 1)


class Draw:
    """Makes random choices, or replays `fixed` ones. `salt` changes only the tensors' values."""

    def __init__(
        self, op: str, type: str, key: str, fixed: Mapping[str, int] | None, salt: int
    ) -> None:
        self.op, self.type = op, type
        self.builder = Builder()
        self.choices: dict[str, int] = {}
        self.inputs: list[Array] = []
        self.options: dict[str, Any] = {}
        self.random = np.random.default_rng((zlib.crc32(key.encode()), salt))
        self._chance, self._fixed = random.Random(key).random, fixed

    def number(self, name: str, low: int, high: int, *, skew: float = 1.0) -> int:
        """From `low` to `high` inclusive. A `skew` above 1 favours the low end."""
        if self._fixed is None:
            offset = int(self._chance() ** skew * (high - low + 1))
        else:
            offset = min(self._fixed.get(name, 0), high - low)
        self.choices[name] = offset
        return low + offset

    def size(self, name: str, high: int) -> int:
        """Mostly small, but at times past a vector's width and not a multiple of it."""
        return self.number(name, 1, high, skew=2)

    def pick(self, name: str, options: Sequence[T]) -> T:
        return options[self.number(name, 0, len(options) - 1)]

    def flag(self, name: str) -> bool:
        return self.pick(name, (False, True))

    def pair(self, name: str, high: int) -> tuple[int, int]:
        return self.size(f"{name} height", high), self.size(f"{name} width", high)

    def shape(self, lowest_rank: int = 1, highest_rank: int = 4) -> Shape:
        rank = self.number("rank", lowest_rank, highest_rank)
        return tuple(self.size(f"dimension {-i}", 40 if i == 1 else 6) for i in range(rank, 0, -1))

    def axis(self, rank: int) -> int:
        return self.number("axis", 0, rank - 1) - rank * self.flag("negative axis")

    def activation(self) -> str:
        return self.pick("activation", ("none", *_CLAMPS))

    def span(self, name: str = "input") -> Span:
        high = self.pick(f"{name} high", _HIGHS)
        return high * self.pick(f"{name} low", _LOWS), high

    def scaling(self, span: Span, type: str | None = None) -> dict[str, Any]:
        """The keywords that quantize a real range as the converter does."""
        low, high, type = min(span[0], 0), max(span[1], 0), type or self.type
        if type == "int8":
            scale, zero_point = scale_and_zero_point(low, max(high, low + 1e-3), type)
            return {"scale": scale, "zero_point": zero_point}
        return {"scale": symmetric_scale(low, high, type)} if type == "int16" else {}

    def output(self, span: Span, activation: str = "none") -> dict[str, Any]:
        """The scaling for results in about this range."""
        if self.type == "float32":
            return {}
        low, high = np.clip(
            np.multiply(span, self.pick("headroom", _HEADROOMS)), *_CLAMPS[activation]
        )
        return self.scaling((low, high) if high - low > 0.05 else span)

    def input(self, shape: Sequence[int], span: Span, type: str | None = None) -> Node:
        """An input with values over `span`, of which about one in ten lies at an end of it."""
        type = type or self.type
        node = self.builder.input(shape, type, **self.scaling(span, type))
        margin = (span[1] - span[0]) / 20
        real = self.random.uniform(span[0] - margin, span[1] + margin, shape).clip(*span)
        self.inputs.append(to_stored(np.asarray(real), node.tensor))
        return node

    def indices(self, shape: Shape, count: int) -> Node:
        self.inputs.append(self.random.integers(0, count, shape, dtypes.numpy_type("int32")))
        return self.builder.input(shape, "int32")

    def weights(self, *shape: int, reach: float = 1.0) -> Array:
        return self.random.uniform(-reach, reach, shape)

    def make(self, *operands: Any, **keywords: Any) -> Any:
        """Add the op itself."""
        of_output = ("scale", "zero_point", "dtype", "intermediates")
        self.options = {key: value for key, value in keywords.items() if key not in of_output}
        return self.builder.op(self.op, *operands, **keywords)


Recipe: TypeAlias = Callable[[Draw], Any]
TYPES = ("float32", "int8", "int16")
RECIPES: dict[str, tuple[Recipe, Sequence[str]]] = {}


def recipe(ops: str, types: Sequence[str] = TYPES) -> Callable[[Recipe], Recipe]:
    """Register how to make these ops, for the types in which the reference kernels have them."""

    def register(function: Recipe) -> Recipe:
        RECIPES.update(dict.fromkeys(ops.split(), (function, types)))
        return function

    return register
