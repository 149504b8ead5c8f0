"""The error figures that every comparison reports."""

import math

import numpy as np
import pytest

from litegauge.numerics.distance import distance
from litegauge.numerics.metrics import OutputCheck, normalized_l2_error, normalized_max_diff
from litegauge.testing import placeholder


def test_a_base_with_no_positive_value_is_normalized_by_its_magnitude():
    base, test = np.array([-4.0, -2.0]), np.array([-4.0, -1.0])
    assert normalized_max_diff(base, test) == 0.25
    assert normalized_l2_error(base, test) == pytest.approx(math.sqrt(0.5) / 4)


def test_an_output_check_counts_steps_over_cases_without_wrapping():
    check = OutputCheck(placeholder((2,), "int8", scale=0.5, zero_point=-128), scores=True)
    check.add(np.int8([5, 3]), np.int8([5, 3]))
    check.add(np.int8([127, -128]), np.int8([-128, 127]))
    errors = check.errors()
    assert (errors.max_error, errors.mean_error, errors.top1_flips) == (255, 127.5, 1)
    assert (errors.worst_case, errors.unit) == (1, "steps")
    assert distance(np.uint8([0]), np.uint8([255])) == 255
