"""Compare the values that two files hold for one tensor."""

import sys
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, replace

from litegauge.accuracy.diff_tensors.result import TensorDiff
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor, squeezed
from litegauge.numerics.metrics import OutputCheck, holds_scores, normalizer
from litegauge.numerics.output_tolerances import without_model
from litegauge.numerics.tolerance import Tolerance
from litegauge.tensors.formats.read import Item
from litegauge.units import dims

_BLOCK_ELEMENTS = 2**20
# numpy's kinds of dtype.
_RAW_KINDS = "biufc"  # Booleans and numbers, which raw bytes can hold.
_REAL_KINDS = "iuf"
_NOT_TENSOR_KINDS = "VMm"  # Records, dates and durations.


class CheckedTensor(NamedTuple):
    """A tensor's errors, and whether its two shapes let the values be compared at all."""

    diff: TensorDiff
    has_same_layout: bool


def check_tensor(
    name: str | None, base_item: Item, test_item: Item, tolerance: Tolerance | None
) -> CheckedTensor:
    """Compare two items. Without a `tolerance`, their types choose one."""
    name = "values" if name is None else name
    base = _values(base_item, test_item)
    test = _values(test_item, base_item)
    if base_item.is_text:
        base = _as_precise_as(base, test)
    if test_item.is_text:
        test = _as_precise_as(test, base)
    if not _have_same_layout(base, test):
        return CheckedTensor(_shape_mismatch(name, base, test), has_same_layout=False)

    if tolerance is None:
        sides = ((base_item, base), (test_item, test))
        typed = [values for item, values in sides if not item.is_text]
        tolerance = without_model(base, test, typed)
    shape = max(base.shape, test.shape, key=len)
    diff = _compare_in_blocks(name, base.reshape(shape), test.reshape(shape), tolerance)
    return CheckedTensor(diff, has_same_layout=True)


def _values(item: Item, other: Item) -> Array:
    """An item's values. Raw bytes take the type of the array that they are compared with."""
    if item.raw is not None and other.arrays:
        dtype = other.arrays[0].dtype
        if dtype.kind in _RAW_KINDS and len(item.raw) % dtype.itemsize == 0:
            return np.frombuffer(item.raw, dtype)
    values = item.values()
    # To numpy, an added float type such as bfloat16 is a record.
    if values.dtype.kind in _NOT_TENSOR_KINDS and "float" not in values.dtype.name:
        raise UsageError(f"{item} holds {values.dtype} values, which are not a tensor's")
    return np.char.encode(values) if values.dtype.kind == "U" else values


def _as_precise_as(from_text: Array, other: Array) -> Array:
    """Text holds no type. Beside float32 values, its digits are those of float32 values too."""
    if from_text.dtype != np.float64 or other.dtype != np.float32:
        return from_text
    with np.errstate(over="ignore"):
        return from_text.astype(np.float32)


def _have_same_layout(base: Array, test: Array) -> bool:
    """Dimensions of 1 do not matter, and a flat array fits any shape of its size."""
    if base.size != test.size:
        return False
    base_sizes = squeezed(base.shape)
    test_sizes = squeezed(test.shape)
    return base_sizes == test_sizes or len(base_sizes) <= 1 or len(test_sizes) <= 1


def _shape_mismatch(name: str, base: Array, test: Array) -> TensorDiff:
    return TensorDiff(
        name=name,
        shape=list(base.shape),
        verdict="mismatch",
        finding=f"'{name}' has the shape {dims(test.shape)}, not {dims(base.shape)}",
        **asdict(OutputCheck().errors()),
    )


def _compare_in_blocks(name: str, base: Array, test: Array, tolerance: Tolerance) -> TensorDiff:
    """Go block by block, so that a large file needs little memory beyond its own."""
    scores = _are_class_scores(base, test)
    row_length = base.shape[-1] if scores else 1
    block_length = _BLOCK_ELEMENTS // row_length * row_length  # A block holds whole rows.
    check = OutputCheck(scores=scores)
    tensor = Tensor(name, "", ())
    flat_base = base.reshape(-1)
    flat_test = test.reshape(-1)
    finding = None
    for start in range(0, base.size, block_length):
        base_block = flat_base[start : start + block_length].reshape(-1, row_length)
        test_block = flat_test[start : start + block_length].reshape(-1, row_length)
        problem = check.judge(base_block, test_block, tensor, lambda: tolerance, start)
        finding = finding or problem

    # The check took each block for a case, but the figures must be those of one case.
    by_block = check.errors()
    divisor = normalizer(base)
    errors = replace(
        by_block,
        normalized_l2_error=check.root_mean_square / divisor,
        normalized_max_diff=min(by_block.max_error / divisor, sys.float_info.max),
        worst_case=0,
        worst_index=by_block.worst_case * block_length + by_block.worst_index,
    )
    return TensorDiff(
        name=name, shape=list(base.shape), verdict=check.verdict, finding=finding, **asdict(errors)
    )


def _are_class_scores(base: Array, test: Array) -> bool:
    if base.dtype.kind not in _REAL_KINDS or test.dtype.kind not in _REAL_KINDS:
        return False
    # Only the shape decides, since a file's type need not be the model's.
    return holds_scores(base.shape, "float32") and base.shape[-1] <= _BLOCK_ELEMENTS
