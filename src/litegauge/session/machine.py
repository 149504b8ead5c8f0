"""The facts about a machine that go into results."""

from functools import cache
from typing import Any

from litegauge._version import __version__
from litegauge.results.records import Machine
from litegauge.worker import machine


def machine_record(facts: dict[str, Any]) -> Machine:
    return Machine(**facts, litegauge=__version__)


@cache
def local_machine() -> Machine:
    return machine_record(machine.describe())
