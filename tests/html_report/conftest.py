from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import litegauge
from litegauge.catalog.report import ReportResult
from litegauge.testing import Builder

MARKUP = "</title></script><img src=x onerror=alert(1)>&amp;"


class Made(NamedTuple):
    result: ReportResult
    path: Path
    markup: str  # It is in the name of each of the model's tensors.
    model: litegauge.Model


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A measured report on a model with markup in its names."""
    builder = Builder()
    random = np.random.default_rng(0)
    x = builder.input((1, 16, 16, 3), "int8", scale=0.05, name=f"in{MARKUP}")
    for number, channels in enumerate((4, 32, 8)):
        weights = random.normal(size=(channels, 3, 3, x.shape[-1])) / 6
        x = builder.conv_2d(x, weights, scale=0.2, name=f"{number}{MARKUP}")
    model = litegauge.Model(builder.build(x), name="<b>model")
    timed = litegauge.bench(model, backend=["xnnpack", "micro"], runs=30, processes=2)
    path = tmp_path_factory.mktemp("report") / "report.html"
    return Made(litegauge.report([model, timed], path), path, MARKUP, model)


@pytest.fixture(scope="session")
def sources(made):
    """The same model and results, with a fit that is quick to run again."""
    others = [result for result in made.result.results if result.kind != "fit"]
    return [made.model, *others, litegauge.fit(made.model, no_run=True)]
