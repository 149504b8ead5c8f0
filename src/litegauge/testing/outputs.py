"""The assertion that outputs are close to the expected ones."""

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

    Integers never wrap around, and NaN equals NaN.

    Args:
        actual: An array, a list of arrays, or a dict of them such as `result.arrays`.
        expected: The trusted values, in any of those forms.
        atol: The difference to allow in every element.
        rtol: The share of each expected value to allow as well.

    Raises:
        AssertionError: The outputs differ, or there are none. The message gives the worst element.
        UsageError: `atol` or `rtol` is negative or not finite.
    """
    __tracebackhide__ = True
    tolerance = user_tolerance(None, atol, rtol) or Tolerance()
    tests = _by_name(actual, expected)
    bases = _by_name(expected, actual)
    if tests.keys() != bases.keys():
        raise AssertionError(f"expected {', '.join(bases)}; found {', '.join(tests) or 'none'}")
    if not tests or (_is_empty_list(actual) and _is_empty_list(expected)):
        raise AssertionError("there are no outputs to compare")
    for name, base in bases.items():
        test = tests[name]
        if isinstance(base, Mapping) or _are_lists_of_arrays(base, test):
            # An output whose shape differs from case to case is a list of arrays itself.
            assert_outputs_close(test, base, atol=atol, rtol=rtol)
            continue
        mismatch = _describe_mismatch(base, test, tolerance)
        if mismatch:
            raise AssertionError(f"{name} {mismatch}")


def _describe_mismatch(base: Any, test: Any, tolerance: Tolerance) -> str | None:
    test = np.asarray(test)
    is_literal = not isinstance(base, np.ndarray | np.generic)
    if is_literal and test.dtype.kind == "f":
        base = np.asarray(base, test.dtype)  # A literal 0.1 means the float32 nearest to it.
    return describe_difference(np.asarray(base), test, tolerance)


def _by_name(outputs: Any, counterpart: Any) -> dict[str, Any]:
    """Name each output for a message. A list is several outputs only if `counterpart` is too."""
    if isinstance(outputs, Mapping):
        if len(outputs) == 1 and not isinstance(counterpart, Mapping):
            (values,) = outputs.values()
            return {"the output": values}
        return {f"output '{name}'": values for name, values in outputs.items()}
    if _are_lists_of_arrays(outputs, counterpart):
        return {f"output {position}": values for position, values in enumerate(outputs)}
    return {"the output": outputs}


def _are_lists_of_arrays(first: Any, second: Any) -> bool:
    """Whether both are lists of outputs, and not the nested values of one output."""
    if not isinstance(first, list | tuple) or not isinstance(second, list | tuple):
        return False
    return any(isinstance(item, np.ndarray) for item in (*first, *second))


def _is_empty_list(outputs: Any) -> bool:
    return isinstance(outputs, list | tuple) and not outputs
