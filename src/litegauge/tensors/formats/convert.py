"""Convert given values to a tensor's own type, refusing any that the type cannot hold."""

import math
import sys

import numpy as np
from msgspec import Struct

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.quantize import to_stored


class _Conversion(Struct, frozen=True):
    """The port that some cases are for, and where they come from."""

    port: Port
    source: str
    first_case: int

    def refuse_any(self, values: Array, is_bad: Array, why: str, hint: str = "") -> None:
        """Raise an error that names the first bad value, if there is one."""
        if not is_bad.any():
            return
        first = int(np.argmax(is_bad))
        case, place = divmod(first, math.prod(values.shape[1:]))
        where = f"value {place + 1:,}"
        if self.first_case + len(values) > 1:
            where += f" of case {self.first_case + case + 1:,}"
        message = f"{self.port} {why}, but {where} in {self.source} is {values.flat[first]}"
        raise UsageError(message, hint)


def convert(
    values: Array, port: Port, source: str, *, quantize: bool, first_case: int = 0
) -> Array:
    """Convert cases, which lie along the first axis, to the port's type.

    With `quantize`, values for a quantized port are real ones, unless they have its type already.
    `first_case` is the number of the first of these cases in `source`, for messages.
    """
    tensor = port.tensor
    if tensor.type == "string":
        return _to_strings(values, port, source)
    values = in_numpy_type(values)
    _check_numeric(values, port, source)
    conversion = _Conversion(port, source, first_case)
    if is_to_quantize(values, port, quantize):
        return _quantized(values, conversion)
    if tensor.quantized and values.dtype.kind == "f":
        raise UsageError(
            f"{port} is quantized {tensor.type}, but {source} holds floats",
            "Add --quantize if they are real values, or give the stored integers.",
        )
    if dtypes.is_integer(tensor.type) or tensor.type == "bool":
        return _to_integers(values, conversion)
    return _to_floats(values, conversion)


def is_to_quantize(values: Array, port: Port, quantize: bool) -> bool:
    """Whether `convert` takes these for real values, and not for the port's stored ones."""
    tensor = port.tensor
    return tensor.quantized and quantize and values.dtype != dtypes.numpy_type(tensor.type)


def in_numpy_type(values: Array) -> Array:
    """Widen bfloat16 and float8, which numpy and .npy lack, to float32. That is exact."""
    if values.dtype.name.startswith(("bfloat", "float8")):
        return values.astype(np.float32)
    return values


def _check_numeric(values: Array, port: Port, source: str) -> None:
    is_complex_port = port.tensor.type.startswith("complex")
    if values.dtype.kind in "biuf" or (values.dtype.kind == "c" and is_complex_port):
        return
    # Integers beyond 64 bits are held as Python objects.
    if values.dtype == object and all(isinstance(value, int) for value in values.flat):
        if any(abs(value) > sys.float_info.max for value in values.flat):
            raise UsageError(f"{source} holds an integer that is far too large for {port}")
        return
    held = "strings" if values.dtype.kind in "SU" else f"{values.dtype} values"
    raise UsageError(f"{port} is {port.tensor.type}, but {source} holds {held}")


def _quantized(values: Array, conversion: _Conversion) -> Array:
    real = values.astype(float)
    conversion.refuse_any(values, np.isnan(real), "needs numbers to quantize")
    return np.stack([to_stored(case, conversion.port.tensor) for case in real])


def _to_integers(values: Array, conversion: _Conversion) -> Array:
    tensor = conversion.port.tensor
    if values.dtype.kind == "f":
        values = values.astype(float)
        conversion.refuse_any(values, values != np.trunc(values), f"is {tensor.type}")
    low, high = dtypes.limits(tensor.type)
    if values.size and (_exact(values.min()) < low or _exact(values.max()) > high):
        exact = values.astype(object)
        is_outside = (exact < low) | (exact > high)
        hint = "Add --quantize if they are real values." if tensor.quantized else ""
        conversion.refuse_any(values, is_outside, f"is {tensor.type}, from {low} to {high}", hint)
    return values.astype(dtypes.numpy_type(tensor.type), copy=False)


def _exact(value: object) -> float:
    """A numpy scalar as a Python number, which compares exactly with any integer."""
    number: float = np.asarray(value).item()
    return number


def _to_floats(values: Array, conversion: _Conversion) -> Array:
    """Round to a float or complex type. Only a finite value that becomes infinite is refused."""
    type_name = conversion.port.tensor.type
    with np.errstate(over="ignore", invalid="ignore"):
        numbers = values.astype(float) if values.dtype == object else values
        rounded = numbers.astype(dtypes.numpy_type(type_name), copy=False)
        if rounded is not numbers:
            overflows = np.isfinite(numbers) & ~np.isfinite(rounded)
            why = f"is {type_name}, which reaches {dtypes.largest(type_name):.4g}"
            conversion.refuse_any(values, overflows, why)
    return rounded


def _to_strings(values: Array, port: Port, source: str) -> Array:
    items = values.ravel().tolist()
    if not all(isinstance(item, str | bytes) for item in items):
        raise UsageError(f"{port} holds strings, but {source} holds {values.dtype} values")
    encoded = [item.encode(errors="replace") if isinstance(item, str) else item for item in items]
    return np.array(encoded, object).reshape(values.shape)
