"""Carry what is needed of an op's output back to one of its inputs."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes, shapes
from litegauge.model.dtypes import Array
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.op_rules import Use

# Past this many elements, a tensor gets one pair of bounds instead of one for each.
_MAX_TRACED = 2**16
# Ops that keep the order of the elements, and near enough their values.
_SAME = "RESHAPE SQUEEZE EXPAND_DIMS CAST QUANTIZE DEQUANTIZE FLOOR CEIL ROUND".split()  # noqa: SIM905
# The largest fraction that each rounding op is sure to drop.
_ROUNDS_DOWN = {"CAST": 0.99, "FLOOR": 0.99, "ROUND": 0.49, "CEIL": 0.0}
# Ops whose results are, or lie between, some elements of their data input.
_PICKS = """SLICE STRIDED_SLICE SPLIT SPLIT_V UNPACK TRANSPOSE GATHER GATHER_ND EMBEDDING_LOOKUP
    TILE BROADCAST_TO FILL PAD PADV2 MIRROR_PAD REVERSE_V2 REVERSE_SEQUENCE MEAN REDUCE_MAX
    REDUCE_MIN MAX_POOL_2D AVERAGE_POOL_2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH
    DEPTH_TO_SPACE""".split()  # noqa: SIM905


def pull(use: Use, position: int, needed: Sequence[Domain | None]) -> Domain | None:
    """What an operand must hold for the op's outputs to be as `needed`, if that is known."""
    if use.op.custom or not any(needed):
        return None
    try:
        with np.errstate(all="ignore"):
            domain = _moved(use, position, needed) or _computed(use, position, needed[0])
    except (ArithmeticError, IndexError, TypeError, UsageError, ValueError):
        return None  # Placeholder shapes need not fit together.
    if domain is None or np.isnan(domain.low).any() or np.isnan(domain.high).any():
        return None
    return domain.fitted(use.tensor(position).shape)


def _moved(u: Use, position: int, needed: Sequence[Domain | None]) -> Domain | None:
    """Through ops that only move elements, so that each column can index its own table."""
    joins = u.op.name in ("CONCATENATION", "PACK")
    if not joins and (u.op.name not in _SAME + _PICKS or position != shapes.data_input(u.op)):
        return None
    tensor, found = u.tensor(position), None
    small = max(each.count for each in (tensor, *u.outputs)) <= _MAX_TRACED
    origins = _origins(u, position) if small else None
    for number, domain in enumerate(needed):
        if domain is None:
            continue
        if origins is None or origins[number].size != u.outputs[number].count:
            domain = domain.tightest()
        else:
            # The spare last place takes the elements that come from other operands.
            low, high = np.full(tensor.count + 1, -np.inf), np.full(tensor.count + 1, np.inf)
            places, shape = origins[number].ravel(), u.outputs[number].shape
            np.maximum.at(low, places, np.broadcast_to(domain.low, shape).ravel())
            np.minimum.at(high, places, np.broadcast_to(domain.high, shape).ravel())
            low = np.minimum(low, high)
            domain = domain.within(low[:-1].reshape(tensor.shape), high[:-1].reshape(tensor.shape))
        found = found & domain if found else domain
    if found and u.op.name == "CAST":
        if tensor.quantized:  # A cast reads the stored values.
            bounds = (
                (bound - tensor.zero_point) * tensor.scale for bound in (found.low, found.high)
            )
            found = found.within(*bounds)
        found = replace(found, whole=found.whole or dtypes.is_integer(u.outputs[0].type))
    if found and found.whole and u.op.name in _ROUNDS_DOWN and dtypes.is_float(tensor.type):
        # Without the fractions above it, a scaled input would never reach the last index.
        found = found.within(found.low, np.floor(found.high) + _ROUNDS_DOWN[u.op.name])
    return found


def _origins(u: Use, position: int) -> list[Array] | None:
    """For each output, the place in the operand from which each of its elements comes."""
    name, axis = u.op.name, u.op.option("axis")
    places = np.arange(u.tensor(position).count).reshape(u.tensor(position).shape)
    if name in _SAME:
        return [places]
    if name in ("CONCATENATION", "PACK"):
        parts = [places if i == position else np.full(u.shape(i), -1) for i in range(len(u.inputs))]
        return [np.stack(parts, axis) if name == "PACK" else np.concatenate(parts, axis)]
    if name == "UNPACK":
        return list(np.moveaxis(places, axis, 0))
    others = [u.constant(i) for i in range(len(u.inputs)) if i != position]
    known = [each.astype(int) for each in others if each is not None]
    if len(known) < len(others):
        return None
    if name == "STRIDED_SLICE":
        return [np.asarray(places[shapes.strided_index(u.op, *(k.tolist() for k in known))])]
    if name == "SLICE":
        spans = zip(*known, strict=True)
        return [places[tuple(slice(a, None if n < 0 else a + n) for a, n in spans)]]
    if name in ("SPLIT", "SPLIT_V"):
        axis = known[-1].item()
        return np.split(places, np.cumsum([each.shape[axis] for each in u.outputs])[:-1], axis)
    if name == "GATHER" and not u.op.option("batchDims"):
        return [np.asarray(np.take(places, known[0], axis))]
    return [places.transpose(known[0])] if name == "TRANSPOSE" else None


def _computed(u: Use, position: int, out: Domain | None) -> Domain | None:
    """Through arithmetic, where bounds on the operand can guarantee bounds on the result."""
    if out is None:
        return None
    name, low, high = u.op.name, out.low, out.high
    signed = bool((low >= 0).all() and np.isinf(high).all())  # Only the sign matters.
    if name in ("SELECT", "SELECT_V2"):
        return out if position else None
    if name == "NEG":
        return out.within(-high, -low)
    if name in ("RELU", "RELU6", "LEAKY_RELU", "TANH", "SQRT"):
        return out if signed and (name not in ("RELU", "RELU6") or low.any()) else None
    if name in ("ABS", "SQUARE"):  # A float is all but never exactly 0, so its sign stays free.
        is_integer = dtypes.is_integer(u.tensor(0).type) and not u.tensor(0).quantized
        return out if is_integer and (name == "ABS" or (signed and low.any())) else None
    if name in ("SUM", "CUMSUM", "REDUCE_PROD"):
        return out.tightest() if signed and position == 0 else None
    if name not in ("ADD", "SUB", "MUL", "DIV", "FLOOR_DIV", "FLOOR_MOD", "MAXIMUM", "MINIMUM"):
        return None
    other = u.constant(1 - position) if u.tensor(1 - position).count <= _MAX_TRACED else None
    if name in ("MAXIMUM", "MINIMUM", "FLOOR_MOD"):
        # A clamped or wrapped index is safe already, but should still cover its table.
        is_safe = name != "MINIMUM" and other is not None and bool((other > 0).all())
        return (
            out
            if (out.bounded and not (name == "FLOOR_MOD" and position)) or (signed and not is_safe)
            else None
        )
    if other is None:
        if name == "ADD":
            return out.within(low / 2, high / 2)
        is_square = u.op.inputs[0] == u.op.inputs[1]
        return out if signed and name in ("MUL", "DIV") and not is_square else None
    if name == "ADD":
        return out.within(low - other, high - other)
    if name == "SUB":
        ends = (other - high, other - low) if position else (low + other, high + other)
        return out.within(*ends)
    if name != "MUL" and position:
        return out if signed and (other > 0).all() else None
    if name == "FLOOR_DIV" or (name == "DIV" and dtypes.is_integer(u.tensor(0).type)):
        return out.within(low * other, (high + 1) * other - 1) if (other > 0).all() else None
    factor = 1 / other if name == "MUL" else other
    if not math.isfinite(factor.sum()):
        return None
    scaled = out.within(
        np.minimum(low * factor, high * factor), np.maximum(low * factor, high * factor)
    )
    return replace(scaled, whole=False)
