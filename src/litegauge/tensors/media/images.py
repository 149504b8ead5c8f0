"""Image files as the cases of one input."""

import numpy as np

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.results.records import Notice
from litegauge.tensors.case_sources import Place, check_case_size, input_info
from litegauge.tensors.input_info import InputInfo
from litegauge.tensors.media.image_file import Header, read_header, read_pixels
from litegauge.tensors.media.image_layout import image_layout
from litegauge.tensors.media.request import MediaRequest
from litegauge.tensors.media.scaling import pixel_scaling, pixel_warnings
from litegauge.units import counted, dims

_RESIZED = {"stretch": "stretched", "crop": "scaled and cropped", "pad": "scaled and padded"}


class ImageSource:
    """One image a case. Making one reads every header, and `case` decodes an image."""

    def __init__(self, request: MediaRequest) -> None:
        self._port = request.port
        self._files = request.files
        self._resize = request.options.resize or "stretch"
        self._is_bgr = bool(request.options.bgr)
        self._headers: set[Header] = set(map(read_header, request.each_path()))
        sizes = {header.size for header in self._headers}
        self._layout = image_layout(self._port, request.pattern, sizes)
        self.shape = self._layout.shape
        check_case_size(self._port, self.shape)

        self._scaling = pixel_scaling(
            request.entry, self._port, request.twin, request.options.normalize
        )
        channels = self._layout.channels
        if channels == 1 and (self._is_bgr or len(self._scaling.pairs) > 1):
            needs_colour = "--bgr" if self._is_bgr else "a normalization for three channels"
            raise UsageError(f"{self._port} takes grey images, so {needs_colour} does not fit it")
        # The stored value for each level of each channel.
        levels = np.repeat(np.arange(256)[:, np.newaxis], channels, axis=1)
        self._table = self._scaling.stored(levels, self._port.tensor)

    @property
    def count(self) -> int:
        """How many images there are."""
        return len(self._files.paths)

    @property
    def warnings(self) -> list[Notice]:
        """About a scaling that is probably not what was meant."""
        return list(pixel_warnings(self._scaling, self._port))

    def case(self, number: int) -> Array:
        """Decode one image. After the last, they start again."""
        layout = self._layout
        path = self._files.paths[number % self.count]
        pixels = read_pixels(path, layout.size, layout.channels, self._resize)
        if self._is_bgr:
            pixels = pixels[..., ::-1]
        values = self._table[pixels, np.arange(layout.channels)]
        if layout.is_channels_first:
            values = values.transpose(2, 0, 1)
        return np.ascontiguousarray(values).reshape(self.shape)

    def place(self, number: int) -> Place:
        """The image's file."""
        return Place(self._files.paths[number % self.count], 0)

    def describe(self) -> InputInfo:
        """The input, and all that was done to the images."""
        steps = [self._sizing(), self._colour(), self._scaling.words]
        return input_info(
            self,
            self._port,
            self.shape,
            source="given",
            file=self._files.label,
            preparation="; ".join(steps),
        )

    def _sizing(self) -> str:
        sizes = {header.size for header in self._headers}
        held = dims(next(iter(sizes))) if len(sizes) == 1 else f"{len(sizes):,} sizes"
        words = f"{counted(self.count, 'image')} of {held}"
        if sizes == {self._layout.size}:
            return words
        return f"{words}, {_RESIZED[self._resize]} to {dims(self._layout.size)}"

    def _colour(self) -> str:
        words = "grey"
        if self._layout.channels > 1:
            order = "BGR" if self._is_bgr else "RGB"
            words = f"{order}, channels {'first' if self._layout.is_channels_first else 'last'}"
        if any(header.has_alpha for header in self._headers):
            words += ", alpha dropped"
        return words
