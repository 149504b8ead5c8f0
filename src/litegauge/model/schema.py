"""The flatbuffer schema that ships in the LiteRT wheel, and the names in it."""

import warnings
from typing import Any

with warnings.catch_warnings():
    # On Python 3.10 the wheel announces its own deprecation at import.
    warnings.simplefilter("ignore", FutureWarning)
    from ai_edge_litert import schema_py_generated

fb: Any = schema_py_generated
IDENTIFIER = b"TFL3"


def members(enum: type) -> dict[str, int]:
    return {name: code for name, code in vars(enum).items() if not name.startswith("_")}


OP_CODES = members(fb.BuiltinOperator)
OP_NAMES = {code: name for name, code in OP_CODES.items()}
TYPE_CODES = {name.lower(): code for name, code in members(fb.TensorType).items()}
TYPE_NAMES = {code: name for name, code in TYPE_CODES.items()}
