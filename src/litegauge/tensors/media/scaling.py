"""How pixels and samples become an input's values. A float model's scaling is never guessed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import Tensor
from litegauge.model.metadata.reader import port_metadata
from litegauge.model.quantize import quantize, to_real, to_stored
from litegauge.model.storage import real_range
from litegauge.results.records import Notice
from litegauge.tensors.twins import Twin

FULL_SCALE = 2**15  # Samples are counted in 16-bit units, whatever their file holds.
_PIXEL_ENDS = np.array([[0.0], [255.0]])
_STORED_OFFSETS = {"uint8": 0, "int8": 128}
# In widths of a quantized input's range, which is calibrated on samples and so may be a bit short.
_HARMLESS_OVERSHOOT = 0.1
_MAX_WAVEFORM_PEAK = 2  # A quantized input that reaches further is not for values from -1 to 1.


@dataclass(frozen=True)
class Scaling:
    """(value - mean) / std, with one pair for all channels or one for each.

    The result is a real value or, if there is `stored_in`, a stored value of that tensor.
    """

    pairs: Sequence[Sequence[float]]
    words: str  # For the line that says what was done.
    stored_in: Tensor | None = None

    def real(self, values: Array) -> Array:
        """The real values for pixels or samples, whose channels lie along the last axis."""
        mean, std = np.array(self.pairs, np.float32).T
        scaled: Array = (values.astype(np.float32) - mean) / std
        if self.stored_in is None:
            return scaled
        return to_real(quantize(scaled, 1, 0, self.stored_in.type), self.stored_in)

    def stored(self, values: Array, tensor: Tensor) -> Array:
        """The same values as `tensor` holds them."""
        real = self.real(values)
        if dtypes.is_integer(tensor.type) and not tensor.quantized:
            return quantize(real, 1, 0, tensor.type)
        return to_stored(real, tensor)


def pixel_scaling(
    entry: Entry, port: Port, twin: Twin | None, normalize: list[list[float]] | None
) -> Scaling:
    """Choose by --normalize, by the metadata, or by what an 8-bit input implies, in that order."""
    if normalize:
        return _normalizing("pixel", normalize, "--normalize")
    holders = [(entry, port), *([(twin.entry, twin.port)] if twin else [])]
    for holder, holders_port in holders:
        source = "the metadata" if holder is entry else f"the metadata of {holder.model.name}"
        described = _from_metadata(holder, holders_port, source)
        # Some 8-bit models carry a normalization that their input cannot hold.
        if described and all(_fits(described, each.tensor) for _, each in holders):
            return described
    if port.tensor.type in _STORED_OFFSETS:
        return _pixels_as_stored(port.tensor)
    if twin and twin.port.tensor.type in _STORED_OFFSETS and twin.port.tensor.quantized:
        return _as_for(twin, _pixels_as_stored(twin.port.tensor))
    raise UsageError(
        f"{port} of {entry.model.name} is {port.tensor.type}, "
        "and the model does not say how its pixels are scaled",
        "Give the scaling that it was trained with. The usual ones are:\n"
        "--normalize 0,255         for 0 to 1\n"
        "--normalize 127.5,127.5   for -1 to 1\n"
        "--normalize 0,1           for 0 to 255\n"
        "--normalize 123.675,58.395:116.28,57.12:103.53,57.375   for ImageNet's",
    )


def pixel_warnings(scaling: Scaling, port: Port) -> Iterator[Notice]:
    """Warn of a --normalize that is probably meant for other units, or for another model."""
    real = scaling.real(_PIXEL_ENDS)
    span = f"The pixels become {real.min():.4g} to {real.max():.4g}"
    if scaling.stored_in is None and any(std < 1 for _, std in scaling.pairs):
        message = f"{span}. If MEAN and STD are for pixels from 0 to 1, multiply both by 255."
        yield Notice("normalize-units", message)
    elif not _fits(scaling, port.tensor):
        low, high = real_range(port.tensor)
        message = f"{span}, but {port} holds only {low:.4g} to {high:.4g}. Check --normalize."
        yield Notice("clipped-values", message)


def sample_scaling(port: Port, twin: Twin | None, normalize: list[list[float]] | None) -> Scaling:
    """Choose by --normalize, or by the input's type: 16-bit samples, or values from -1 to 1."""
    if normalize:
        return _normalizing("16-bit sample", normalize, "--normalize")
    tensor = port.tensor
    if twin and dtypes.is_float(tensor.type) and twin.port.tensor.quantized:
        twins_scaling = sample_scaling(twin.port, None, None)
        return _as_for(twin, twins_scaling) if twins_scaling.stored_in else twins_scaling
    if dtypes.is_float(tensor.type) or _holds_unit_waveform(tensor):
        return Scaling([(0, FULL_SCALE)], "samples from -1 to 1")
    if tensor.type == "int16":
        return Scaling([(0, 1)], "16-bit samples as they are", tensor)
    low, high = real_range(tensor)
    raise UsageError(
        f"{port} is {tensor.type} from {low:.4g} to {high:.4g}, which is no usual range of sound",
        "If it takes features, make them with their own model or with --preprocess "
        "FILE.py:FUNCTION. If it takes samples, scale 16-bit ones with --normalize MEAN,STD.",
    )


def _holds_unit_waveform(tensor: Tensor) -> bool:
    low, high = real_range(tensor)
    return tensor.quantized and -_MAX_WAVEFORM_PEAK <= low < 0 < high <= _MAX_WAVEFORM_PEAK


def _normalizing(noun: str, pairs: Sequence[Sequence[float]], source: str) -> Scaling:
    means, stds = (",".join(f"{each:g}" for each in column) for column in zip(*pairs, strict=True))
    return Scaling(pairs, f"({noun} - {means}) / {stds} from {source}")


def _from_metadata(entry: Entry, port: Port, source: str) -> Scaling | None:
    described = port_metadata(entry, port)
    if not described.mean or not described.std:
        return None
    counts = {len(described.mean), len(described.std)}
    numbers = [*described.mean, *described.std]
    if not counts <= {1, 3} or 0 in described.std or not np.isfinite(numbers).all():
        message = f"the metadata of {entry.model.name} has no usable normalization for {port}"
        raise UsageError(message, "Give one with --normalize MEAN,STD.")
    pairs = np.column_stack(np.broadcast_arrays(described.mean, described.std))
    if (pairs == pairs[0]).all():
        pairs = pairs[:1]
    return _normalizing("pixel", pairs.tolist(), source)


def _pixels_as_stored(tensor: Tensor) -> Scaling:
    offset = _STORED_OFFSETS[tensor.type]
    words = f"pixel - {offset}" if offset else "pixels as they are"
    return Scaling([(offset, 1)], f"{words} for {tensor.type}", tensor)


def _as_for(twin: Twin, scaling: Scaling) -> Scaling:
    words = f"the real values that {twin.entry.model.name} gets ({scaling.words})"
    return Scaling(scaling.pairs, words, scaling.stored_in)


def _fits(scaling: Scaling, tensor: Tensor) -> bool:
    """Whether an input can hold nearly all that a scaling makes of pixels."""
    if dtypes.is_float(tensor.type):
        return True
    low, high = real_range(tensor)
    margin = _HARMLESS_OVERSHOOT * (high - low)
    real = scaling.real(_PIXEL_ENDS)
    return bool(low - margin <= real.min() and real.max() <= high + margin)
