"""Given values as a tensor's own type, refusing whatever that would change."""

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.quantize import to_stored


def convert(values: Array, port: Port, source: str, *, quantize: bool, skipped: int = 0) -> Array:
    """`values` has the cases on its first axis, after `skipped` earlier ones in the source.

    With `quantize` they are real, not stored.
    """
    tensor, kind = port.tensor, port.tensor.type
    dtype = dtypes.numpy_type(kind)
    if kind == "string":
        return _strings(values, port, source)
    if values.dtype.name.startswith(("bfloat", "float8")):
        values = values.astype(np.float32)
    is_huge = values.dtype == object and all(isinstance(each, int) for each in values.flat)
    if values.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf") and not is_huge:
        held = "strings" if values.dtype.kind in "SU" else f"{values.dtype} values"
        raise UsageError(f"{port} is {kind}, but {source} holds {held}")

    def refuse(bad: Array, why: str, hint: str = "") -> None:
        if bad.any():
            first = int(np.argmax(bad))
            case, place = divmod(first, values[0].size)
            where = f"value {place + 1:,}"
            where += f" of case {skipped + case + 1:,}" if skipped + len(values) > 1 else ""
            message = f"{port} {why}, but {where} in {source} is {values.flat[first]}"
            raise UsageError(message, hint)

    if tensor.quantized and quantize and values.dtype != dtype:
        real = values.astype(float)
        refuse(np.isnan(real), "needs numbers to quantize")
        return np.stack([to_stored(case, tensor) for case in real])
    if tensor.quantized and values.dtype.kind == "f":
        raise UsageError(
            f"{port} is quantized {kind}, but {source} holds floats",
            "Add --quantize if they are real values, or give the stored integers.",
        )
    if dtypes.is_integer(kind) or kind == "bool":
        low, high = dtypes.limits(kind)
        if values.dtype.kind == "f":
            values = values.astype(float)
            refuse(values != np.trunc(values), f"is {kind}")
        if values.size and (_exact(values.min()) < low or _exact(values.max()) > high):
            exact = values.astype(object)
            hint = "Add --quantize if they are real values." if tensor.quantized else ""
            refuse((exact < low) | (exact > high), f"is {kind}, from {low} to {high}", hint)
        return values.astype(dtype, copy=False)
    with np.errstate(over="ignore", invalid="ignore"):
        wide = values.astype(float) if is_huge else values
        narrow = wide.astype(dtype, copy=False)
        if narrow is not wide:
            largest = f"is {kind}, which reaches {dtypes.largest(kind):.4g}"
            refuse(np.isfinite(wide) & ~np.isfinite(narrow), largest)
    return narrow


def _exact(value: object) -> float:
    """A numpy scalar as a Python number, which compares exactly with any integer."""
    number: float = np.asarray(value).item()
    return number


def _strings(values: Array, port: Port, source: str) -> Array:
    items = values.ravel().tolist()
    if not all(isinstance(item, str | bytes) for item in items):
        raise UsageError(f"{port} holds strings, but {source} holds {values.dtype} values")
    encoded = [item.encode(errors="replace") if isinstance(item, str) else item for item in items]
    return np.array(encoded, object).reshape(values.shape)
