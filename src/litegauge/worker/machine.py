"""Facts about the machine and the process that this code runs in."""

from __future__ import annotations

import contextlib
import os
import platform
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np


def describe() -> dict[str, Any]:
    """The fields of the parent's `Machine` record, but for litegauge's own version."""
    litert = version("ai_edge_litert")
    predecessor = None if litert else sys.modules.get("tflite_runtime")
    return {
        "name": platform.node(),
        "system": f"{platform.system()} {platform.release()}",
        "machine": platform.machine(),
        "cpu": _cpu(),
        "cpu_count": os.cpu_count() or 1,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "litert": litert,
        "micro": version("tflite_micro"),
        "tflite_runtime": getattr(predecessor, "__version__", None),
    }


def version(distribution: str) -> str | None:
    """The version of an installed package."""
    # Importing importlib.metadata would add a tenth to the time of a short command.
    for folder in sys.path:
        with contextlib.suppress(OSError):
            for name in os.listdir(folder or "."):  # noqa: PTH208  Path.glob is far slower.
                if name.startswith(f"{distribution}-") and name.endswith(".dist-info"):
                    return Path(name).stem.partition("-")[2]
    return None


def _proc(path: str, key: str) -> str | None:
    """The value on the first line of a /proc file whose key matches the pattern `key`."""
    if sys.platform != "linux":
        return None
    with contextlib.suppress(OSError):
        match = re.search(rf"^(?:{key})\s*:\s*(.+)", Path(path).read_text(), re.MULTILINE)
        return match[1] if match else None
    return None


def _cpu() -> str:
    named = _proc("/proc/cpuinfo", "model name|Model|Hardware")
    return named or platform.processor() or platform.machine()


def memory() -> tuple[int, int] | None:
    """Resident bytes now and at their peak. Where only the peak is known, it stands for both."""
    # Linux's getrusage would report the parent's peak, which a child inherits.
    now = _status_bytes("VmRSS")
    if now is not None:
        return now, _status_bytes("VmHWM") or now
    if sys.platform == "darwin":
        import resource

        most = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return most, most
    if sys.platform == "win32":
        import ctypes

        # PROCESS_MEMORY_COUNTERS, whose second and third words are the peak and the working set.
        counters = (ctypes.c_size_t * 9)()
        this_process = ctypes.c_void_p(-1)
        read = ctypes.WinDLL("kernel32").K32GetProcessMemoryInfo
        if read(this_process, counters, ctypes.sizeof(counters)):
            return counters[2], counters[1]
    return None


def _status_bytes(key: str) -> int | None:
    figure = _proc("/proc/self/status", key)  # Such as "1234 kB".
    return int(figure.split()[0]) * 1024 if figure else None


def mapped_bytes(path: str) -> int | None:
    """How much of a file that this process maps is resident, where the system tells."""
    if sys.platform != "linux":
        return None
    try:
        maps = Path("/proc/self/smaps").read_bytes()
    except OSError:
        return None
    name = re.escape(os.fsencode(os.path.realpath(path)))
    kib = re.findall(name + rb"\n.*?^Rss:\s*(\d+)", maps, re.DOTALL | re.MULTILINE)
    return sum(map(int, kib)) * 1024 if kib else None


def reset_peak() -> None:
    """Forget the peak that importing the runtime left, where the system allows it."""
    if sys.platform != "linux":
        return
    with contextlib.suppress(OSError), Path("/proc/self/clear_refs").open("r+b", 0) as file:
        file.write(b"5")  # Linux's code for resetting the peak resident size.


def pin(count: int) -> list[int] | None:
    """Keep this process on the last `count` of its CPUs, where the system allows it."""
    if sys.platform != "linux":
        return None
    cpus = sorted(os.sched_getaffinity(0))[-count:]
    os.sched_setaffinity(0, cpus)
    return cpus
