"""Blame a failure on the worker's package, if that is older than litegauge's own LiteRT."""

import re
from typing import NamedTuple

from litegauge.backends import LITERT
from litegauge.errors import BackendError, RunError, reworded
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.machine import local_machine


class OldPackage(NamedTuple):
    """A package that may lack a function of the current one, or the kernels for a newer model."""

    name: str  # With its version and its place.
    upgrade: str  # How to get a newer one.

    def lacks_feature(self, config: RuntimeConfig) -> BackendError:
        """Make the error for a module, a function or a keyword that the package does not have."""
        message = f"{self.name} is too old for this use of backend {config.backend}"
        return BackendError(message, self.upgrade, backend=config.backend)

    def add_advice(self, error: RunError) -> RunError:
        """Add to the hint of a failed load or invoke."""
        advice = f"{self.name} may be too old. {self.upgrade}"
        return reworded(error, hint=f"{error.hint}\n{advice}")


def find_old_package(config: RuntimeConfig, machine: Machine, place: str) -> OldPackage | None:
    """The package that runs the config on that machine, if it is an old one."""
    if config.capabilities.runtime is not LITERT:
        return None
    if machine.tflite_runtime:
        upgrade = "Upgrade to ai-edge-litert there, which needs a 64-bit system."
        if not machine.numpy.startswith("1."):
            upgrade = "It was built for numpy 1: run 'pip install \"numpy<2\"' there."
        return OldPackage(f"tflite-runtime {machine.tflite_runtime} {place}", upgrade)
    if machine.litert and _numbers(machine.litert) < _numbers(local_machine().litert or ""):
        upgrade = "Run 'pip install --upgrade ai-edge-litert' there."
        return OldPackage(f"ai-edge-litert {machine.litert} {place}", upgrade)
    return None


def _numbers(version: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", version)]
