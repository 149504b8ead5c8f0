"""Say what a file is, when it is not a model."""

import re

from litegauge.errors import UsageError

_UNPACK = "Unpack it, and give the .tflite file inside."
_CONVERT = "Convert it to .tflite first."
_SOURCE = "Give it a .c, .cc, .cpp or .h extension."

# The first pattern that matches at the start of the file wins.
_KINDS = (
    (
        rb"version https://git-lfs",
        "a Git LFS pointer",
        "Run 'git lfs pull' to fetch the model itself.",
    ),
    (
        rb"(?i)\s*<(!doctype|html|head|body|\?xml|!--)",
        "a web page",
        "Download the raw file, not the page that shows it.",
    ),
    (rb"PK(\x03\x04|\x05\x06)", "a zip archive", _UNPACK),
    (rb"\x1f\x8b", "a gzip archive", _UNPACK),
    (rb"BZh\d|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd|Rar!", "a compressed archive", _UNPACK),
    (rb".{257}ustar", "a tar archive", _UNPACK),
    (rb"\x89HDF", "an HDF5 file, such as a Keras model", _CONVERT),
    (rb"GGUF", "a GGUF model", _CONVERT),
    (rb".{4}(ORTM|ET\d\d)", "an ONNX Runtime or ExecuTorch model", _CONVERT),
    (rb"LITERTLM", "a LiteRT-LM bundle", "Extract the .tflite section that you want."),
    (rb"\x93NUMPY", "a NumPy array", "Give input data with --inputs."),
    (rb'.{8}\{"', "a safetensors file", _CONVERT),
    (rb"\x80[\x02-\x05]", "a Python pickle, such as a PyTorch checkpoint", _CONVERT),
    (rb"\x08\x01\x12", "a TensorFlow SavedModel", _CONVERT),
    (rb"\x08[\x02-\x20][\x12\x1a\x22\x28\x32\x3a]", "an ONNX model", _CONVERT),
    (rb"\x89PNG|\xff\xd8\xff", "an image", "Give the .tflite file."),
    (rb'\s*(\{\s*"|\[\s*[{"])', "JSON", "Give the .tflite file."),
    (rb"[^\0]*(#include|#pragma|char\s+\w+\s*\[|uint8_t)", "C source", _SOURCE),
)


def not_a_model(name: str, head: bytes, size: int) -> UsageError:
    """The error for a file of `size` bytes that starts with `head` and has no TFL3 identifier."""
    if size == 0:
        return UsageError(f"{name} is empty", "Download or export it again.")
    for pattern, kind, hint in _KINDS:
        if re.match(pattern, head.removeprefix(b"\xef\xbb\xbf"), re.DOTALL):
            return UsageError(f"{name} is {kind}, not a .tflite model", hint)
    if size < 8:
        return UsageError(f"{name} is cut off: it has only {size} bytes", "Download it again.")
    return UsageError(
        f"{name} is not a .tflite model: bytes 4 to 7 are {head[4:8].hex(' ')}, not 'TFL3'",
        "Give a flatbuffer, a C array (.c, .cc, .cpp, .h) or sample:NAME.",
    )
