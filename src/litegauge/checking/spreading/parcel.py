"""A task with the contents of all its files, for a worker that may share no disk with us."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from litegauge import files
from litegauge.checking.config_file import FILE_OPTIONS
from litegauge.checking.result import CheckedModel
from litegauge.checking.rules import Rules
from litegauge.checking.stages import Stage
from litegauge.checking.task import Task
from litegauge.errors import UsageError
from litegauge.model.file import Model
from litegauge.options.values import CaseFiles, script_of
from litegauge.tensors.streams.file_list import expanded


@dataclass(frozen=True)
class _Sent:
    """In a parcel's options, a path within the folder that its files are unpacked to."""

    path: str


class Parcel:
    """One stage of one model's work. It can be pickled, and calling it does the work."""

    def __init__(self, stage: Stage, row: CheckedModel, task: Task) -> None:
        self._stage = stage
        self._row = row
        self._files: dict[str, bytes] = {}
        options = dict(task.rules.options)
        for name in task.rules.pick(*FILE_OPTIONS):
            # A list of labels or classes holds their names, and no paths.
            if name in ("inputs", "input") or isinstance(options[name], str | os.PathLike):
                options[name] = _mapped(options[name], self._pack)
        self._task = replace(
            task,
            source=bytes(task.model()),
            old_source=_old_bytes(task),
            rules=Rules(options),
        )

    def __call__(self) -> CheckedModel:
        with tempfile.TemporaryDirectory(prefix="litegauge-") as folder:
            for path, content in self._files.items():
                files.make_folder(Path(folder, path).parent)
                Path(folder, path).write_bytes(content)

            def unpacked(value: Any) -> Any:
                return str(Path(folder, value.path)) if isinstance(value, _Sent) else value

            options = dict(self._task.rules.options)
            for name in self._task.rules.pick(*FILE_OPTIONS):
                options[name] = _mapped(options[name], unpacked)
            row = self._stage(self._row, replace(self._task, rules=Rules(options)))
        return _without_prefix(row, folder)

    def _pack(self, value: Any) -> Any:
        """Take in the files that a value names, if it is a path, a folder or a pattern."""
        if not isinstance(value, str | os.PathLike):
            return value
        found = [path for path in expanded([script_of(value) or value]) if os.path.lexists(path)]
        if not found:
            return value  # It is a string input's value, or else the worker reports it.
        for path in found:
            held = files.walk(path, set()) if Path(path).is_dir() else [(path, False)]
            for file_path, is_hidden in held:
                if not is_hidden:
                    with files.reading(file_path) as file:
                        self._files[_below_root(file_path)] = file.read()
        return _Sent(_below_root(value))


def _old_bytes(task: Task) -> Any:
    if task.old_source is None:
        return None
    try:
        return bytes(Model(task.old_source))
    except UsageError:
        return task.old_source  # The worker cannot read it either, and reports that.


def _below_root(path: files.PathLike) -> str:
    """Files keep their whole paths, since labels may name them or be their folders' names."""
    absolute = Path(os.path.abspath(path))  # noqa: PTH100  A link keeps its own place.
    return absolute.relative_to(absolute.anchor).as_posix()


def _mapped(value: Any, function: Callable[[Any], Any]) -> Any:
    """Apply a function to each item of an option's value, however deep in lists and mappings."""
    if isinstance(value, Mapping):
        return {name: _mapped(each, function) for name, each in value.items()}
    if type(value) in (list, tuple, CaseFiles):
        return type(value)(_mapped(each, function) for each in value)
    return function(value)


def _without_prefix(row: CheckedModel, folder: str) -> CheckedModel:
    """Make the row's messages name the user's files, and not the worker's copies."""

    def cleaned(records: list[Any], key: str) -> list[Any]:
        return [
            structs.replace(each, **{key: getattr(each, key).replace(folder, "")})
            for each in records
        ]

    return structs.replace(
        row,
        gates=cleaned(row.gates, "reason"),
        errors=cleaned(cleaned(row.errors, "message"), "hint"),
        warnings=cleaned(row.warnings, "message"),
    )
