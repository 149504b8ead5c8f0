"""How fast is a .tflite model, is it right, and will it fit?

Each command is a function of the same name, whose keywords are its options.
"""

from typing import TYPE_CHECKING, Any

from litegauge._version import __version__
from litegauge.results import notebook as _notebook

if TYPE_CHECKING:
    from litegauge.accuracy.diff.command import diff
    from litegauge.accuracy.diff_tensors.command import diff_tensors
    from litegauge.accuracy.kernels.command import kernels
    from litegauge.catalog.kinds import load
    from litegauge.compat.kernel_test.input_generator import InputGenerator
    from litegauge.errors import LitegaugeError, RunError, UsageError
    from litegauge.execution.inputs.command import inputs
    from litegauge.execution.run.command import run
    from litegauge.html_report.command import report
    from litegauge.inspection.command import inspect
    from litegauge.micro.export.command import export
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

# Names load on first use, so that `litegauge --help` does not wait for numpy.
_MODULES = {
    "accuracy.diff.command": ("diff",),
    "accuracy.diff_tensors.command": ("diff_tensors",),
    "accuracy.kernels.command": ("kernels",),
    "catalog.kinds": ("load",),
    "compat.kernel_test.input_generator": ("InputGenerator",),
    "errors": ("LitegaugeError", "RunError", "UsageError"),
    "execution.inputs.command": ("inputs",),
    "execution.run.command": ("run",),
    "html_report.command": ("report",),
    "inspection.command": ("inspect",),
    "micro.export.command": ("export",),
    "micro.fit.command": ("fit",),
    "micro.runner": ("MicroRunner",),
    "micro.shrink.command": ("shrink",),
    "model.file": ("Model",),
    "results.json_file": ("save",),
    "results.records": ("Result",),
    "timing.bench.command": ("bench",),
    "timing.compare.command": ("compare",),
    "timing.bench.listeners": ("Listener", "RunType"),
    "timing.bench.params": ("Params",),
    "timing.profile.command": ("profile",),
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
    "compare",
    "diff",
    "diff_tensors",
    "export",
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


def _public(name: str) -> Any:
    from importlib import import_module

    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"litegauge.{module}"), name)
    raise AttributeError(f"module 'litegauge' has no attribute '{name}'")


if not TYPE_CHECKING:  # A visible __getattr__ would make every misspelt name type-check.
    __getattr__ = _public


def _notebook_html(result: "Result") -> str:
    from litegauge.render import html

    return html.notebook(result)


_notebook.render = _notebook_html


def __dir__() -> list[str]:
    return __all__
