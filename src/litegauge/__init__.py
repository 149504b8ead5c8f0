"""How fast is a .tflite model, is it right, and will it fit?

Each command is a function of the same name, whose keywords are its options.
"""

from typing import TYPE_CHECKING, Any

from litegauge._version import __version__

if TYPE_CHECKING:
    from litegauge.accuracy.inputs import inputs
    from litegauge.accuracy.run import run
    from litegauge.errors import LitegaugeError, RunError, UsageError
    from litegauge.inspection import inspect
    from litegauge.micro.runner import MicroRunner
    from litegauge.model.file import Model
    from litegauge.records import Result
    from litegauge.results import load, save
    from litegauge.timing.bench import bench
    from litegauge.timing.listeners import Listener, RunType
    from litegauge.timing.params import Params

# Names load on first use, so that `litegauge --help` does not wait for numpy.
_MODULES = {
    "accuracy.inputs": ("inputs",),
    "accuracy.run": ("run",),
    "errors": ("LitegaugeError", "RunError", "UsageError"),
    "inspection": ("inspect",),
    "micro.runner": ("MicroRunner",),
    "model.file": ("Model",),
    "records": ("Result",),
    "results": ("load", "save"),
    "timing.bench": ("bench",),
    "timing.listeners": ("Listener", "RunType"),
    "timing.params": ("Params",),
}

__all__ = [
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
    "inputs",
    "inspect",
    "load",
    "run",
    "save",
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
