"""Sum up one output over a run's cases, without keeping them."""

import math
from typing import Any

import numpy as np

from litegauge.execution.run.result import OutputInfo
from litegauge.model.dtypes import Array

_SHOWN_VALUES = 16
_SHOWN_STRING_BYTES = 80


class OutputSummary:
    """One output's first values, its extremes, and how many values are NaN or infinite."""

    def __init__(self, name: str, type_name: str) -> None:
        self._name = name
        self._type_name = type_name
        self._first_shape: list[int] | None = None
        self._first_values: list[int | float | str] = []
        self.min: int | float | None = None
        self.max: int | float | None = None
        self._non_finite = 0

    def add(self, values: Array) -> None:
        """Take in the output's values for one case."""
        if self._first_shape is None:
            self._first_shape = list(values.shape)
            self._first_values = first_values(values)
        if self._type_name == "string":
            return
        finite = values if values.dtype.kind in "biu" else values[np.isfinite(values)]
        self._non_finite += values.size - finite.size
        if finite.size and values.dtype.kind != "c":
            self._widen_extremes(finite)

    def info(self) -> OutputInfo:
        """The summary of the cases so far, as the result holds it."""
        return OutputInfo(
            name=self._name,
            type=self._type_name,
            shape=self._first_shape or [],
            min=self.min,
            max=self.max,
            non_finite=self._non_finite,
            first_values=self._first_values,
        )

    def _widen_extremes(self, finite: Array) -> None:
        # Adding 0 turns a bool into an int, and -0.0 into 0.0.
        low = finite.min().item() + 0
        high = finite.max().item() + 0
        self.min = low if self.min is None else min(self.min, low)
        self.max = high if self.max is None else max(self.max, high)


def first_values(values: Array) -> list[int | float | str]:
    """The first few values, as JSON can hold them."""
    return [for_json(value) for value in values.ravel()[:_SHOWN_VALUES].tolist()]


def for_json(value: Any) -> int | float | str:
    """A value as a number, or as text if JSON has no number for it."""
    if isinstance(value, bytes):
        return value[:_SHOWN_STRING_BYTES].decode(errors="replace")
    if isinstance(value, complex):
        return f"{value:.6g}"
    if isinstance(value, int):
        return int(value)  # A bool is an int too.
    return float(value) if math.isfinite(value) else str(value)
