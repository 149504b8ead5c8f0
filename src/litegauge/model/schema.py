"""The flatbuffer schema that ships in the ai-edge-litert package, and the names in it."""

import warnings
from typing import Any

with warnings.catch_warnings():
    # On Python 3.10 the package announces its own deprecation at import.
    warnings.simplefilter("ignore", FutureWarning)
    from ai_edge_litert import schema_py_generated

# The generated module. `fb.Tensor` reads a table in place; `fb.TensorT` is a mutable object.
fb: Any = schema_py_generated

IDENTIFIER = b"TFL3"
IDENTIFIER_SPAN = slice(4, 8)  # It follows the offset of the root table.
VERSION = 3


def has_identifier(data: bytes | memoryview) -> bool:
    """Whether these bytes start as a .tflite flatbuffer does."""
    return data[IDENTIFIER_SPAN] == IDENTIFIER


def members(enum: type) -> dict[str, int]:
    """The codes of one of the schema's enums or unions, by name."""
    return {name: code for name, code in vars(enum).items() if not name.startswith("_")}


OP_CODES = members(fb.BuiltinOperator)
OP_NAMES = {code: name for name, code in OP_CODES.items()}
TYPE_CODES = {name.lower(): code for name, code in members(fb.TensorType).items()}
TYPE_NAMES = {code: name for name, code in TYPE_CODES.items()}
