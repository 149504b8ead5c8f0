"""The TOML file of --config, which sets options for all models or for those of a pattern."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from litegauge import files
from litegauge.errors import UsageError, choices
from litegauge.options.values import CaseFiles

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_Size = int | str
_Paths = str | list[str]

# The type of each key. Shares and latencies must be text, so that they have a unit.
_KEYS: dict[str, Any] = {
    "board": str,
    "target": str,
    "clock": float | str,
    "build": str,
    "external_variables": bool,
    "max_arena": _Size,
    "max_flash": _Size,
    "max_latency": str,
    "max_median": str,
    "min_accuracy": str,
    "max_size_growth": _Size,
    "max_arena_growth": _Size,
    "fail_if_slower": str,
    "max_drop": str,
    "fail_if_unsure": bool,
    "accept": bool,
    "labels": str,
    "classes": str,
    "output_name": str | int,
    "threshold": float,
    "cases": int,
    "stateful": bool,
    "strict": bool,
    "atol": float,
    "rtol": float,
    "backend": str,
    "threads": int,
    "timeout": float | str,
    "signature": str,
    "shape": dict[str, list[int]],
    "range": dict[str, tuple[int | float, int | float]],
    "distribution": str,
    "seed": int,
    "inputs": _Paths,
    "input": dict[str, _Paths],
    "quantize": bool,
    "resize": str,
    "normalize": str | list[float | list[float]],
    "bgr": bool,
    "hop": int,
    "preprocess": str,
}
# The options whose values name files.
FILE_OPTIONS = ("inputs", "input", "labels", "classes", "preprocess")


class Section(NamedTuple):
    """The options for the models that match a pattern."""

    pattern: str
    options: dict[str, Any]


def read_config(path: files.PathLike) -> list[Section]:
    """Read the file's sections in order. The first has its top-level keys, for every model."""
    with files.reading(path) as file:
        text = files.decode_text(file.read())
    try:
        document = tomllib.loads(text)
        tables = msgspec.convert(document.pop("models", {}), dict[str, dict[str, Any]])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    except msgspec.ValidationError:
        message = f"in {path}, 'models' must hold a table for each pattern"
        raise UsageError(message, 'Start each like [models."kws/*.tflite"].') from None
    folder = Path(path).parent
    sections = [Section("*", _options(document, str(path), folder))]
    for pattern, table in tables.items():
        place = f'[models."{pattern}"] of {path}'
        sections.append(Section(pattern, _options(table, place, folder)))
    return sections


def _options(table: Mapping[str, Any], place: str, folder: Path) -> dict[str, Any]:
    options = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in _KEYS:
            hint = choices(name, _KEYS)
            if isinstance(value, dict):
                hint = 'A pattern goes in quotes, as in [models."kws.tflite"].'
            raise UsageError(f"{place} has an unknown key '{key}'", hint)
        if name in options:
            raise UsageError(f"{place} sets {name} twice")
        try:
            options[name] = msgspec.convert(value, _KEYS[name])
        except msgspec.ValidationError as error:
            hint = 'A figure with a unit goes in quotes, as in "90%", "5ms" or "64KiB".'
            raise UsageError(f"{place} has a bad value for '{key}': {error}", hint) from None
        if name in FILE_OPTIONS:
            options[name] = _within(folder, options[name])
    return options


def _within(folder: Path, value: Any) -> Any:
    """Make the paths in a value start from the folder."""
    if isinstance(value, dict):
        return {name: _within(folder, each) for name, each in value.items()}
    if isinstance(value, list):
        return CaseFiles(_within(folder, each) for each in value)
    return str(folder / value)
