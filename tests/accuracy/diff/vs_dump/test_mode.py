"""Tensors dumped from a device."""

from dataclasses import replace

import numpy as np
import pytest

import litegauge
from litegauge import Model
from litegauge.render.views.diff import sentence

MODEL = Model("sample:dscnn")


@pytest.fixture(scope="module")
def dump():
    """Every activation of two cases, as a runtime that rounds unlike the base gives them."""
    (main,) = MODEL.graph.subgraphs
    exposed = replace(main, outputs=tuple(op.outputs[0] for op in main.operators))
    model = Model.from_graph(replace(MODEL.graph, subgraphs=(exposed,), signatures=()))
    return litegauge.run(model, cases=2, backend="xnnpack").arrays


def spoiled(values, by=9):
    values = values.copy()
    place = values.size - 7
    values.flat[place] += by if values.flat[place] < 0 else -by
    return values


def test_a_dump_that_rounds_differently_passes(dump):
    result = litegauge.diff(MODEL, expected=dump)
    (found,) = result.comparisons
    assert (result.verdict, result.cases, found.equals) == ("rounding", 2, ["xnnpack"])
    assert max(op.own.max_error for op in found.operators) == 1


def test_one_wrong_value_deep_inside_a_tensor_is_found_at_its_op(cli, dump, tmp_path):
    np.savez(tmp_path / "dump.npz", **dump | {"layer_5": spoiled(dump["layer_5"])})
    litegauge.inputs(MODEL, tmp_path / "in.npz", cases=2)
    files = ("--inputs", tmp_path / "in.npz", "--expected", tmp_path / "dump.npz")
    outcome = cli("diff", "sample:dscnn", *files, "--reproducer", tmp_path / "bug")
    assert outcome.code == 1
    assert "op 4 (CONV_2D) in case 2: element 7,993 of 'layer_5'" in outcome.words
    assert (tmp_path / "bug" / "reproducer.h").is_file()


def test_a_lone_wrong_value_is_no_accumulated_rounding(dump):
    result = litegauge.diff(MODEL, expected={"layer_8": spoiled(dump["layer_8"], by=3)})
    assert result.first_mismatch.index == 7
    assert "or the 7 ops before it" in sentence(result)
    assert "lacks output 'scores'" in result.warnings[0].message


def test_outputs_alone_are_checked_but_blame_no_op(dump, tmp_path):
    np.savetxt(tmp_path / "out.csv", dump["scores"].reshape(2, -1), "%d", ",")
    assert (
        litegauge.diff(MODEL, expected=tmp_path / "out.csv", backend="xnnpack").verdict
        == "identical"
    )
    result = litegauge.diff(MODEL, expected=[spoiled(dump["scores"], by=40)])
    assert (result.verdict, result.first_mismatch) == ("mismatch", None)
