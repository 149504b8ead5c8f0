"""Phrases that several views share."""

from collections.abc import Sequence
from pathlib import PurePath

from litegauge.backends import LITERT, Runtime, recorded_backend
from litegauge.results.records import Adapter, Machine
from litegauge.units import counted, duration

# A longer name keeps its start and its end, with two dots between them.
_MAX_NAME_LENGTH = 22
_NAME_START = 12
_NAME_END = 8

_ADAPTER_KINDS = {
    "discrete": "a discrete GPU",
    "integrated": "an integrated GPU",
    "software": "which is software on the CPU and no GPU",
    "unknown": "an adapter of unknown type, which may be software",
}


def describe_machine(machine: Machine, *backends: str | None) -> str:
    """Name a machine's CPU, its versions of the runtimes behind these backends, and any GPU."""
    runtimes = dict.fromkeys(recorded_backend(name).runtime for name in backends)
    versions = [_version(machine, runtime) for runtime in runtimes]
    words = ", ".join([machine.cpu, counted(machine.cpu_count, "CPU"), *versions])
    return f"{words}; {describe_adapter(machine.adapter)}" if machine.adapter else words


def _version(machine: Machine, runtime: Runtime) -> str:
    if runtime is LITERT and machine.tflite_runtime:
        return f"tflite-runtime {machine.tflite_runtime}"
    return f"{runtime.name} {getattr(machine, runtime.version_key)}"


def describe_adapter(adapter: Adapter) -> str:
    """Name a GPU, with its kind and the API that reaches it."""
    if adapter.name is None:
        return "an unknown GPU adapter, which may be software"
    return f"{adapter.name} through {adapter.api}, {_ADAPTER_KINDS[adapter.type]}"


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
