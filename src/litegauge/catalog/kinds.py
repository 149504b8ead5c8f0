"""Save any result as JSON, and load it again."""

import importlib

from litegauge import files
from litegauge.results import json_file
from litegauge.results.records import Result

# Each kind of result, and the module that defines it. They are imported only when needed.
KINDS = {
    "inspect": "inspection.result",
    "bench": "timing.bench.result",
    "profile": "timing.profile.result",
    "compare": "timing.compare.result",
    "inputs": "execution.inputs.result",
    "run": "execution.run.result",
    "diff": "accuracy.diff.result",
    "diff-tensors": "accuracy.diff_tensors.result",
    "kernels": "accuracy.kernels.result",
    "fit": "micro.fit.result",
    "shrink": "micro.shrink.result",
    "export": "micro.export.result",
    "report": "catalog.report",
}


def result_type(kind: str) -> type[Result]:
    module = importlib.import_module(f"litegauge.{KINDS[kind]}")
    found: type[Result] = getattr(module, f"{kind.title().replace('-', '')}Result")
    return found


def load(path: files.PathLike) -> Result:
    """Read a result that `save`, --save or --json wrote with this or an earlier litegauge."""
    return json_file.read(path, lambda kind: result_type(kind) if kind in KINDS else None)
