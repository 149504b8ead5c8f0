"""An op's options table from keywords: the schema's field names, with enums by name."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from litegauge.errors import UsageError, choices
from litegauge.model import dtypes
from litegauge.model.graph import Tensor
from litegauge.model.schema import TYPE_CODES, fb, members

# The options tables that are not simply named after their op.
_OPS_OF_TABLE = {
    "Pool2D": "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
    "Reducer": "MEAN SUM REDUCE_PROD REDUCE_MAX REDUCE_MIN REDUCE_ANY REDUCE_ALL",
    "MaximumMinimum": "MAXIMUM MINIMUM",
    "L2Norm": "L2_NORMALIZATION",
    "SequenceRNN": "UNIDIRECTIONAL_SEQUENCE_RNN",
    "Conv3D": "CONV_3D_TRANSPOSE",
    "Random": "RANDOM_STANDARD_NORMAL RANDOM_UNIFORM MULTINOMIAL",
}
_TABLE_OF_OP = {op: table for table, ops in _OPS_OF_TABLE.items() for op in ops.split()}
# The class of each table, by a name such as 'conv2d' for Conv2DOptionsT.
_TABLE_CLASSES = {
    table.lower().removesuffix("options"): getattr(fb, f"{table}T")
    for table in (*members(fb.BuiltinOptions), *members(fb.BuiltinOptions2))
    if table != "NONE"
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
_OUTPUT_TYPE_FIELDS = ("output_type", "out_type", "out_data_type")
_BEFORE_CAPITAL = re.compile(r"(?<=.)(?=[A-Z])")


@cache
def fields(op: str) -> dict[str, str]:
    """The op's option names, each with its attribute on the schema's object: stride_w, strideW."""
    table = _new_table(op)
    if table is None:
        return {}
    return {_BEFORE_CAPITAL.sub("_", attribute).lower(): attribute for attribute in vars(table)}


def make_options(op: str, keywords: Mapping[str, Any], implied: Mapping[str, Any]) -> Any:
    """Make the schema's options object for an op, or None if the op has no options table.

    The user's `keywords` override the `implied` options, of which those that the op lacks are
    ignored. Raises UsageError for an unknown keyword, or a value of the wrong kind.
    """
    attributes = fields(op)
    defaults = {**_DEFAULTS, **implied}
    values = {field: value for field, value in defaults.items() if field in attributes}
    for keyword, value in keywords.items():
        values.update(_fields_of_keyword(op, keyword, value))
    table = _new_table(op)
    for field, value in values.items():
        _check_number(op, field, value, default=getattr(table, attributes[field]))
        setattr(table, attributes[field], value)
    return table


def implied_options(
    op: str, inputs: Sequence[Tensor | None], keywords: Mapping[str, Any], dtype: object
) -> dict[str, Any]:
    """The options that follow from the op, its inputs and its output's `dtype`, if given."""
    implied: dict[str, Any] = {"values_count": len(inputs)}
    if dtype is not None:
        implied |= dict.fromkeys(_OUTPUT_TYPE_FIELDS, TYPE_CODES[dtypes.type_name(dtype)])
    present = [tensor for tensor in inputs if tensor]
    try:
        return implied | _implied_by_op(op, present, keywords)
    except (IndexError, ZeroDivisionError):
        return implied  # Shape inference reports operands that do not fit.


def _implied_by_op(op: str, inputs: list[Tensor], keywords: Mapping[str, Any]) -> dict[str, Any]:
    match op:
        case "CAST":
            return {"in_data_type": TYPE_CODES[inputs[0].type]}
        case "DEPTHWISE_CONV_2D":
            return {"depth_multiplier": inputs[1].shape[3] // inputs[0].shape[3]}
        case "UNPACK":
            return {"num": inputs[0].shape[keywords.get("axis", 0)]}
        case "SPLIT_V":
            return {"num_splits": inputs[1].count}
        case "ONE_HOT":
            return {"axis": -1}
        case "ADD" | "SUB" if inputs[0].type == "int16":
            return {"pot_scale_int16": False}  # The old kernel takes only some scales.
        case "LEAKY_RELU":
            return {"alpha": 0.2}
    return {}


def _new_table(op: str) -> Any:
    """An options object for the op with the schema's defaults, or None if it has no table."""
    name = _TABLE_OF_OP.get(op, op).replace("_", "").lower()
    table_class = _TABLE_CLASSES.get(name)
    return table_class() if table_class else None


def _fields_of_keyword(op: str, keyword: str, value: Any) -> dict[str, Any]:
    """The one or two fields that a keyword sets, with their values as the model stores them."""
    known = fields(op)
    if keyword in _PAIRS and _PAIRS[keyword][0] in known:
        pair = value if isinstance(value, tuple | list) else (value, value)
        if len(pair) != 2:
            raise UsageError(f"{keyword} takes one number or (height, width), not {value}")
        return dict(zip(_PAIRS[keyword], pair, strict=True))
    field = "fused_activation_function" if keyword == "activation" else keyword.removesuffix("_")
    if field not in known:
        raise UsageError(f"{op} has no option '{keyword}'", choices(keyword, known))
    return {field: _stored_value(field, value)}


def _stored_value(field: str, value: Any) -> Any:
    """Turn the name of an enum's member, or a tensor type, into its code. None means NONE."""
    if field in _ENUMS and (isinstance(value, str) or value is None):
        codes = members(_ENUMS[field])
        member = str(value).upper()
        if member not in codes:
            raise UsageError(f"{field} cannot be '{value}'", choices(str(value), codes))
        return codes[member]
    if field.endswith(("_type", "_dtype")) and not isinstance(value, int):
        return TYPE_CODES[dtypes.type_name(value)]
    return value


def _check_number(op: str, field: str, value: Any, default: Any) -> None:
    """If the field's default is a number, refuse a value that is not a number of that kind."""
    if isinstance(default, float):
        if not isinstance(value, Real | np.bool_):
            raise UsageError(f"option {field} of {op} takes a number, not {value!r}")
    elif isinstance(default, int) and not isinstance(value, Integral | np.bool_):
        raise UsageError(f"option {field} of {op} takes a whole number or a bool, not {value!r}")
