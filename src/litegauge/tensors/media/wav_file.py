"""Read one WAV file with soundfile: its header, or a stretch of its samples."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import soundfile

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.tensors.media.scaling import FULL_SCALE

# A float file may pass 1 a little. One that goes this far holds integers that were never scaled.
_MAX_PEAK = 16


class Recording(NamedTuple):
    """What a file's header says. `length` is in samples of one channel."""

    length: int
    channels: int
    sample_rate_hz: int


def read_header(path: str) -> Recording:
    """Read a file's header, and refuse one that holds no sound."""
    with _opened(path) as sound:
        recording = Recording(sound.frames, sound.channels, sound.samplerate)
    if recording.length == 0:
        raise UsageError(f"{path} holds no samples", "Mend or remove the file.")
    return recording


def read_samples(path: str, start: int, length: int) -> Array:
    """`length` x channels samples in 16-bit units, with silence after the file's end."""
    with _opened(path) as sound:
        sound.seek(start)
        samples: Array = sound.read(length, "float32", always_2d=True, fill_value=0)
    peak = np.abs(samples).max()
    if not peak <= _MAX_PEAK:
        message = f"{path} holds the sample {peak:g}, but those of a float WAV lie from -1 to 1"
        raise UsageError(message, "Scale them, or save them as integers.")
    return samples * FULL_SCALE


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    with files.reading(path) as file:
        try:
            with soundfile.SoundFile(file) as sound:
                yield sound
        except soundfile.LibsndfileError as error:
            message = f"cannot read the sound in {path}: {error.error_string.rstrip('.')}"
            raise UsageError(message, "Mend or remove the file.") from None
