"""--preprocess: the user's own function, which turns each file into cases."""

import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from litegauge import files
from litegauge.errors import UsageError, choices
from litegauge.options.values import preprocess_label, script_of
from litegauge.progress import progress
from litegauge.tensors.formats.read import Item
from litegauge.tensors.streams.scratch import case_items


def preprocessed(option: Any, paths: Sequence[str], input_count: int) -> Iterator[list[Item]]:
    """Yield the tensors that the function makes of each file."""
    function = option if callable(option) else _load(option)
    label = preprocess_label(option)
    for number, path in enumerate(paths):
        progress("Preprocessing", number, len(paths))
        with files.reading(path), _users_code(f"{label} failed on {path}", option):
            returned = function(path)
            cases = list(returned) if isinstance(returned, Iterator) else [returned]
        source = f"what {label} made of {files.path_text(path)}"
        if returned is None or not cases:
            raise UsageError(f"{label} gave nothing for {path}", "It must return an array.")
        yield _joined([case_items(case, source, input_count) for case in cases], source)


def _joined(cases: Sequence[list[Item]], source: str) -> list[Item]:
    """An item for each tensor, with an array for each case."""
    by_name: dict[str | None, list[Any]] = {}
    for case in cases:
        for item in case:
            by_name.setdefault(item.name, []).extend(item.arrays)
    return [Item(source, name, tuple(arrays)) for name, arrays in by_name.items()]


def _load(option: object) -> Callable[[str], Any]:
    script = script_of(option)
    if script is None:
        raise UsageError(f"--preprocess takes FILE.py:FUNCTION, not {option!r}")
    name = str(option).rpartition(":")[2]
    with files.reading(script), _users_code(f"cannot load {script}", option):
        defined = runpy.run_path(script)
    functions = {key: value for key, value in defined.items() if callable(value)}
    if name not in functions:
        raise UsageError(f"{script} has no function '{name}'", choices(name, functions))
    function: Callable[[str], Any] = functions[name]
    return function


@contextmanager
def _users_code(failure: str, option: object) -> Iterator[None]:
    """Run the user's code, and turn its exceptions into errors that say where it failed."""
    script = script_of(option)
    try:
        with _as_script(script) if script else nullcontext():
            yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == script]
        hint = f"See line {lines[-1]} of {script}." if lines else ""
        raise UsageError(f"{failure}: {type(error).__name__}: {error}", hint) from error


@contextmanager
def _as_script(script: str) -> Iterator[None]:
    """Let a script import its neighbours, and keep what it prints out of the JSON."""
    folder = str(Path(script).resolve().parent)
    sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.path.remove(folder)
