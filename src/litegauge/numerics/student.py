"""Student's t distribution, which saves depending on scipy."""

import math

import numpy as np

from litegauge.model.dtypes import Array

_BISECTIONS = 60  # More than a float's 53 bits.


def half_width(values: Array, confidence: float) -> float:
    """Half of Student's interval for the mean of two or more values. It is 0 for equal ones."""
    standard_error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return t_critical(confidence, len(values) - 1) * standard_error


def t_critical(confidence: float, freedom: int) -> float:
    """The t for which P(|T| < t) is `confidence`, with `freedom` degrees of freedom."""
    # With t = sqrt(freedom) tan(angle), the range to search is finite.
    low = 0.0
    high = math.pi / 2
    for _ in range(_BISECTIONS):
        angle = (low + high) / 2
        if _probability_within(angle, freedom) < confidence:
            low = angle
        else:
            high = angle
    return math.sqrt(freedom) * math.tan(low)


def _probability_within(angle: float, freedom: int) -> float:
    """P(|T| < sqrt(freedom) tan(angle)), a finite series for whole degrees of freedom."""
    sine = math.sin(angle)
    cosine = math.cos(angle)
    is_odd = freedom % 2 == 1
    term = cosine if is_odd else 1.0
    total = 0.0
    for k in range(2 if is_odd else 1, freedom, 2):
        total += term
        term *= cosine**2 * k / (k + 1)
    if is_odd:
        return (angle + sine * total) * 2 / math.pi
    return sine * total
