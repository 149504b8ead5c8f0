"""What each op needs of the values of its operands: indices, divisors, shapes and axes.

An operand that decides an output's shape gets the value that yields the stored shape, because
TFLite Micro trusts that shape and later ops were built for it.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.model import dtypes, shapes
from litegauge.model.builder import constants
from litegauge.model.dtypes import Array
from litegauge.model.graph import Operator, Tensor
from litegauge.model.quantize import to_real
from litegauge.tensors.ranges.domain import Domain, between

# Far enough from 0 that a quotient or a logarithm stays moderate, even in float16.
_SMALLEST_FLOAT = 0.01


@dataclass(frozen=True)
class Use:
    """An op with its tensors."""

    op: Operator
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]

    def tensor(self, position: int) -> Tensor:
        if (tensor := self.inputs[position]) is None:
            raise IndexError(position)
        return tensor

    def shape(self, position: int = 0) -> Array:
        return np.array(self.tensor(position).shape, int)

    @property
    def out(self) -> Array:
        return np.array([max(n, 1) for n in self.outputs[0].shape], int)

    def constant(self, position: int) -> Array | None:
        tensor = self.tensor(position)
        return None if tensor.data is None else to_real(tensor.values, tensor).astype(float)


_Rule: TypeAlias = Callable[[Use], Domain | None]
_RULES: dict[tuple[str, int], _Rule] = {}


def _rule(ops: str, *positions: int) -> Callable[[_Rule], _Rule]:
    def register(rule: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(itertools.product(ops.split(), positions), rule))
        return rule

    return register


def _exactly(values: ArrayLike, reason: str) -> Domain:
    return between(values, values, reason)


def _index(rows: ArrayLike) -> Domain:
    sizes = np.asarray(rows)
    table = f"{sizes.item():,} entries" if sizes.size == 1 else "x".join(map(str, sizes))
    return between(0, np.maximum(sizes - 1, 0), f"indices into {table}", whole=True)


def _positive(tensor: Tensor, reason: str) -> Domain:
    step = tensor.scale if dtypes.is_integer(tensor.type) else _SMALLEST_FLOAT
    return between(step, np.inf, reason)


def _search(u: Use, position: int, candidates: Iterable[Sequence[int]], reason: str) -> Domain:
    """The first candidate that gives the stored output shapes, or else the very first."""
    tried = list(itertools.islice(candidates, 720))
    for values in tried:
        inputs = [*u.inputs[:position], constants.tensor(values), *u.inputs[position + 1 :]]
        try:
            if shapes.output_shapes(u.op, inputs) == [tensor.shape for tensor in u.outputs]:
                return _exactly(values, reason)
        except ValueError:
            continue
    return _exactly(tried[0], reason)


_rule("GATHER", 1)(lambda u: _index(u.shape()[u.op.option("axis")]))
_rule("EMBEDDING_LOOKUP", 0)(lambda u: _index(u.shape(1)[0]))
_rule("EMBEDDING_LOOKUP_SPARSE", 0)(lambda u: _index(u.shape(4)[0]))
_rule("GATHER_ND", 1)(lambda u: _index(u.shape()[: u.shape(1)[-1]]))
_rule("SCATTER_ND", 0)(lambda u: _index(u.out[: u.shape()[-1]]))
_rule("SPARSE_TO_DENSE", 0)(lambda u: _index(u.out))
_rule("ONE_HOT", 0)(lambda u: _index(u.out[u.op.option("axis")]))
_rule("ONE_HOT", 1)(lambda u: _exactly(u.out[u.op.option("axis")], "the depth"))
_rule("REVERSE_SEQUENCE", 1)(
    lambda u: between(1, u.shape()[u.op.option("seqDim")], "sequence lengths", whole=True)
)
_rule("DYNAMIC_UPDATE_SLICE", 2)(
    lambda u: between(0, u.shape(0) - u.shape(1), "where the update starts", whole=True)
)
_UNSORTED = " ".join(f"UNSORTED_SEGMENT_{kind}" for kind in ("SUM", "PROD", "MAX", "MIN"))
_rule(_UNSORTED, 1)(lambda u: _index(u.out[0]))
_rule(_UNSORTED, 2)(lambda u: _exactly(u.out[0], "the number of segments"))
_rule("SEGMENT_SUM", 1)(
    lambda u: _exactly(
        np.arange(u.shape()[0]) * min(u.out[0], u.shape()[0]) // u.shape()[0], "sorted segments"
    )
)

_rule("DIV FLOOR_DIV FLOOR_MOD STABLEHLO_DIVIDE STABLEHLO_REMAINDER", 1)(
    lambda u: _positive(u.tensor(1), "a divisor")
)
_rule("LOG STABLEHLO_LOG", 0)(lambda u: _positive(u.tensor(0), "under a logarithm"))
_rule("RSQRT STABLEHLO_RSQRT", 0)(lambda u: _positive(u.tensor(0), "under a root"))
_rule("SQRT", 0)(lambda u: between(0, np.inf, "under a root"))
_rule("RIGHT_SHIFT", 1)(
    lambda u: between(0, (dtypes.bits(u.tensor(0).type) or 8) - 1, "a shift", whole=True)
)

_SHAPE = "the output's shape"
_rule("TRANSPOSE_CONV CONV_3D_TRANSPOSE FILL RANDOM_UNIFORM RANDOM_STANDARD_NORMAL", 0)(
    lambda u: _exactly(u.out, _SHAPE)
)
_rule("SPARSE_TO_DENSE", 1)(lambda u: _exactly(u.out, _SHAPE))
_rule("SCATTER_ND SLICE", 2)(lambda u: _exactly(np.minimum(u.out, _room(u)), _SHAPE))
_rule("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", 1)(lambda u: _exactly(u.out[1:3], "the new size"))
_rule("TILE", 1)(lambda u: _exactly(np.maximum(u.out // u.shape(), 1), "the multiples"))
_rule("BROADCAST_ARGS", 0, 1)(lambda u: _exactly(1, "a shape that broadcasts"))
_rule("TOPK_V2 MULTINOMIAL", 1)(lambda u: _exactly(u.out[-1] if u.out.size else 1, "k"))
_NMS = "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5"
_rule(_NMS, 2)(lambda u: _exactly(u.out[0], "the number of boxes"))
_rule(_NMS, 3, 5)(lambda u: between(_SMALLEST_FLOAT, 1, "a threshold"))
_rule("RFFT2D", 1)(lambda u: _exactly([u.out[-2], max(2 * u.out[-1] - 2, 1)], "the FFT's lengths"))
_rule("SPLIT_V", 1)(lambda u: _exactly([t.shape[_cut(u)] for t in u.outputs], "the parts' sizes"))
_rule("SPLIT_V", 2)(lambda u: _exactly(_cut(u), "an axis"))
_rule("SPLIT", 0)(lambda u: _search(u, 0, ([i] for i in range(u.shape(1).size)), "an axis"))
_rule("EXPAND_DIMS", 1)(
    lambda u: _search(u, 1, ([i] for i in range(u.shape().size + 1)), "an axis")
)
_rule("TRANSPOSE", 1)(
    lambda u: _search(u, 1, itertools.permutations(range(u.shape().size)), "a permutation")
)
_rule("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", 1)(lambda u: _exactly(_blocks(u), "the block's shape"))
_rule("STRIDED_SLICE", 1)(lambda u: _exactly(_strided(u)[0], "where the slice starts"))
_rule("STRIDED_SLICE", 2)(lambda u: _exactly(_strided(u)[1], "where the slice ends"))
_rule("STRIDED_SLICE", 3)(lambda u: _exactly(_strided(u)[2], "the slice's strides"))
_rule("RANGE", 0)(lambda u: _exactly(_range(u)[0], "the start of a range"))
_rule("RANGE", 1)(lambda u: _exactly(_range(u)[1], "the limit of a range"))
_rule("RANGE", 2)(lambda u: _exactly(_range(u)[2], "the step of a range"))


def _room(u: Use) -> Array:
    return u.shape() if u.op.name == "SLICE" else u.out


def _cut(u: Use) -> int:
    """The axis along which the first output is shorter than the input."""
    axis = u.constant(2)
    return int(np.argmax(u.shape() != u.out) if axis is None else axis.item())


def _blocks(u: Use) -> Array:
    small, large = sorted((u.shape(), u.out), key=lambda shape: -shape[0])
    if (blocks := u.constant(1)) is not None:
        return blocks.astype(int)
    rank, batches = u.tensor(1).count, small[0] // large[0]
    options = itertools.product(range(1, min(batches, 64) + 1), repeat=min(rank, 2))
    fits = (b for b in options if math.prod(b) == batches)
    return np.array(min(fits, key=lambda b: abs(small[1 : 1 + rank] * b - large[1:][:rank]).sum()))


def _strided(u: Use) -> tuple[Array, Array, Array]:
    """Begin, end and strides: the constant ones as they are, the others to suit."""
    rank = u.tensor(1).count
    kept = [i for i in range(rank) if not u.op.option("shrinkAxisMask") >> i & 1]
    sizes = np.ones(rank)
    if len(kept) <= u.out.size:
        sizes[kept] = u.out[: len(kept)]
    return _progression(u.constant(1), u.constant(2), u.constant(3), sizes)


def _range(u: Use) -> tuple[Array, Array, Array]:
    return _progression(u.constant(0), u.constant(1), u.constant(2), np.array(u.out.prod()))


def _progression(
    start: Array | None, stop: Array | None, step: Array | None, count: Array
) -> tuple[Array, Array, Array]:
    if step is None and start is not None and stop is not None:
        step = np.copysign(np.maximum(np.ceil(abs(stop - start) / count), 1), stop - start)
    step = np.ones(count.shape) if step is None else step
    if start is None:
        start = np.where(step < 0, -count * step, 0) if stop is None else stop - count * step
    return start, start + count * step if stop is None else stop, step


@_rule("RESHAPE", 1)
def _new_shape(u: Use) -> Domain:
    shape, count = u.out, u.tensor(0).count
    if shape.size != u.tensor(1).count:
        shape = np.ones(u.tensor(1).count, int)
    if shape.prod() != count:  # The stored shape is a placeholder.
        place = (*(u.outputs[0].shape_signature or ()), -1).index(-1) % shape.size
        shape[place] = 1
        shape[place] = count // shape.prod()
    return _exactly(shape, _SHAPE)


@_rule("BROADCAST_TO", 1)
def _broadcast_shape(u: Use) -> Domain:
    ones = (1,) * u.tensor(1).count
    return _exactly(np.broadcast_shapes(ones, tuple(u.shape()), tuple(u.out)), _SHAPE)


@_rule("SLICE", 1)
def _slice_begin(u: Use) -> Domain:
    sizes = u.constant(2)
    spare = np.maximum(
        u.shape() - (u.out if sizes is None else np.where(sizes < 0, u.out, sizes)), 0
    )
    # A size of -1 runs to the end, so there the start decides the output's shape.
    low = 0 if sizes is None else np.where(sizes < 0, spare, 0)
    return between(low, spare, "where the slice starts", whole=True)


@_rule("PAD PADV2 MIRROR_PAD", 1)
def _paddings(u: Use) -> Domain:
    extra = np.maximum(u.out - u.shape(), 0) if u.out.size == u.shape().size else 0 * u.shape()
    return _exactly(np.stack([extra // 2, extra - extra // 2], 1), "the paddings")


@_rule("SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", 2)
def _edges(u: Use) -> Domain:
    small, large = (u.out, u.shape()) if u.op.name.startswith("SPACE") else (u.shape(), u.out)
    blocks = _blocks(u)
    extra = np.maximum(small[1:][: blocks.size] * blocks - large[1:][: blocks.size], 0)
    return _exactly(np.stack([extra // 2, extra - extra // 2], 1), "the paddings or crops")


@_rule(f"{shapes.REDUCTIONS} CUMSUM REVERSE_V2", 1)
def _axes(u: Use) -> Domain:
    rank, count = u.shape().size, u.tensor(1).count
    choose = itertools.combinations if count <= rank else itertools.combinations_with_replacement
    return _search(u, 1, reversed(list(choose(range(min(rank, 8)), count))), "an axis")


@_rule("POW STABLEHLO_POWER", 0)
def _base(u: Use) -> Domain | None:
    exponent = u.constant(1)
    if dtypes.is_integer(u.tensor(0).type):
        return None
    if exponent is not None and ((exponent >= 0) & (exponent % 1 == 0)).all():
        return None
    return _positive(u.tensor(0), "the base of a power")


@_rule("POW STABLEHLO_POWER", 1)
def _exponent(u: Use) -> Domain | None:
    # The kernel refuses a negative integer exponent, and a large one overflows.
    return between(0, 4, "an exponent") if dtypes.is_integer(u.tensor(1).type) else None


def is_choosy(op: Operator, position: int) -> bool:
    """Whether some values of this operand make the op fail."""
    return not op.custom and (op.name, position) in _RULES


def need(use: Use, position: int) -> Domain | None:
    """What the op itself needs of one operand, in that operand's shape."""
    if not is_choosy(use.op, position):
        return None
    try:
        with np.errstate(all="raise"):
            domain = _RULES[use.op.name, position](use)
    except (ArithmeticError, IndexError, TypeError, UsageError, ValueError):
        return None  # Placeholder shapes say nothing. If real ones do not fit, the runtime will.
    if domain is None:
        return None
    tensor = use.tensor(position)
    if domain.low.size == tensor.count:
        domain = domain.within(domain.low.reshape(tensor.shape), domain.high.reshape(tensor.shape))
    return domain.fitted(tensor.shape)
