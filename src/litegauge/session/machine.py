"""The description of a machine that goes into results."""

from functools import cache
from typing import Any

from litegauge._version import __version__
from litegauge.results.records import Machine
from litegauge.worker import machine


def machine_record(facts: dict[str, Any]) -> Machine:
    """Make the record from what `worker.machine.describe` found, here or elsewhere."""
    return Machine(**facts, litegauge=__version__)


@cache
def local_machine() -> Machine:
    """Describe the machine that litegauge itself runs on."""
    return machine_record(machine.describe())
