"""The three verdicts on a pair of tensors."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["identical", "rounding", "mismatch"]
_ORDER: tuple[Verdict, ...] = ("identical", "rounding", "mismatch")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=_ORDER.index, default="identical")


def amount(error: float, unit: str) -> str:
    """An error in words."""
    figure = f"{error:,.0f}" if 1000 <= error < 1e9 else f"{error:.3g}"
    return f"{figure} step{'s' * (figure != '1')}" if unit == "steps" else figure
