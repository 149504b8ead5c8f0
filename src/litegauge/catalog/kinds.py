"""The table of every kind of result, and `load`, which reads any of them from JSON."""

import importlib
from typing import NamedTuple

from litegauge import files
from litegauge.results import json_file
from litegauge.results.records import Result


class _ClassPath(NamedTuple):
    module: str  # Within litegauge.
    name: str


# A kind is the name of the command that makes the result. Its class is imported only when needed.
KINDS = {
    "inspect": _ClassPath("inspection.result", "InspectResult"),
    "bench": _ClassPath("timing.bench.result", "BenchResult"),
    "profile": _ClassPath("timing.profile.result", "ProfileResult"),
    "compare": _ClassPath("timing.compare.result", "CompareResult"),
    "inputs": _ClassPath("execution.inputs.result", "InputsResult"),
    "run": _ClassPath("execution.run.result", "RunResult"),
    "evaluate": _ClassPath("accuracy.evaluate.result", "EvaluateResult"),
    "diff": _ClassPath("accuracy.diff.result", "DiffResult"),
    "diff-tensors": _ClassPath("accuracy.diff_tensors.result", "DiffTensorsResult"),
    "kernels": _ClassPath("accuracy.kernels.result", "KernelsResult"),
    "fit": _ClassPath("micro.fit.result", "FitResult"),
    "boards": _ClassPath("micro.boards.result", "BoardsResult"),
    "shrink": _ClassPath("micro.shrink.result", "ShrinkResult"),
    "export": _ClassPath("micro.export.result", "ExportResult"),
    "firmware": _ClassPath("micro.firmware.result", "FirmwareResult"),
    "check": _ClassPath("checking.result", "CheckResult"),
    "report": _ClassPath("catalog.report", "ReportResult"),
}


def result_type(kind: str) -> type[Result]:
    """Import the class of the results of one of the `KINDS`."""
    path = KINDS[kind]
    module = importlib.import_module(f"litegauge.{path.module}")
    result_class: type[Result] = getattr(module, path.name)
    return result_class


def load(path: files.PathLike) -> Result:
    """Read a result that `save`, --save or --json wrote with this or an earlier litegauge.

    Args:
        path: The JSON file.

    Returns:
        The result, of the same class as its command returns.

    Raises:
        UsageError: The file cannot be read, is not a result, is damaged, or needs a later
            litegauge.
    """
    return json_file.read(path, _result_type_if_known)


def _result_type_if_known(kind: str) -> type[Result] | None:
    return result_type(kind) if kind in KINDS else None
