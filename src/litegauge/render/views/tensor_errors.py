"""The errors between pairs of tensors, as the views of `diff` and `diff-tensors` show them."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

from litegauge.numerics.metrics import Errors
from litegauge.render.blocks import Block, Cut, Table, Text, facts_if_any

_ATOL_DIGITS = 3
_EXPONENT_FROM = 1e6  # Numbers from here on are written with an exponent.
_SMALLEST_SHARE = 0.0005  # Anything less would be written as 0.0%.
# An error up to this share of a tensor's largest value may be rounding that has added up.
_ROUNDING_SHARE = 0.02

ERROR_LEGEND = Text(
    "max and mean are of the errors; differ is the share of values with any; flips counts changes "
    "of the top class; norm L2 and norm max are the RMS and the largest error over the base's "
    "largest value.",
    "quiet",
)


class LabelledErrors(NamedTuple):
    """The errors of one tensor, with the label of its row."""

    label: str
    errors: Errors


def error_table(label_header: str, tensors: Sequence[LabelledErrors]) -> Iterator[Block]:
    """Yield a table with a row for each tensor, then the counts of NaNs and infinities, if any."""
    if not tensors:
        return
    headers = (label_header, "max", "mean", "differ", "cosine", "flips", "norm L2", "norm max")
    weights = [errors.normalized_max_diff + errors.non_finite for _, errors in tensors]
    cut = Cut("row", weights=weights, names=[label for label, _ in tensors])
    yield Table(headers, "nrrrrrrr", [_row(label, errors) for label, errors in tensors], cut)
    yield from facts_if_any(
        (label, _non_finite(errors))
        for label, errors in tensors
        if errors.base_non_finite or errors.test_non_finite
    )


def percentage(share: float) -> str:
    """Word a share of a tensor's values, so that a few never look like none."""
    if not share:
        return "0"
    if share < _SMALLEST_SHARE:
        return "<0.1%"
    return f"{share:.1%}"


def may_be_rounding(errors: Errors) -> bool:
    """Whether errors are small enough that a wider tolerance is a sound answer to them."""
    is_one_step = errors.unit == "steps" and errors.max_error <= 1
    return is_one_step or errors.normalized_max_diff <= _ROUNDING_SHARE


def tolerance_advice(passing_atol: float | None, *, is_safe: bool) -> str:
    """Say with which --atol a mismatch would pass, but only if that is safe to advise.

    The figure is rounded up, so that it does pass.
    """
    if passing_atol is None:
        return "No tolerance would pass."
    if not is_safe:
        return "A tolerance wide enough to pass could hide a real fault."
    atol = passing_atol
    is_written_in_full = atol.is_integer() and atol < _EXPONENT_FROM
    if not is_written_in_full:
        rounding_up = Context(prec=_ATOL_DIGITS, rounding=ROUND_CEILING)
        atol = float(rounding_up.create_decimal(repr(atol)))
    return f"It would pass with --atol {atol:g}."


def _row(label: str, errors: Errors) -> tuple[str, ...]:
    return (
        label,
        _figure(errors.max_error),
        _figure(errors.mean_error),
        percentage(errors.differing_share),
        "" if errors.cosine is None else f"{errors.cosine:.5f}",
        "" if errors.top1_flips is None else f"{errors.top1_flips:,}",
        f"{errors.normalized_l2_error:.2g}",
        f"{errors.normalized_max_diff:.2g}",
    )


def _figure(error: float) -> str:
    if error < 1:
        return f"{error:.2g}"
    if 100 <= error < _EXPONENT_FROM:
        return f"{error:,.0f}"
    return f"{error:.3g}"


def _non_finite(errors: Errors) -> str:
    return (
        f"{errors.test_non_finite:,} NaN or infinite values; "
        f"the base has {errors.base_non_finite:,}"
    )
