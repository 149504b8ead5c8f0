"""MLPerf Tiny's data sets, whose .bin files do not all hold the model's own stored values.

Images are unsigned bytes, though the models take int8. A file of the anomaly set is float32, and
is cut into overlapping windows; its score is the mean squared error of their reconstructions.
"""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from litegauge import files
from litegauge.accuracy.evaluate.labels.table import MLPerfColumns
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.quantize import to_real

_FLOAT = np.dtype("<f4")
_RGB_CHANNELS = 3


class Reading(NamedTuple):
    """The input options that read a data set's files, and what they do, in words."""

    options: dict[str, Any]
    description: str


def reading_of(columns: MLPerfColumns, ports: Sequence[Port]) -> Reading | None:
    """How to read .bin files for these inputs, or None if they hold the stored values."""
    if columns.window_bytes and columns.stride_bytes:
        return Reading(
            {"preprocess": partial(_windows, columns=columns), "quantize": True},
            f"float32 windows of {columns.window_bytes:,} bytes, every {columns.stride_bytes:,}; "
            "a file's score is the mean squared error between them and their outputs",
        )
    for port in ports:
        shape = port.tensor.shape
        if port.tensor.type == "int8" and len(shape) == 4 and shape[-1] == _RGB_CHANNELS:
            description = "MLPerf's unsigned pixels, minus 128, as the int8 model's stored values"
            return Reading({"preprocess": _signed_pixels}, description)
    return None


def reconstruction_errors(cases: Sequence[Sequence[Array]], port: Port, outputs: Array) -> Array:
    """The mean squared error between each case and its row of real outputs."""
    inputs = to_real(np.stack([case[0] for case in cases]), port.tensor).reshape(len(cases), -1)
    if inputs.shape != outputs.shape:
        message = f"{port} has {inputs.shape[1]:,} values, but the output has {outputs.shape[1]:,}"
        raise UsageError(message, "MLPerf's anomaly set is for a model that rebuilds its input.")
    errors: Array = np.square(outputs - inputs).mean(axis=1)
    return errors


def mean_by_file(scores: Array, case_files: Sequence[str | None]) -> Array:
    """Average the scores of each file's windows."""
    lengths = [len(list(windows)) for _, windows in groupby(case_files)]
    return np.array([each.mean() for each in np.split(scores, np.cumsum(lengths)[:-1])])


def _read(path: files.PathLike) -> bytes:
    with files.reading(path) as file:
        return file.read()


def _signed_pixels(path: files.PathLike) -> Array:
    pixels = np.frombuffer(_read(path), np.uint8)
    return (pixels.astype(np.int16) - 128).astype(np.int8)


def _windows(path: files.PathLike, columns: MLPerfColumns) -> Array:
    data = _read(path)
    width = (columns.window_bytes or 0) // _FLOAT.itemsize
    stride = (columns.stride_bytes or 0) // _FLOAT.itemsize
    if len(data) % _FLOAT.itemsize or not stride or not 0 < width * _FLOAT.itemsize <= len(data):
        raise UsageError(f"{path} does not hold float32 windows of {columns.window_bytes:,} bytes")
    return sliding_window_view(np.frombuffer(data, _FLOAT), width)[::stride]
