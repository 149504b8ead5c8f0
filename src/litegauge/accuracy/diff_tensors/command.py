"""diff-tensors: compare two tensor files, with no model."""

import os
import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from msgspec.structs import asdict
from numpy.typing import ArrayLike

from litegauge.accuracy.diff_tensors.result import DiffTensorsResult, TensorDiff
from litegauge.errors import UsageError, choices
from litegauge.files import PathLike
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.numerics.metrics import OutputCheck, holds_scores, normalizer
from litegauge.numerics.output_tolerances import without_model
from litegauge.numerics.tolerance import Tolerance, user_tolerance
from litegauge.numerics.verdicts import worst
from litegauge.session.machine import local_machine
from litegauge.tensors.formats.read import Item, read_tensors
from litegauge.units import dims, listed

Tensors: TypeAlias = PathLike | Mapping[str, ArrayLike] | Array
_BLOCK = 2**20


def diff_tensors(
    base: Tensors,
    test: Tensors,
    *,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
) -> DiffTensorsResult:
    """Compare the tensors of two files, or of mappings from names to arrays, by name.

    By default 8-bit and 16-bit integers may differ by 1, and floats by 0.01% of the largest.
    """
    tolerance = user_tolerance(strict, atol, rtol)
    ours, theirs = _read(base, "base"), _read(test, "test")
    sources = [next(iter(each.values())).source for each in (ours, theirs)]
    if len(ours) == len(theirs) == 1 and (None in ours or None in theirs):
        name = next(iter(ours)) or next(iter(theirs))
        ours, theirs = ({name: next(iter(each.values()))} for each in (ours, theirs))
    if not ours.keys() & theirs.keys():
        raise _nothing(ours, theirs, sources)
    found = [_compare(item, theirs[n], n, tolerance) for n, item in ours.items() if n in theirs]
    if not any(each.elements or not fits for each, fits in found):
        raise UsageError("nothing was compared: the tensors hold no values")
    only = [[str(name) for name in a if name not in b] for a, b in ((ours, theirs), (theirs, ours))]
    is_hopeless = any(only) or any(each.non_finite or not fits for each, fits in found)
    return DiffTensorsResult(
        model=None,
        settings={
            "strict": strict,
            "atol": tolerance and tolerance.atol,
            "rtol": tolerance and tolerance.rtol,
        },
        host=local_machine(),
        warnings=[],
        base=sources[0],
        test=sources[1],
        verdict="mismatch" if any(only) else worst(each.verdict for each, _ in found),
        passing_atol=None if is_hopeless else max(each.max_error for each, _ in found),
        tensors=[each for each, _ in found],
        only_in_base=only[0],
        only_in_test=only[1],
    )


def _read(source: Tensors, role: str) -> dict[str | None, Item]:
    if isinstance(source, str | os.PathLike):
        return {item.name: item for item in read_tensors(source)}
    named: Mapping[Any, Any] = source if isinstance(source, Mapping) else {None: source}
    try:
        arrays = {key and str(key): np.asarray(values) for key, values in named.items()}
    except ValueError:
        raise UsageError(f"the {role} values are not regular arrays") from None
    if not arrays:
        raise UsageError(f"{role} holds no tensors")
    return {name: Item(role, name, (values,)) for name, values in arrays.items()}


def _nothing(
    ours: Mapping[str | None, Item], theirs: Mapping[str | None, Item], sources: list[str]
) -> UsageError:
    held = [
        listed(f"'{n}'" if n else "one unnamed tensor" for n in each) for each in (ours, theirs)
    ]
    hint = choices(str(next(iter(theirs))), [name for name in ours if name])
    return UsageError(
        f"nothing was compared: {sources[0]} holds {held[0]}, but {sources[1]} holds {held[1]}",
        hint if hint.startswith("Did") else "Tensors are matched by name.",
    )


def _values(item: Item, other: Item) -> Array:
    """Raw bytes take the type of the array that they are compared with."""
    if isinstance(item.content, bytes | memoryview) and isinstance(other.content, tuple):
        dtype = other.content[0].dtype
        if dtype.kind in "biufc" and len(item.content) % dtype.itemsize == 0:
            return np.frombuffer(item.content, dtype)
    values = item.values()
    if values.dtype.kind in "VMm" and "float" not in values.dtype.name:
        raise UsageError(f"{item} holds {values.dtype} values, which are not a tensor's")
    return np.char.encode(values) if values.dtype.kind == "U" else values


def _compare(
    ours: Item, theirs: Item, name: str | None, tolerance: Tolerance | None
) -> tuple[TensorDiff, bool]:
    """The difference, and whether the two have the same layout."""
    base, test = _values(ours, theirs), _values(theirs, ours)
    # Text holds no type. Its digits are those of the float32 values in the other file.
    if isinstance(ours.content, list) and test.dtype == np.float32 and base.dtype == float:
        base = _narrowed(base)
    if isinstance(theirs.content, list) and base.dtype == np.float32 and test.dtype == float:
        test = _narrowed(test)
    name = "values" if name is None else name
    extents = [[n for n in each.shape if n != 1] for each in (base, test)]
    fits = base.size == test.size and (extents[0] == extents[1] or min(map(len, extents)) < 2)
    shape = max(base.shape, test.shape, key=len) if fits else base.shape
    if fits:
        sides = ((ours, base), (theirs, test))
        typed = [values for item, values in sides if not isinstance(item.content, list)]
        usual = tolerance or without_model(base, test, typed)
        figures = _figures(base.reshape(shape), test.reshape(shape), name, usual)
    else:
        finding = f"'{name}' has the shape {dims(test.shape)}, not {dims(shape)}"
        figures = asdict(OutputCheck().errors()) | {"verdict": "mismatch", "finding": finding}
    return TensorDiff(name=name, shape=list(shape), **figures), fits


def _figures(base: Array, test: Array, name: str, allowed: Tolerance) -> dict[str, Any]:
    """Go block by block, so that a large file needs little memory beyond its own."""
    is_number = base.dtype.kind in "iuf" and test.dtype.kind in "iuf"
    scores = is_number and holds_scores(base.shape, "float32") and base.shape[-1] <= _BLOCK
    width = base.shape[-1] if scores else 1
    check, tensor = OutputCheck(scores=scores), Tensor(name, "", ())
    flat, step, finding = (base.reshape(-1), test.reshape(-1)), _BLOCK // width * width, None
    for start in range(0, base.size, step):
        a, b = (each[start : start + step].reshape(-1, width) for each in flat)
        found = check.judge(a, b, tensor, lambda: allowed, start)
        finding = finding or found
    errors, divisor = check.errors(), normalizer(base)
    return asdict(errors) | {
        "normalized_l2_error": check.root_mean_square / divisor,
        "normalized_max_diff": min(errors.max_error / divisor, sys.float_info.max),
        "worst_case": 0,
        "worst_index": errors.worst_case * step + errors.worst_index,
        "verdict": check.verdict,
        "finding": finding,
    }


def _narrowed(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return values.astype(np.float32)
