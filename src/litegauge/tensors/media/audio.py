"""WAV files, cut into frames, as the cases of one input."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from litegauge.errors import UsageError
from litegauge.files import path_text
from litegauge.model.dtypes import Array
from litegauge.model.graph import squeezed
from litegauge.model.metadata.reader import port_metadata
from litegauge.results.records import Notice
from litegauge.tensors.case_sources import MAX_CASES, Place, check_case_size, input_info
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.input_info import InputInfo
from litegauge.tensors.media.request import MediaRequest
from litegauge.tensors.media.scaling import sample_scaling
from litegauge.tensors.media.wav_file import Recording, read_header, read_samples
from litegauge.units import counted, dims, listed

_BLOCK_SAMPLES = 2**16  # About how much of a file is read at a time.
_NEVER_RESAMPLES = "litegauge never resamples. Convert the files, or use --preprocess."


class AudioSource:
    """One frame a case. Making one reads every header, and `case` reads samples."""

    def __init__(self, request: MediaRequest) -> None:
        self._port = request.port
        self._files = request.files
        self._recordings = [read_header(path) for path in request.each_path()]
        _check_sample_rates(request, self._recordings)
        self.shape = _filled_shape(request, self._recordings)
        check_case_size(self._port, self.shape)
        self._channels = _channel_count(request, self.shape, self._recordings)
        self._scaling = sample_scaling(self._port, request.twin, request.options.normalize)
        if len(self._scaling.pairs) > 1:
            raise UsageError("for WAV files, --normalize takes one pair")

        self._frame = math.prod(self.shape) // self._channels
        self._hop = request.options.hop or self._frame
        counts = [max(each.length - self._frame, 0) // self._hop + 1 for each in self._recordings]
        self._starts = [0, *accumulate(counts)]
        if self.count > MAX_CASES:
            message = f"{self._files.label} holds {self.count:,} frames; the limit is {MAX_CASES:,}"
            raise UsageError(message, "Use a longer --hop, or less sound.")
        self._frames_per_block = max(_BLOCK_SAMPLES // self._hop, 1)
        self._block_cases = range(0)
        self._block: Array = np.empty(0)

    @property
    def count(self) -> int:
        """How many frames all the files hold."""
        return self._starts[-1]

    @property
    def warnings(self) -> list[Notice]:
        """About the files that do not fill one frame."""
        paths = zip(self._files.paths, self._recordings, strict=True)
        short = [path_text(path) for path, each in paths if each.length < self._frame]
        if not short:
            return []
        message = (
            f"Silence was added to {counted(len(short), 'file')} with fewer than the "
            f"{self._frame:,} samples of {self._port}: {listed(short, 3)}."
        )
        return [Notice("short-audio", message)]

    def case(self, number: int) -> Array:
        """One frame. After the last, they start again."""
        number %= self.count
        if number not in self._block_cases:
            self._load_block(number)
        start = (number - self._block_cases.start) * self._hop
        frame = self._block[start : start + self._frame]
        is_channels_first = squeezed(self.shape)[:1] == (self._channels,)
        return np.array(frame.T if is_channels_first else frame, order="C").reshape(self.shape)

    def place(self, number: int) -> Place:
        """The frame's file, and its number there."""
        number %= self.count
        file = bisect_right(self._starts, number) - 1
        return Place(self._files.paths[file], number - self._starts[file])

    def describe(self) -> InputInfo:
        """The input, and all that was done to the sound."""
        rate = self._recordings[0].sample_rate_hz
        held = f"{counted(len(self._recordings), 'WAV file')} at {rate:,} Hz"
        if any(each.channels > self._channels for each in self._recordings):
            held += ", channels averaged"
        frames = f"{counted(self.count, 'frame')} of {self._frame:,} samples every {self._hop:,}"
        spare = sum(max(each.length - self._frame, 0) % self._hop for each in self._recordings)
        return input_info(
            self,
            self._port,
            self.shape,
            source="given",
            file=self._files.label,
            preparation=f"{held}; {frames}, {spare:,} left over; {self._scaling.words}",
            sample_rate_hz=rate,
        )

    def _load_block(self, first: int) -> None:
        path, index = self.place(first)
        files_end = self._starts[bisect_right(self._starts, first)]
        cases = range(first, min(first + self._frames_per_block, files_end))
        length = (len(cases) - 1) * self._hop + self._frame
        samples = read_samples(str(path), index * self._hop, length)
        if self._channels == 1:
            samples = samples.mean(axis=1, keepdims=True)
        self._block = self._scaling.stored(samples, self._port.tensor)
        self._block_cases = cases


def _check_sample_rates(request: MediaRequest, recordings: Sequence[Recording]) -> None:
    """All files need one rate, which is the model's if its metadata gives one."""
    stated = port_metadata(request.entry, request.port).sample_rate_hz
    wanted = stated or recordings[0].sample_rate_hz
    holder = f"{request.entry.model.name} takes" if stated else f"{request.files.paths[0]} has"
    for path, recording in zip(request.files.paths, recordings, strict=True):
        if recording.sample_rate_hz != wanted:
            message = f"{path} has {recording.sample_rate_hz:,} Hz, but {holder} {wanted:,} Hz"
            raise UsageError(message, _NEVER_RESAMPLES)


def _filled_shape(request: MediaRequest, recordings: Sequence[Recording]) -> Shape:
    """The shape to run with. An input of open length takes each file whole."""
    pattern = request.pattern
    shape = [1 if size == -1 else size for size in pattern]
    if -1 not in pattern or max(shape) > 2:
        return tuple(shape)
    lengths = {recording.length for recording in recordings}
    if len(lengths) > 1 or request.options.hop:
        why = "--hop needs one" if request.options.hop else "the files differ in theirs"
        message = f"{request.port} is {dims(pattern)}, so it has no fixed length, and {why}"
        raise UsageError(message, "Set the length of a frame with --shape.")
    last_open_axis = max(axis for axis, size in enumerate(pattern) if size == -1)
    shape[last_open_axis] = lengths.pop()
    return tuple(shape)


def _channel_count(request: MediaRequest, shape: Shape, recordings: Sequence[Recording]) -> int:
    """The channels in a frame. Several have an axis, or take turns if the metadata counts them."""
    sizes = squeezed(shape)
    stated = port_metadata(request.entry, request.port).channels or 1
    if len(sizes) < 2 and stated == 1:
        return 1
    channels = {recording.channels for recording in recordings}
    if len(sizes) == 1 and channels == {stated} and sizes[0] % stated == 0:
        return stated
    if len(sizes) == 2 and sizes[0] != sizes[1] and channels == {min(sizes)}:
        return min(sizes)
    held = " or ".join(counted(count, "channel") for count in sorted(channels))
    raise UsageError(
        f"{request.port} is {dims(shape)}, which is not a frame of samples in {held}",
        "If it takes features, make them with their own model or with --preprocess "
        "FILE.py:FUNCTION.",
    )
