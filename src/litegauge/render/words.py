"""Phrases that several views share."""

from collections.abc import Sequence
from pathlib import PurePath

from litegauge.results.records import Machine
from litegauge.units import counted

_NAME_WIDTH = 22


def machine(host: Machine, *backends: str) -> str:
    """A host, with the versions of the runtimes behind these backends."""
    runtimes = dict.fromkeys(
        f"TFLite Micro {host.micro}" if backend == "micro" else f"LiteRT {host.litert}"
        for backend in backends
    )
    return ", ".join([host.cpu, counted(host.cpu_count, "CPU"), *runtimes])


def short_names(paths: Sequence[str]) -> list[str]:
    """The shortest form of these models' names that still tells them apart."""
    names = [PurePath(path).name for path in paths]
    stems = [name.removesuffix(".tflite") for name in names]
    cut = [s if len(s) <= _NAME_WIDTH else f"{s[: _NAME_WIDTH - 10]}..{s[-8:]}" for s in stems]
    return next((f for f in (cut, stems, names) if len(set(f)) == len(set(paths))), list(paths))
