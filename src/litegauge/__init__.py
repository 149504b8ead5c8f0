"""How fast is a .tflite model, is it right, and will it fit?

Each command is a function of the same name, whose keywords are its options.
"""

from typing import TYPE_CHECKING, Any

from litegauge._version import __version__

if TYPE_CHECKING:
    from litegauge.accuracy.diff import diff
    from litegauge.accuracy.diff_tensors import diff_tensors
    from litegauge.accuracy.inputs import inputs
    from litegauge.accuracy.kernels import kernels
    from litegauge.accuracy.run import run
    from litegauge.compat.input_generator import InputGenerator
    from litegauge.errors import LitegaugeError, RunError, UsageError
    from litegauge.inspection import inspect
    from litegauge.micro.export import export
    from litegauge.micro.fit import fit
    from litegauge.micro.runner import MicroRunner
    from litegauge.micro.shrink import shrink
    from litegauge.model.file import Model
    from litegauge.records import Result
    from litegauge.reporting.report import report
    from litegauge.results import load, save
    from litegauge.timing.bench import bench
    from litegauge.timing.compare import compare
    from litegauge.timing.listeners import Listener, RunType
    from litegauge.timing.params import Params
    from litegauge.timing.profile import profile

# Names load on first use, so that `litegauge --help` does not wait for numpy.
_MODULES = {
    "accuracy.diff": ("diff",),
    "accuracy.diff_tensors": ("diff_tensors",),
    "accuracy.inputs": ("inputs",),
    "accuracy.kernels": ("kernels",),
    "accuracy.run": ("run",),
    "compat.input_generator": ("InputGenerator",),
    "errors": ("LitegaugeError", "RunError", "UsageError"),
    "inspection": ("inspect",),
    "micro.export": ("export",),
    "micro.fit": ("fit",),
    "micro.runner": ("MicroRunner",),
    "micro.shrink": ("shrink",),
    "model.file": ("Model",),
    "records": ("Result",),
    "reporting.report": ("report",),
    "results": ("load", "save"),
    "timing.bench": ("bench",),
    "timing.compare": ("compare",),
    "timing.listeners": ("Listener", "RunType"),
    "timing.params": ("Params",),
    "timing.profile": ("profile",),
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


def __dir__() -> list[str]:
    return __all__
