"""Carry a domain back through ops that move, pick or round elements.

Where it can be told which input element each output element comes from, each keeps its own
bounds. So each column of one input can index its own table.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from litegauge.model import dtypes, shapes
from litegauge.model.bound_op import BoundOp
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.tensors.ranges.domain import MAX_ELEMENT_BOUNDS, Domain
from litegauge.tensors.ranges.operands import constant, input_shape

# Ops that keep the order of the elements, and near enough their values.
_KEEPS_ORDER = "RESHAPE SQUEEZE EXPAND_DIMS CAST QUANTIZE DEQUANTIZE FLOOR CEIL ROUND".split()  # noqa: SIM905
# Ops whose results are, or lie between, some elements of their data input.
_PICKS = """SLICE STRIDED_SLICE SPLIT SPLIT_V UNPACK TRANSPOSE GATHER GATHER_ND EMBEDDING_LOOKUP
    TILE BROADCAST_TO FILL PAD PADV2 MIRROR_PAD REVERSE_V2 REVERSE_SEQUENCE MEAN REDUCE_MAX
    REDUCE_MIN MAX_POOL_2D AVERAGE_POOL_2D RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SPACE_TO_DEPTH
    DEPTH_TO_SPACE""".split()  # noqa: SIM905
# Ops whose every input is data.
_JOINS = ("CONCATENATION", "PACK")
# The largest fraction that each rounding op is sure to drop.
_DROPPED_FRACTION = {"CAST": 0.99, "FLOOR": 0.99, "ROUND": 0.49, "CEIL": 0.0}
# The origin of an output element that comes from another input.
_ELSEWHERE = -1


def through_movement(
    bound: BoundOp, position: int, required: Sequence[Domain | None]
) -> Domain | None:
    """The domain of an input whose elements the op passes on. None for any other input or op."""
    if not _is_passed_on(bound, position):
        return None
    domain = _traced_back(bound, position, required)
    if domain is None:
        return None
    if bound.name == "CAST":
        domain = _before_cast(bound, position, domain)
    is_rounded = bound.name in _DROPPED_FRACTION and dtypes.is_float(bound.input(position).type)
    if is_rounded and domain.is_whole:
        # Without the fractions above it, a scaled input would never reach the last index.
        high = np.floor(domain.high) + _DROPPED_FRACTION[bound.name]
        return domain.with_bounds(domain.low, high)
    return domain


def _is_passed_on(bound: BoundOp, position: int) -> bool:
    if bound.name in _JOINS:
        return True
    passes_data_on = bound.name in _KEEPS_ORDER or bound.name in _PICKS
    return passes_data_on and position == shapes.data_input(bound.op)


def _before_cast(bound: BoundOp, position: int, domain: Domain) -> Domain:
    tensor = bound.input(position)
    if tensor.quantized:  # A cast reads the stored values, and a domain bounds the real ones.
        low = (domain.low - tensor.zero_point) * tensor.scale
        high = (domain.high - tensor.zero_point) * tensor.scale
        domain = domain.with_bounds(low, high)
    if dtypes.is_integer(bound.output.type):
        return structs.replace(domain, is_whole=True)
    return domain


def _traced_back(bound: BoundOp, position: int, required: Sequence[Domain | None]) -> Domain | None:
    """The bounds that all outputs together put on the input's elements."""
    largest = max(tensor.count for tensor in (bound.input(position), *bound.outputs))
    origins = _origins(bound, position) if largest <= MAX_ELEMENT_BOUNDS else None
    combined: Domain | None = None
    for number, domain in enumerate(required):
        if domain is None:
            continue
        output = bound.outputs[number]
        if origins is not None and origins[number].size == output.count:
            traced = _at_origins(domain, origins[number], output, bound.input(position))
        else:
            traced = domain.tightest()
        combined = traced if combined is None else combined & traced
    return combined


def _at_origins(domain: Domain, origins: Array, output: Tensor, operand: Tensor) -> Domain:
    """Give each element of `operand` the bounds of all the output elements that come from it."""
    # The spare last place takes the elements whose origin is _ELSEWHERE.
    low = np.full(operand.count + 1, -np.inf)
    high = np.full(operand.count + 1, np.inf)
    np.maximum.at(low, origins.ravel(), np.broadcast_to(domain.low, output.shape).ravel())
    np.minimum.at(high, origins.ravel(), np.broadcast_to(domain.high, output.shape).ravel())
    low = np.minimum(low, high)
    return domain.with_bounds(low[:-1].reshape(operand.shape), high[:-1].reshape(operand.shape))


def _origins(bound: BoundOp, position: int) -> list[Array] | None:
    """For each output, the flat index in the input from which each of its elements comes.

    This applies the op to an array of those indices. None if that cannot be done here.
    """
    tensor = bound.input(position)
    places = np.arange(tensor.count).reshape(tensor.shape)
    if bound.name in _KEEPS_ORDER:
        return [places]
    if bound.name in _JOINS:
        return [_joined(bound, position, places)]
    if bound.name == "UNPACK":
        return list(np.moveaxis(places, bound.option("axis"), 0))
    others = [constant(bound, other) for other in range(len(bound.inputs)) if other != position]
    arguments = [values.astype(int) for values in others if values is not None]
    if len(arguments) < len(others):
        return None
    return _picked(bound, places, arguments)


def _joined(bound: BoundOp, position: int, places: Array) -> Array:
    pieces = [np.full(input_shape(bound, each), _ELSEWHERE) for each in range(len(bound.inputs))]
    pieces[position] = places
    if bound.name == "PACK":
        return np.stack(pieces, bound.option("axis"))
    return np.concatenate(pieces, bound.option("axis"))


def _picked(bound: BoundOp, places: Array, arguments: list[Array]) -> list[Array] | None:
    """Apply a picking op to `places`. `arguments` are the op's other inputs, in order."""
    if bound.name == "STRIDED_SLICE":
        as_lists = [values.tolist() for values in arguments]
        return [np.asarray(places[shapes.strided_index(bound.op, *as_lists)])]
    if bound.name == "SLICE":
        by_axis = np.transpose(arguments)
        index = [_extent(begin, size) for begin, size in by_axis]
        return [places[tuple(index)]]
    if bound.name in ("SPLIT", "SPLIT_V"):
        axis = arguments[-1].item()
        ends = np.cumsum([output.shape[axis] for output in bound.outputs])
        return np.split(places, ends[:-1], axis)
    if bound.name == "GATHER" and not bound.option("batchDims"):
        return [np.asarray(np.take(places, arguments[0], bound.option("axis")))]
    if bound.name == "TRANSPOSE":
        return [places.transpose(arguments[0])]
    return None


def _extent(begin: int, size: int) -> slice:
    """One axis of a SLICE, where a size of -1 runs to the end."""
    return slice(begin, None if size < 0 else begin + size)
