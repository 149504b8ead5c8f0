"""Say what a file is, when it is not a model."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.model.schema import IDENTIFIER_SPAN, has_identifier

HEAD_BYTES = 4096  # How much of the start of a file is enough to tell its format.

# MediaPipe puts zeros in front of an archive, to align the models in it.
_ZIP = rb"\0{0,64}PK(\x03\x04|\x05\x06)"
_UNPACK = "Unpack it, and give the .tflite file inside."
_CONVERT = "Convert it to .tflite first."
_RENAME = "Give it a .c, .cc, .cpp or .h extension."
_GIVE_MODEL = "Give the .tflite file."


class _Format(NamedTuple):
    """A kind of file that gets mistaken for a model."""

    pattern: bytes
    description: str
    hint: str


# The first pattern that matches at the start of the file wins.
_FORMATS = (
    _Format(
        rb"version https://git-lfs",
        "a Git LFS pointer",
        "Run 'git lfs pull' to fetch the model itself.",
    ),
    _Format(
        rb"(?i)\s*<(!doctype|html|head|body|\?xml|!--)",
        "a web page",
        "Download the raw file, not the page that shows it.",
    ),
    _Format(_ZIP, "a zip archive", _UNPACK),
    _Format(rb"\x1f\x8b", "a gzip archive", _UNPACK),
    _Format(rb"BZh\d|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!", "a compressed archive", _UNPACK),
    _Format(rb".{257}ustar", "a tar archive", _UNPACK),
    _Format(rb"\x89HDF", "an HDF5 file, such as a Keras model", _CONVERT),
    _Format(rb"GGUF", "a GGUF model", _CONVERT),
    _Format(rb".{4}(ORTM|ET\d\d)", "an ONNX Runtime or ExecuTorch model", _CONVERT),
    _Format(rb"LITERTLM", "a LiteRT-LM bundle", "Extract the .tflite section that you want."),
    _Format(rb"\x93NUMPY", "a NumPy array", "Give input data with --inputs."),
    _Format(rb'.{8}\{"', "a safetensors file", _CONVERT),
    _Format(rb"\x80[\x02-\x05]", "a Python pickle, such as a PyTorch checkpoint", _CONVERT),
    _Format(rb"\x08\x01\x12", "a TensorFlow SavedModel", _CONVERT),
    _Format(rb"\x08[\x02-\x20][\x12\x1a\x22\x28\x32\x3a]", "an ONNX model", _CONVERT),
    _Format(rb"\x89PNG|\xff\xd8\xff", "an image", _GIVE_MODEL),
    _Format(rb'\s*(\{\s*"|\[\s*[{"])', "JSON", _GIVE_MODEL),
    _Format(rb"[^\0]*(#include|#pragma|char\s+\w+\s*\[|uint8_t)", "C source", _RENAME),
)


def is_bundle(data: memoryview) -> bool:
    """Whether these bytes are a zip archive, and not a model with one appended."""
    return not has_identifier(data) and re.match(_ZIP, data[:HEAD_BYTES]) is not None


def not_a_model(name: str, head: bytes, size: int) -> UsageError:
    """The error for a file of `size` bytes that starts with `head` and has no TFL3 identifier."""
    if size == 0:
        return UsageError(f"{name} is empty", "Download or export it again.")
    for pattern, description, hint in _FORMATS:
        if re.match(pattern, head.removeprefix(BOM_UTF8), re.DOTALL):
            return UsageError(f"{name} is {description}, not a .tflite model", hint)
    if size < IDENTIFIER_SPAN.stop:
        return UsageError(f"{name} is cut off: it has only {size} bytes", "Download it again.")
    found = head[IDENTIFIER_SPAN].hex(" ")
    return UsageError(
        f"{name} is not a .tflite model: bytes 4 to 7 are {found}, not 'TFL3'",
        "Give a flatbuffer, a C array (.c, .cc, .cpp, .h) or sample:NAME.",
    )
