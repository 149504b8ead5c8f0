"""Compare outputs with expected ones, and say where they part."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from litegauge.numerics.mismatch import describe_difference
from litegauge.numerics.tolerance import Tolerance, user_tolerance

Outputs: TypeAlias = ArrayLike | Sequence[ArrayLike] | Mapping[str, ArrayLike]


def assert_outputs_close(
    actual: Outputs, expected: Outputs, *, atol: float = 0.0, rtol: float = 0.0
) -> None:
    """Fail unless the shapes are equal and |actual - expected| <= atol + rtol * |expected|.

    Each side is an array, a list of arrays, or a dict such as `result.arrays`. Integers never
    wrap around, and NaN equals NaN.
    """
    __tracebackhide__ = True
    tolerance = user_tolerance(None, atol, rtol) or Tolerance()
    ours, theirs = _named(actual, expected), _named(expected, actual)
    if ours.keys() != theirs.keys():
        raise AssertionError(f"expected {', '.join(theirs)}; found {', '.join(ours) or 'none'}")
    if not ours or all(isinstance(side, list | tuple) and not side for side in (actual, expected)):
        raise AssertionError("there are no outputs to compare")
    for name, wanted in theirs.items():
        if isinstance(wanted, Mapping) or _is_list(wanted, ours[name]):  # Ragged cases.
            assert_outputs_close(ours[name], wanted, atol=atol, rtol=rtol)
            continue
        found = np.asarray(ours[name])
        # A literal 0.1 means the float32 nearest to it.
        is_literal = found.dtype.kind == "f" and not isinstance(wanted, np.ndarray | np.generic)
        base = np.asarray(wanted, found.dtype if is_literal else None)
        if problem := describe_difference(base, found, tolerance):
            raise AssertionError(f"{name} {problem}")


def _is_list(*sides: Any) -> bool:
    """Whether these are lists of outputs, and not the nested values of one."""
    are_lists = all(isinstance(side, list | tuple) for side in sides)
    return are_lists and any(isinstance(item, np.ndarray) for side in sides for item in side)


def _named(outputs: Any, other: Any) -> dict[str, Any]:
    if isinstance(outputs, Mapping):
        if isinstance(other, Mapping) or len(outputs) != 1:
            return {f"output '{name}'": values for name, values in outputs.items()}
        return {"the output": next(iter(outputs.values()))}
    if _is_list(outputs, other):
        return {f"output {position}": values for position, values in enumerate(outputs)}
    return {"the output": outputs}
