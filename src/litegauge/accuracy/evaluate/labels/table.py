"""The labels that the user gave, before they are matched to cases."""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.dtypes import Array
from litegauge.tensors.formats.text import text_lines
from litegauge.units import dims

LabelSource: TypeAlias = PathLike | Iterable[Any]


class MLPerfColumns(NamedTuple):
    """What MLPerf Tiny's y_labels.csv says beside each label. Only the anomaly set has windows."""

    class_count: int
    window_bytes: int | None = None
    stride_bytes: int | None = None


@dataclass(frozen=True)
class LabelTable:
    """Labels in the order in which they were given.

    Attributes:
        source: What messages call them.
        values: A number, a name, or a row of numbers for each.
        keys: The file that each is for, if they say so.
        columns: What a header calls each value of a row.
    """

    source: str
    values: Array
    keys: list[str] | None = None
    columns: Sequence[str] = ()
    mlperf: MLPerfColumns | None = None


def table_of_values(labels: Any, source: str) -> LabelTable:
    """Make a table of an array, of any iterable, or of a mapping from files to labels."""
    keys = None
    if isinstance(labels, Mapping):
        keys = [os.fspath(key) if isinstance(key, os.PathLike) else str(key) for key in labels]
        labels = labels.values()
    if isinstance(labels, bytes | set) or not isinstance(labels, Iterable):
        raise UsageError(f"labels takes a path or a sequence, not {type(labels).__name__}")
    try:
        values = np.asarray(labels if hasattr(labels, "__array__") else list(labels))
        if values.dtype == object:  # As pandas holds text.
            values = np.array(values.tolist())
        if values.dtype.kind == "S":
            values = np.char.decode(values, errors="replace")
    except ValueError:
        raise UsageError(f"the rows of {source} differ in length") from None
    return LabelTable(source, _checked(np.atleast_1d(values), source), keys)


def composed(text: str) -> str:
    """Spell accented letters one way. macOS may store them as two characters in a file's name."""
    return unicodedata.normalize("NFC", text)


def as_numbers(names: Iterable[str]) -> Array | None:
    """The real numbers that all these words spell, or None if any is something else."""
    numbers = [text_lines.parse_number(name) for name in names]
    if not all(isinstance(number, int | float) for number in numbers):
        return None
    try:
        return np.array(numbers, float)
    except OverflowError:
        return None


def _checked(values: Array, source: str) -> Array:
    """Give each label one place, or one row."""
    if values.size == 0:
        raise UsageError(f"{source} holds no labels")
    if values.dtype.kind not in "biufU":
        raise UsageError(f"the labels in {source} are not all numbers or all names")
    if values.size == len(values):
        return values.ravel()
    if values.dtype.kind == "U":
        raise UsageError(f"{source} holds {dims(values.shape)} names", "Give one name a case.")
    return values.reshape(len(values), -1)
