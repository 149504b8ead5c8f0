"""The three verdicts on a pair of tensors, and the units of their errors."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

from litegauge.model.graph import Tensor

Verdict: TypeAlias = Literal["identical", "rounding", "mismatch"]
_BEST_TO_WORST: tuple[Verdict, ...] = ("identical", "rounding", "mismatch")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The gravest of these verdicts."""
    return max(verdicts, key=_BEST_TO_WORST.index, default="identical")


def error_unit(tensor: Tensor) -> str:
    """The unit of a tensor's errors: 'steps' of its quantization, or 'real' values."""
    return "steps" if tensor.quantized else "real"


def amount(error: float, unit: str) -> str:
    """Word an error, such as "3 steps" or "0.0125"."""
    figure = f"{error:,.0f}" if 1000 <= error < 1e9 else f"{error:.3g}"
    if unit != "steps":
        return figure
    return "1 step" if figure == "1" else f"{figure} steps"
