"""firmware: the source files of a runner, through which litegauge runs models on a board."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from litegauge import files
from litegauge.errors import UsageError
from litegauge.micro.export.folder import check_destinations, check_size, make_folders, write_files
from litegauge.micro.firmware import stamps
from litegauge.micro.firmware.ops import choose_methods, missing_kernel_warnings
from litegauge.micro.firmware.result import FirmwareResult
from litegauge.micro.firmware.sources import sources
from litegauge.micro.firmware_feed import files_to_keep
from litegauge.model.file import Model, ModelLike
from litegauge.results.records import Notice
from litegauge.session.machine import local_machine
from litegauge.units import listed, parse_bytes

_MIN_RAM_BYTES = 2**10
_MAX_RAM_BYTES = 2**30
_SKETCH_NAME = re.compile(r"\w[\w.-]{0,62}", re.ASCII)  # What the Arduino IDE accepts.


def firmware(
    model: ModelLike | None = None,
    output: files.PathLike | None = None,
    *,
    ops: str | Sequence[str] | None = None,
    ram: int | str | None = None,
    force: bool = False,
) -> FirmwareResult:
    """Write a runner to flash once, after which `port=` runs models on that board.

    Args:
        model: A model to link into flash with only its ops, for a board whose RAM cannot hold the
            weights: a path, "sample:NAME", flatbuffer bytes or a Model.
        output: The folder to write into, which is required. It is made if it does not exist.
        ops: The names of the ops to link, beside those of `model`. With neither, all are linked.
        ram: The memory for models and their arenas, in bytes or as text like "96KiB". By default,
            each port has a size of its own.
        force: Replace files that were edited.

    Returns:
        The files, and the ops that they link.

    Raises:
        UsageError: An argument is bad, a file cannot be read or written, or edits would be lost.
    """
    if output is None:
        raise UsageError("firmware needs a folder to write into", "Give it as output=.")
    folder = Path(output)
    ram_bytes = None if ram is None else _ram_bytes(ram)
    opened = None
    kept_files = []
    warnings = []
    if model is not None:
        opened = Model(model)
        check_size(opened)
        kept_files = files_to_keep(model, opened, {})
        warnings = missing_kernel_warnings(opened)
    methods = choose_methods(opened, ops)
    sketch_name = _sketch_name(folder)
    texts = sources(sketch_name, opened, methods, ram_bytes)

    check_destinations(folder, list(texts), kept_files)
    make_folders(folder, list(texts), kept_files)
    edited = [] if force else _edited_files_to_keep(folder, texts)
    new = {name: stamps.stamped(name, text) for name, text in texts.items() if name not in edited}
    write_files(folder, new, stale=[])

    return FirmwareResult(
        model=opened.info if opened else None,
        settings={"ops": None if ops is None else list(methods), "force": force},
        host=local_machine(),
        warnings=warnings + _sketch_warnings(folder, sketch_name),
        folder=files.path_text(folder),
        files=[files.path_text(folder / name) for name in texts],
        kept=[files.path_text(folder / name) for name in edited],
        sketch=files.path_text(folder / sketch_name),
        ops=list(methods),
        ram_bytes=ram_bytes,
    )


def _ram_bytes(ram: int | str) -> int:
    count = parse_bytes(ram)
    if not _MIN_RAM_BYTES <= count <= _MAX_RAM_BYTES:
        raise UsageError(f"--ram must be from 1 KiB to 1 GiB, not {ram}", "Give a size like 96KiB.")
    return count


def _folder_name(folder: Path) -> str:
    return Path(os.path.realpath(folder)).name


def _sketch_name(folder: Path) -> str:
    """The Arduino IDE wants the folder's name. But a renamed folder must not get a second copy."""
    for path in sorted(folder.glob("*.ino")):
        if path.is_file() and stamps.is_stamped(path):
            return path.name
    name = _folder_name(folder)
    return f"{name}.ino" if _SKETCH_NAME.fullmatch(name) else "litegauge_sketch.ino"


def _sketch_warnings(folder: Path, sketch_name: str) -> list[Notice]:
    if sketch_name == f"{_folder_name(folder)}.ino":
        return []
    message = (
        f"The Arduino IDE opens {sketch_name} only in a folder of the same name. "
        f"To use the sketch, rename the folder to {Path(sketch_name).stem}."
    )
    return [Notice("sketch-name", message)]


def _edited_files_to_keep(folder: Path, texts: dict[str, str]) -> list[str]:
    actions = {name: stamps.action_for(folder / name, text) for name, text in texts.items()}
    refused = [name for name, action in actions.items() if action == "refuse"]
    if refused:
        raise UsageError(
            f"writing into {folder} would lose your changes to {listed(refused)}",
            "Choose another folder, or replace all edited files with --force.",
        )
    return [name for name, action in actions.items() if action == "keep"]
