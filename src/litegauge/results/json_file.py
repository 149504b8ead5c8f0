"""Read a saved result, of this format version or an earlier one."""

import json  # Unlike msgspec, it reads the UTF-16 and byte-order marks that Windows adds.
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from litegauge import files
from litegauge.errors import UsageError
from litegauge.results.records import SCHEMA_VERSION, Result

R = TypeVar("R", bound=Result)


def read(path: files.PathLike, type_of: Callable[[str], type[R] | None]) -> R:
    """`type_of` gives the class for a kind of result, or None if there is no such kind."""
    with files.reading(path) as file:
        try:
            document: Any = json.load(file)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not a saved result: {error}") from None
    version = document.get("schema_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise UsageError(f"{path} is not a saved result: it has no schema_version")
    kind = str(document.get("kind"))
    if version > SCHEMA_VERSION or (wanted := type_of(kind)) is None:
        raise UsageError(
            f"{path} is a '{kind}' result of format {version}, which this litegauge cannot read",
            "Upgrade litegauge.",
        )
    try:
        return msgspec.convert(document, wanted)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path} is a damaged {kind} result: {error}") from None


def is_saved_result(source: object) -> bool:
    """Whether an argument names a saved result rather than a model."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):  # noqa: PTH113
        return False
    with files.reading(source) as file:
        head = file.read(64)
    is_json = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
    return head[4:8] != b"TFL3" and (is_json or Path(source).suffix.lower() == ".json")


def to_json(result: Result) -> bytes:
    # Indenting would put each of a million samples on a line of its own.
    compact = msgspec.json.encode(result)
    return (msgspec.json.format(compact) if len(compact) < 2**20 else compact) + b"\n"


def save(result: Result, path: files.PathLike) -> None:
    """Write a result as the JSON that --json prints."""
    files.write(path, to_json(result))
