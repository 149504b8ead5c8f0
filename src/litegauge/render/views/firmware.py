"""The view of `firmware`: what the runner links, and how to go on from its files."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import PurePath

from litegauge.micro.firmware.result import FirmwareResult
from litegauge.render.blocks import Block, Facts, Text
from litegauge.units import counted, listed, size

_MAX_OPS = 12
_USUAL_PORT = "COM3" if sys.platform == "win32" else "/dev/ttyACM0"


def view(result: FirmwareResult) -> Iterator[Block]:
    """Yield what was written, then the ways to build it, then a first command to try."""
    written = counted(len(result.files) - len(result.kept), "file")
    yield Text(f"Wrote the runner into {result.folder}: {written}.", "good")
    facts = [("model", _model(result)), ("ops", _ops(result)), ("RAM", _ram(result))]
    if result.kept:
        facts.append(("kept as you edited", ", ".join(result.kept)))
    yield Facts(facts)

    yield Text("Build and flash it in one of these ways:")
    yield Facts(
        [
            ("Arduino", f"open {result.sketch} and upload it; its first lines name the library"),
            ("your project", "add the litegauge_* files; litegauge_runner.h says what to define"),
            ("QEMU or POSIX", f"see {PurePath(result.folder, 'ports', 'Makefile')}"),
        ]
    )
    model = shlex.quote(result.model.name) if result.model else "MODEL"
    yield Text(f"Then: litegauge bench {model} --port {_USUAL_PORT}")


def _model(result: FirmwareResult) -> str:
    if result.model is None:
        return "none in flash; each is sent into RAM"
    return f"{result.model.name} in flash, {result.model.size_bytes:,} bytes"


def _ops(result: FirmwareResult) -> str:
    if result.model is None and result.settings.get("ops") is None:
        return f"all {len(result.ops)}; --ops links fewer, to save flash"
    return listed(result.ops, _MAX_OPS) or "none"


def _ram(result: FirmwareResult) -> str:
    if result.ram_bytes is None:
        return "as the port chooses; --ram sets it"
    return size(result.ram_bytes)
