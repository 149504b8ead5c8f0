"""An op's options from keywords: the schema's field names, with enums by name."""

import re
from collections.abc import Mapping
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from litegauge.errors import UsageError, choices
from litegauge.model import dtypes
from litegauge.model.schema import TYPE_CODES, fb, members

# Ops whose options table is not simply named after them.
_SHARED = {
    "Pool2D": "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
    "Reducer": "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL",
    "MaximumMinimum": "MAXIMUM MINIMUM",
    "L2Norm": "L2_NORMALIZATION",
    "SequenceRNN": "UNIDIRECTIONAL_SEQUENCE_RNN",
    "Conv3D": "CONV_3D_TRANSPOSE",
    "Random": "RANDOM_STANDARD_NORMAL RANDOM_UNIFORM MULTINOMIAL",
}
_TABLES = {
    table.lower().removesuffix("options"): getattr(fb, f"{table}T")
    for table in (*members(fb.BuiltinOptions), *members(fb.BuiltinOptions2))
    if table != "NONE"
}
_TABLES |= {
    op.replace("_", "").lower(): _TABLES[table.lower()]
    for table, ops in _SHARED.items()
    for op in ops.split()
}

_ENUMS = {
    "padding": fb.Padding,
    "fused_activation_function": fb.ActivationFunctionType,
    "weights_format": fb.FullyConnectedOptionsWeightsFormat,
    "kernel_type": fb.LSTMKernelType,
    "combiner": fb.CombinerType,
    "mode": fb.MirrorPadMode,
    "type": fb.LSHProjectionType,
    "comparison_direction": fb.StablehloComparisonDirection,
    "compare_type": fb.StablehloComparisonType,
    "algorithm": fb.RngAlgorithm,
    "reduce_function": fb.ReduceWindowFunction,
}
# Each takes one number for both fields, or (height, width).
_PAIRS = {
    "stride": ("stride_h", "stride_w"),
    "dilation": ("dilation_h_factor", "dilation_w_factor"),
    "filter": ("filter_height", "filter_width"),
}
# The schema's default for these is 0, which no kernel accepts or no one means.
_DEFAULTS = {
    "stride_d": 1,
    "stride_h": 1,
    "stride_w": 1,
    "beta": 1.0,
    "rank": 1,
    "output_type": TYPE_CODES["int32"],
    "out_type": TYPE_CODES["int32"],
    "container": "",
}


@cache
def fields(op: str) -> dict[str, str]:
    """The op's option names, each with its attribute on the schema's object."""
    table = _TABLES.get(op.replace("_", "").lower())
    names = vars(table()) if table else ()
    return {re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower(): name for name in names}


def make_options(op: str, keywords: Mapping[str, Any], implied: Mapping[str, Any]) -> Any:
    """The schema's options object. `implied` holds defaults that follow from the operands."""
    known = fields(op)
    values = {name: value for name, value in {**_DEFAULTS, **implied}.items() if name in known}
    for name, value in keywords.items():
        if name in _PAIRS and _PAIRS[name][0] in known:
            pair = value if isinstance(value, tuple | list) else (value, value)
            if len(pair) != 2:
                raise UsageError(f"{name} takes one number or (height, width), not {value}")
            values.update(zip(_PAIRS[name], pair, strict=True))
            continue
        field = "fused_activation_function" if name == "activation" else name.removesuffix("_")
        if field not in known:
            raise UsageError(f"{op} has no option '{name}'", choices(name, known))
        values[field] = _value(field, value)
    table = _TABLES.get(op.replace("_", "").lower())
    options = table and table()
    for name, value in values.items():
        usual = getattr(options, known[name])
        kinds = (Real if isinstance(usual, float) else Integral, np.bool_)
        if isinstance(usual, Real) and not isinstance(value, kinds):
            what = "a number" if isinstance(usual, float) else "a whole number or a bool"
            raise UsageError(f"option {name} of {op} takes {what}, not {value!r}")
        setattr(options, known[name], value)
    return options


def _value(field: str, value: Any) -> Any:
    if field in _ENUMS and (isinstance(value, str) or value is None):
        enum = members(_ENUMS[field])
        if str(value).upper() not in enum:
            raise UsageError(f"{field} cannot be '{value}'", choices(str(value), enum))
        return enum[str(value).upper()]
    if field.endswith(("_type", "_dtype")) and not isinstance(value, int):
        return TYPE_CODES[dtypes.type_name(value)]
    return value
