"""The cost of generating a float input, writing it as text and reading it back."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from _common import interleaved, report

import litegauge
from litegauge.testing import Builder


def image_model(batch):
    b = Builder()
    return b.build(b.neg(b.input((batch, 224, 224, 3), name="x")))


def round_trip(model, path):
    litegauge.inputs(model, path)
    return litegauge.inputs(model, inputs=path).arrays["x"]


with tempfile.TemporaryDirectory() as folder:
    models = image_model(1), image_model(10)
    for suffix in (".txt", ".csv"):
        path = Path(folder) / f"x{suffix}"
        assert np.array_equal(round_trip(models[0], path), litegauge.inputs(models[0]).arrays["x"])
        small, large = interleaved(*(partial(round_trip, model, path) for model in models))
        report(f"1x224x224x3 floats to {suffix} and back, seconds", small, at_most=0.5)
        report("ten times the size, over that", large / small, at_most=12)
