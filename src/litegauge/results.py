"""Save any result as JSON, and load it again."""

import importlib
from typing import Any

import msgspec

from litegauge import files
from litegauge.errors import UsageError
from litegauge.records import SCHEMA_VERSION, Result

# Each kind of result, and the module that defines it. They are imported only when needed.
KINDS = {
    "inspect": "inspection",
    "bench": "timing.records",
    "inputs": "accuracy.inputs",
    "run": "accuracy.run",
}


def result_type(kind: str) -> type[Result]:
    module = importlib.import_module(f"litegauge.{KINDS[kind]}")
    found: type[Result] = getattr(module, f"{kind.title().replace('-', '')}Result")
    return found


def to_json(result: Result) -> bytes:
    # Indenting would put each of a million samples on a line of its own.
    compact = msgspec.json.encode(result)
    return (msgspec.json.format(compact) if len(compact) < 2**20 else compact) + b"\n"


def save(result: Result, path: files.PathLike) -> None:
    """Write a result as the JSON that --json prints."""
    files.write(path, to_json(result))


def load(path: files.PathLike) -> Result:
    """Read a result that `save`, --save or --json wrote with this or an earlier litegauge."""
    import json  # Unlike msgspec, it reads the UTF-16 and byte-order marks that Windows adds.

    with files.reading(path) as file:
        try:
            document: Any = json.load(file)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not a saved result: {error}") from None
    version = document.get("schema_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise UsageError(f"{path} is not a saved result: it has no schema_version")
    kind = str(document.get("kind"))
    if version > SCHEMA_VERSION or kind not in KINDS:
        raise UsageError(
            f"{path} is a '{kind}' result of format {version}, which this litegauge cannot read",
            "Upgrade litegauge.",
        )
    try:
        return msgspec.convert(document, result_type(kind))
    except msgspec.ValidationError as error:
        raise UsageError(f"{path} is a damaged {kind} result: {error}") from None
