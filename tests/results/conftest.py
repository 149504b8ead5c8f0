import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

import litegauge
from litegauge.catalog.kinds import KINDS
from litegauge.catalog.report import ReportResult

FORMAT_1 = Path(__file__).parents[1] / "released" / "results-1.json"


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """A result of each kind, by kind. A new kind needs a line here."""
    report = msgspec.convert(json.loads(FORMAT_1.read_bytes()), ReportResult)
    features = np.ones((2, 490), np.int8)
    results = [
        report,
        *report.results,
        litegauge.boards(),
        litegauge.check("sample:dscnn", cases=1, backend="builtin"),
        litegauge.firmware(output=tmp_path_factory.mktemp("runner")),
        litegauge.evaluate("sample:dscnn", inputs=features, labels=[0, 1]),
    ]
    return {result.kind: result for result in results}


@pytest.fixture(params=KINDS)
def result(request, examples):
    return examples[request.param]
