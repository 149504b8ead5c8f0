import numpy as np
import pytest

import litegauge
from litegauge.testing import Builder


def _echo(width):
    builder = Builder()
    return builder.build(builder.reshape(builder.input((1, width), name="x"), (1, width)))


@pytest.fixture
def echo():
    """Make a model whose output is its input, so that a test chooses the scores."""
    return _echo


@pytest.fixture
def judge():
    """Evaluate these scores, a row for each case."""

    def call(scores, labels=None, **options):
        rows = np.asarray(scores, np.float32).reshape(len(scores), -1)
        return litegauge.evaluate(_echo(rows.shape[1]), inputs=rows, labels=labels, **options)

    return call


@pytest.fixture
def judge_pair():
    """Evaluate A's scores against B's: each model picks its half of the input."""

    def call(a, b, labels, **options):
        halves = [np.asarray(each, np.float32).reshape(len(each), -1) for each in (a, b)]
        width = halves[0].shape[1]
        models = []
        for start in (0, width):
            builder = Builder()
            x = builder.input((1, 2 * width))
            models.append(builder.build(builder.slice(x, [0, start], [1, width])))
        return litegauge.evaluate(*models, inputs=np.hstack(halves), labels=labels, **options)

    return call
