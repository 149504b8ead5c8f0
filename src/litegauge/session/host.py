"""The facts about a machine that go into results."""

from functools import cache
from typing import Any

from litegauge._version import __version__
from litegauge.records import Host
from litegauge.worker import machine


def host_record(facts: dict[str, Any]) -> Host:
    return Host(**facts, litegauge=__version__)


@cache
def local_host() -> Host:
    return host_record(machine.describe())
