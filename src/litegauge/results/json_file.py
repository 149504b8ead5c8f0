"""A result as JSON: write it, and read a file of this format version or an earlier one."""

import json  # Unlike msgspec, it reads the UTF-16 and byte-order marks that Windows adds.
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from litegauge import files
from litegauge.errors import LitegaugeError, UsageError
from litegauge.results.encoding import encode
from litegauge.results.records import SCHEMA_VERSION, Result

_Result = TypeVar("_Result", bound=Result)

_MAX_INDENTED_BYTES = 2**20  # Indenting would put each of a million samples on a line of its own.
_BEFORE_JSON = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"  # Byte-order marks, UTF-16's zeros, white space.
_CONTRADICTIONS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    StopIteration,
    TypeError,
    ValueError,
)


def to_json(result: Result) -> bytes:
    """Encode a result as the JSON that --json prints."""
    encoded = encode(result)
    if len(encoded) < _MAX_INDENTED_BYTES:
        encoded = msgspec.json.format(encoded)
    return encoded + b"\n"


def save(result: Result, path: files.PathLike) -> None:
    """Write a result as the JSON that --json prints. `load` reads it again.

    Args:
        result: What any command returned.
        path: The file to write. It is replaced whole, or not at all.

    Raises:
        UsageError: The file cannot be written.
    """
    files.write(path, to_json(result))


def read(path: files.PathLike, type_of: Callable[[str], type[_Result] | None]) -> _Result:
    """Read a saved result. `type_of` gives the class for a kind, or None if there is none."""
    with files.reading(path) as file:
        try:
            document: Any = json.load(file)
            msgspec.json.encode(document)  # Refuses half a character, which nothing can print.
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not a saved result: {error}") from None
    version = document.get("schema_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise UsageError(f"{path} is not a saved result: it has no schema_version")
    kind = str(document.get("kind"))
    result_type = type_of(kind) if version <= SCHEMA_VERSION else None
    if result_type is None:
        raise UsageError(
            f"{path} is a '{kind}' result of format {version}, which this litegauge cannot read",
            "Upgrade litegauge.",
        )
    try:
        return msgspec.convert(document, result_type)
    except msgspec.ValidationError as error:
        raise UsageError(f"{path} is a damaged {kind} result: {error}") from None


@contextmanager
def blaming_saved(sources: Iterable[object]) -> Iterator[None]:
    """Within the block, take an error that contradictory fields cause as a saved file's fault.

    Reading checks each field's type, but not that the fields agree: that an index lies within
    its list, say. If none of the `sources` is a saved result, the error is ours and stays.
    """
    try:
        yield
    except LitegaugeError:
        raise
    except _CONTRADICTIONS as error:
        paths = [str(source) for source in sources if is_saved_result(source)]
        if not paths:
            raise
        raise UsageError(
            f"{' or '.join(paths)} is a damaged result: a value is missing, or contradicts another",
            "Measure again, and save a new one.",
        ) from error


def is_saved_result(source: object) -> bool:
    """Whether an argument names a saved result rather than a model."""
    if not isinstance(source, str | os.PathLike):
        return False
    if not os.path.isfile(source):  # noqa: PTH113  Path.is_file raises for a name that is too long.
        return False
    with files.reading(source) as file:
        head = file.read(64)
    if head[4:8] == b"TFL3":
        return False
    return head.lstrip(_BEFORE_JSON).startswith(b"{") or Path(source).suffix.lower() == ".json"
