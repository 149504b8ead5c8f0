"""How fast is a .tflite model, is it right, and will it fit?

Each command is a function of the same name, whose keywords are its options.
"""

from typing import TYPE_CHECKING, Any

from litegauge._version import __version__
from litegauge.results import notebook as _notebook

if TYPE_CHECKING:
    from litegauge.accuracy.diff.command import diff
    from litegauge.accuracy.diff_tensors.command import diff_tensors
    from litegauge.accuracy.evaluate.command import evaluate
    from litegauge.accuracy.kernels.command import kernels
    from litegauge.catalog.kinds import load
    from litegauge.checking.command import check
    from litegauge.compat.kernel_test.input_generator import InputGenerator
    from litegauge.errors import LitegaugeError, RunError, UsageError
    from litegauge.execution.inputs.command import inputs
    from litegauge.execution.run.command import run
    from litegauge.html_report.command import report
    from litegauge.inspection.command import inspect
    from litegauge.micro.boards.command import boards
    from litegauge.micro.export.command import export
    from litegauge.micro.firmware.command import firmware
    from litegauge.micro.fit.command import fit
    from litegauge.micro.runner import MicroRunner
    from litegauge.micro.shrink.command import shrink
    from litegauge.model.file import Model
    from litegauge.results.json_file import save
    from litegauge.results.records import Result
    from litegauge.timing.bench.command import bench
    from litegauge.timing.bench.listeners import Listener, RunType
    from litegauge.timing.bench.params import Params
    from litegauge.timing.compare.command import compare
    from litegauge.timing.profile.command import profile

# The module of each public name. It loads on first use, so that --help does not wait for numpy.
_MODULES = {
    "InputGenerator": "compat.kernel_test.input_generator",
    "Listener": "timing.bench.listeners",
    "LitegaugeError": "errors",
    "MicroRunner": "micro.runner",
    "Model": "model.file",
    "Params": "timing.bench.params",
    "Result": "results.records",
    "RunError": "errors",
    "RunType": "timing.bench.listeners",
    "UsageError": "errors",
    "bench": "timing.bench.command",
    "boards": "micro.boards.command",
    "check": "checking.command",
    "compare": "timing.compare.command",
    "diff": "accuracy.diff.command",
    "diff_tensors": "accuracy.diff_tensors.command",
    "evaluate": "accuracy.evaluate.command",
    "export": "micro.export.command",
    "firmware": "micro.firmware.command",
    "fit": "micro.fit.command",
    "inputs": "execution.inputs.command",
    "inspect": "inspection.command",
    "kernels": "accuracy.kernels.command",
    "load": "catalog.kinds",
    "profile": "timing.profile.command",
    "report": "html_report.command",
    "run": "execution.run.command",
    "save": "results.json_file",
    "shrink": "micro.shrink.command",
}

__all__ = [
    "InputGenerator",
    "Listener",
    "LitegaugeError",
    "MicroRunner",
    "Model",
    "Params",
    "Result",
    "RunError",
    "RunType",
    "UsageError",
    "__version__",
    "bench",
    "boards",
    "check",
    "compare",
    "diff",
    "diff_tensors",
    "evaluate",
    "export",
    "firmware",
    "fit",
    "inputs",
    "inspect",
    "kernels",
    "load",
    "profile",
    "report",
    "run",
    "save",
    "shrink",
]


def _import_public_name(name: str) -> Any:
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'litegauge' has no attribute '{name}'")
    return getattr(import_module(f"litegauge.{_MODULES[name]}"), name)


if not TYPE_CHECKING:  # A visible __getattr__ would make every misspelt name type-check.
    __getattr__ = _import_public_name


def _notebook_html(result: "Result") -> str:
    from litegauge.render import html

    return html.notebook(result)


_notebook.render = _notebook_html


def __dir__() -> list[str]:
    return __all__
