"""Read one image with Pillow: upright, in 8 bits, and at the size of an input."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array

MAX_PIXELS = 64_000_000
# Pillow knows many more, and starts other programs for some.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = (5, 6, 7, 8)  # The EXIF orientations that swap height and width.
_MAX_16_BITS = 2**16 - 1


class Size(NamedTuple):
    """An image's height and width, in the order of a tensor's shape."""

    height: int
    width: int


class Header(NamedTuple):
    """What is known of an image before it is decoded."""

    size: Size  # Once it is upright.
    has_alpha: bool


def read_header(path: str) -> Header:
    """Read a file's header, and refuse one that is no image or is too large."""
    with _opened(path) as image:
        size = Size(image.height, image.width)
        # PNG's own `getexif` would decode the image, and a TIFF is upright already.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        if orientation in _QUARTER_TURNS and image.format != "TIFF":
            size = Size(image.width, image.height)
        return Header(size, image.has_transparency_data)


def read_pixels(path: str, size: Size, channels: int, resize: str) -> Array:
    """An image as uint8 height x width x channels: grey, or red, green and blue."""
    with _opened(path) as image:
        converted = _in_8_bits(_upright(image)).convert("L" if channels == 1 else "RGB")
        resized = _resized(converted, size, resize)
    return np.asarray(resized).reshape(*size, channels)


@contextmanager
def _opened(path: str) -> Iterator[Image.Image]:
    with files.reading(path) as file, warnings.catch_warnings():
        # Pillow warns of odd EXIF data, and of sizes that are refused here anyway.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        try:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
        except Image.DecompressionBombError:
            message = f"{path} has more than {MAX_PIXELS:,} pixels, which is the limit"
            raise UsageError(message, "Scale it down first.") from None
        except UnidentifiedImageError:
            raise UsageError(f"{path} is not an image", "Mend or remove the file.") from None
        except MemoryError:
            raise
        except Exception as error:  # Each decoder has its own for a damaged file.
            message = f"cannot read the image {path}: {error}"
            raise UsageError(message, "Mend or remove the file.") from None


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also writes the EXIF data back, which fails on one odd tag."""
    image.load()  # This turns a TIFF, and finds a PNG's EXIF data.
    turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return image if turn is None else image.transpose(turn)


def _in_8_bits(image: Image.Image) -> Image.Image:
    """Scale 16-bit grey down. Pillow's `convert` would clip it, and leave nearly all white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    if image.mode == "F" or values.min() < 0 or values.max() > _MAX_16_BITS:
        raise ValueError("its 32-bit values have no known range")
    return Image.fromarray(np.rint(values * (255 / _MAX_16_BITS)).astype(np.uint8))


def _resized(image: Image.Image, size: Size, resize: str) -> Image.Image:
    box = (size.width, size.height)
    smooth = Image.Resampling.BILINEAR
    if resize == "stretch" or image.size == box:
        return image.resize(box, smooth)
    if resize == "crop":
        return ImageOps.fit(image, box, smooth)
    # `ImageOps.pad` fails on an image so narrow that it shrinks to nothing.
    scale = min(size.width / image.width, size.height / image.height)
    width, height = (max(round(length * scale), 1) for length in image.size)
    padded = Image.new(image.mode, box)
    corner = (round((size.width - width) / 2), round((size.height - height) / 2))
    padded.paste(image.resize((width, height), smooth), corner)
    return padded
