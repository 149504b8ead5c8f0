"""Phrases that several views share."""

from collections.abc import Sequence
from pathlib import PurePath

from litegauge.backends import recorded_backend
from litegauge.results.records import Machine
from litegauge.units import counted, duration

# A longer name keeps its start and its end, with two dots between them.
_MAX_NAME_LENGTH = 22
_NAME_START = 12
_NAME_END = 8


def describe_machine(machine: Machine, *backends: str | None) -> str:
    """Name a machine's CPU, and its versions of the runtimes behind these backends."""
    runtimes = dict.fromkeys(recorded_backend(name).runtime for name in backends)
    versions = [f"{runtime.name} {getattr(machine, runtime.version_key)}" for runtime in runtimes]
    return ", ".join([machine.cpu, counted(machine.cpu_count, "CPU"), *versions])


def duration_range(low_ns: float, high_ns: float) -> str:
    """Word a range of times, such as "980 us to 1.02 ms"."""
    return f"{duration(low_ns)} to {duration(high_ns)}"


def short_names(paths: Sequence[str]) -> list[str]:
    """Give the shortest form of these models' paths that still tells them apart."""
    file_names = [PurePath(path).name for path in paths]
    stems = [name.removesuffix(".tflite") for name in file_names]
    abridged = [_abridged(stem) for stem in stems]
    for names in (abridged, stems, file_names):
        if len(set(names)) == len(set(paths)):
            return names
    return list(paths)


def _abridged(name: str) -> str:
    if len(name) <= _MAX_NAME_LENGTH:
        return name
    return f"{name[:_NAME_START]}..{name[-_NAME_END:]}"
