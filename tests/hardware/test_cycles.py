import csv
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from litegauge import Model
from litegauge.hardware.cycle_paths import path_of
from litegauge.hardware.cycle_variables import variables_of
from litegauge.hardware.cycles import op_cycles, subgraph_cycles
from litegauge.hardware.tables import read_table
from litegauge.hardware.targets import TARGETS
from litegauge.model import schema
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Operator, Quantization, Tensor

CMSIS = TARGETS["cortex-m4-cmsis"]
BUILDS = {
    "m4-cmsis": ("cortex-m4-cmsis", "default"),
    "m4-cmsis-size": ("cortex-m4-cmsis", "size"),
    "m4-reference": ("cortex-m4", "release"),
    "m4-reference-checked": ("cortex-m4", "default"),
    "m0plus-cmsis": ("cortex-m0plus-cmsis", "default"),
    "m55-cmsis": ("cortex-m55-cmsis", "default"),
}


def tensor(*shape, type="int8"):
    return Tensor("", type, shape)


def constant(*values):
    return Tensor("", "int32", (len(values),), data=np.array(values, "<i4").data.cast("B"))


def bound(name, inputs, outputs, options=None, **fields):
    made = getattr(schema.fb, f"{options}OptionsT")() if options else None
    for field, value in fields.items():
        setattr(made, field, value)
    return BoundOp(Operator(name, (), (), made), tuple(inputs), tuple(outputs))


def conv(source, weights, output, name="CONV_2D", stride=1, dilation=1):
    steps = {"strideH": stride, "strideW": stride}
    gaps = {"dilationHFactor": dilation, "dilationWFactor": dilation}
    inputs = [tensor(*source), tensor(*weights)]
    return bound(name, inputs, [tensor(*output)], "Conv2D", **steps, **gaps)


def depthwise(source, weights, output, **options):
    return conv(source, weights, output, "DEPTHWISE_CONV_2D", **options)


def test_every_op_of_the_public_models_has_the_cycles_of_the_formula(shared):
    expected = defaultdict(dict)
    with (shared / "reference/cycle-truth.csv").open() as file:
        for row in csv.DictReader(file):
            expected[row["model"], row["target"]][int(row["op_index"])] = row["formula_cycles"]
    assert len(expected) >= 80
    for (name, column), by_index in expected.items():
        target, build = BUILDS[column]
        subgraph = Model(shared / "models" / name).graph.subgraphs[0]
        found = subgraph_cycles(subgraph, TARGETS[target], build)
        for index, cycles in by_index.items():
            assert found[index] == pytest.approx(int(cycles), abs=1), (name, column, index)


def test_a_pointwise_convolution_takes_what_an_emulator_counted():
    op = conv((1, 25, 5, 64), (64, 1, 1, 64), (1, 25, 5, 64))
    assert op_cycles(op, CMSIS, "default") == pytest.approx(1_248_781, rel=0.001)


@given(st.integers(1, 12), st.integers(1, 5), st.integers(1, 4), st.integers(1, 3), st.booleans())
def test_only_the_taps_inside_the_input_count(length, window, stride, dilation, is_padded):
    span = (window - 1) * dilation + 1
    positions = -(-(length if is_padded else length - span + 1) // stride)
    positions = max(positions, 1)
    padding = max(0, (positions - 1) * stride + span - length) // 2
    places = [o * stride - padding + j * dilation for o in range(positions) for j in range(window)]
    shapes = (1, length, 1, 2), (3, window, 1, 2), (1, positions, 1, 3)
    found = variables_of(conv(*shapes, stride=stride, dilation=dilation))
    assert found["V"] == sum(0 <= place < length for place in places)


@pytest.mark.parametrize(
    ("op", "path"),
    [
        (conv((1, 4, 4, 8), (2, 1, 1, 8), (1, 4, 4, 2)), "pointwise"),
        (conv((1, 4, 4, 8), (2, 1, 1, 4), (1, 4, 4, 2)), "general"),
        (conv((1, 1, 9, 4), (2, 1, 3, 4), (1, 1, 9, 2)), "row"),
        (conv((1, 1, 9, 3), (2, 1, 3, 3), (1, 1, 9, 2)), "general"),
        (depthwise((1, 4, 4, 8), (1, 3, 3, 8), (1, 4, 4, 8)), "3x3"),
        (depthwise((1, 4, 4, 8), (1, 5, 5, 8), (1, 4, 4, 8)), "equal"),
        (depthwise((1, 4, 4, 2), (1, 3, 3, 8), (1, 4, 4, 8)), "four"),
        (depthwise((1, 4, 4, 1), (1, 3, 3, 8), (1, 4, 4, 8)), "four-single"),
        (depthwise((1, 4, 4, 1), (1, 3, 3, 3), (1, 4, 4, 3)), "other-single"),
        (depthwise((1, 4, 4, 1), (1, 3, 3, 1), (1, 4, 4, 1), dilation=2), "other"),
        (bound("FULLY_CONNECTED", [tensor(1, 3, 8), tensor(2, 8)], [tensor(1, 3, 2)]), "rows"),
        (bound("FULLY_CONNECTED", [tensor(1, 3, 7), tensor(2, 7)], [tensor(1, 3, 2)]), "tensor"),
        (bound("MUL", [tensor(2, 3), tensor(3)], [tensor(2, 3)]), "broadcast"),
        (bound("QUANTIZE", [tensor(3)], [tensor(3, type="int16")]), "int16"),
    ],
)
def test_the_path_follows_the_kernels_own_choice(op, path):
    assert path_of(op) == path
    assert op_cycles(op, CMSIS, "default") > 0


def test_a_fully_connected_op_with_a_scale_for_each_channel_has_its_own_path():
    weights = replace(tensor(2, 8), quantization=Quantization((0.1, 0.2), (0, 0)))
    assert path_of(bound("FULLY_CONNECTED", [tensor(1, 8), weights], [tensor(1, 2)])) == "channel"


PARTS = [tensor(2, 5, 3), tensor(2, 5, 3)]
WHOLE = tensor(2, 5, 6)
COPIES = {"A": 2, "Q": 20, "U": 1, "N": 60}


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (bound("CONCATENATION", PARTS, [WHOLE], "Concatenation", axis=-1), COPIES),
        (bound("SPLIT", [constant(2), WHOLE], PARTS), COPIES),
        (bound("SPLIT_V", [WHOLE, constant(3, 3), constant(-1)], PARTS), COPIES),
        (bound("PACK", PARTS, [tensor(2, 2, 5, 3)], "Pack", axis=1), {"A": 2, "Q": 4}),
        (bound("UNPACK", [tensor(2, 2, 5, 3)], PARTS, "Unpack", axis=0), {"A": 2, "Q": 2}),
        (bound("PADV2", [tensor(1, 3, 5, 4)], [tensor(1, 5, 7, 4)]), {"Q": 3, "U": 0}),
        (bound("PAD", [tensor(1, 3, 5, 3)], [tensor(1, 3, 5, 4)]), {"Q": 15, "U": 1}),
        (bound("STRIDED_SLICE", [tensor(1, 9, 5, 4)], [tensor(1, 3, 5, 4)]), {"Q": 3, "P": 15}),
        (bound("ADD", [tensor(2, 3), tensor(1)], [tensor(2, 3)]), {"Q": 1}),
        (bound("RESHAPE", [tensor(2, 3)], [tensor(-1, 2)]), {"N": 6}),
        (bound("ASSIGN_VARIABLE", [tensor(type="resource"), tensor(2, 3)], []), {"N": 6}),
        (bound("READ_VARIABLE", [tensor(type="resource")], [tensor(2, 3)]), {"N": 6}),
        (bound("SUM", [tensor(1, 2, 3), constant(1)], [tensor(1, 3)]), {"Z": 3, "I": 6}),
        (
            bound(
                "BATCH_MATMUL",
                [tensor(1, 5, 2), tensor(1, 5, 3)],
                [tensor(1, 2, 3)],
                "BatchMatMul",
                adjX=True,
            ),
            {"K": 5, "J": 15},
        ),
        (
            bound(
                "TRANSPOSE_CONV",
                [constant(1, 4, 4, 5), tensor(5, 2, 2, 3), tensor(1, 2, 2, 3)],
                [tensor(1, 4, 4, 5)],
                "TransposeConv",
                strideH=2,
                strideW=2,
            ),
            {"T": 4, "D": 3, "Q": 4, "V": 16},
        ),
    ],
)
def test_variables(op, expected):
    found = variables_of(op)
    assert {name: found[name] for name in expected} == expected
    for target, build in BUILDS.values():
        assert op_cycles(op, TARGETS[target], build) > 0


def test_every_term_of_the_table_has_only_variables_that_its_op_defines():
    image = tensor(1, 4, 4, 4)
    special = {
        "SPLIT": [constant(1), image],
        "SPLIT_V": [image, constant(4), constant(1)],
        "SVDF": [tensor(1, 4), tensor(4, 4), tensor(4, 4)],
    }
    for row in read_table("cycles.csv"):
        name = row["op"]
        options = (
            {"options": "Pool2D", "filterHeight": 1, "filterWidth": 1} if "POOL" in name else {}
        )
        op = bound(name, special.get(name, [image] * 3), [image], **options)
        if options:
            op.op.options.strideH = op.op.options.strideW = 1
        letters = {letter for letter in row["term"] if letter.isupper()}
        assert letters <= set(variables_of(op)), row


@pytest.mark.parametrize(
    "op",
    [
        bound("FLOOR", [tensor(3, type="float32")], [tensor(3, type="float32")]),
        bound("ADD", [tensor(3, type="int32")] * 2, [tensor(3, type="int32")]),
        bound("FULLY_CONNECTED", [tensor(1, 8, type="float32"), tensor(2, 8)], [tensor(1, 2)]),
        bound("FULLY_CONNECTED", [tensor(1, 8)], [tensor(1, 2)]),
        bound("RELU", [tensor(-1, 8)], [tensor(-1, 8)]),
        bound("RELU", [tensor(1, 0)], [tensor(1, 0)]),
        bound("SPLIT", [tensor(1, type="int32"), WHOLE], PARTS),
        conv((4, 8), (2, 1, 1, 8), (4, 2)),
        conv((1, 4, 4, 8), (2, 1, 1, 8), (1, 4, 4, 2), stride=0),
        BoundOp(Operator("RELU", (), (), custom=True), (tensor(3),), (tensor(3),)),
    ],
)
def test_an_op_without_rows_or_with_unusable_shapes_has_no_cycles(op):
    assert op_cycles(op, CMSIS, "default") is None
