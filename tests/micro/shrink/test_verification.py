"""A pass that changes a bit is caught, even where the outputs do not show it."""

from dataclasses import replace

import numpy as np
import pytest
from micro.networks import M4_CMSIS, noise, source
from support import needs_micro

import litegauge
from litegauge import Model
from litegauge.micro.arena.offline_plan import with_plan
from litegauge.micro.shrink import passes
from litegauge.micro.shrink.tiling.versions import tiled_versions
from litegauge.model.builder.builder import Builder


def deaf(first_bias=0.0, last_bias=0.0):
    """Its output is at its limit whatever the input. Ops 2 to 4 are the ones to tile."""
    b = Builder()
    x = b.conv_2d(source(b, (1, 32, 32, 1), "int8"), noise(2, 1, 1, 1), np.full(2, first_bias))
    x = b.reshape(x, [1, 32, 32, 2])
    x = b.conv_2d(x, noise(16, 3, 3, 2) / 8, padding="SAME")
    x = b.conv_2d(x, noise(16, 3, 3, 16), padding="SAME")
    x = b.conv_2d(x, noise(1, 3, 3, 16), np.full(1, last_bias), stride=2, padding="SAME")
    return b.build(b.fully_connected(b.reshape(x, [1, 256]), noise(2, 256), np.full(2, 500.0)))


def edited(version, change):
    main = version.model.graph.subgraphs[0]
    return Model.from_graph(replace(version.model.graph, subgraphs=(change(main),)))


def with_a_band_one_row_up(version):
    def change(main):
        slices = [op for op in main.operators if op.name == "STRIDED_SLICE"]
        op = next(op for op in slices if main.tensors[op.inputs[1]].values.any())
        tensors = list(main.tensors)
        is_cut = tensors[op.inputs[1]].values > 0
        for index in op.inputs[1:3]:
            moved = (tensors[index].values - is_cut).astype(np.int32)
            tensors[index] = replace(tensors[index], data=memoryview(moved.tobytes()))
        # Other slices share these constants, and must still have outputs of their size.
        count = len(main.tensors)
        moved_op = replace(op, inputs=(op.inputs[0], count, count + 1, op.inputs[3]))
        return replace(
            main,
            tensors=(*main.tensors, tensors[op.inputs[1]], tensors[op.inputs[2]]),
            operators=tuple(moved_op if each is op else each for each in main.operators),
        )

    return with_plan(edited(version, change), {})


def with_all_at_offset_zero(version):
    return with_plan(
        version.model, {each.owner: 0 for each in version.allocator.tensor_buffers({})}
    )


def shrunk(model, out, monkeypatch, spoil):
    def faulty_pass(base, goal):
        for version in tiled_versions(base, goal):
            model = spoil(version)
            yield replace(version, model=model, allocator=base.allocator.for_graph(model.graph))

    monkeypatch.setattr(passes, "TILING_PASSES", (faulty_pass,))
    result = litegauge.shrink(model, out, tile=True, target=M4_CMSIS, max_slowdown="10%")
    assert (result.exit_code, result.identical, out.exists()) == (1, False, False)
    return result


@pytest.fixture
def out(tmp_path):
    return tmp_path / "small.tflite"


@needs_micro
def test_a_wrong_row_is_caught_behind_a_layer_that_flattens_every_input(out, monkeypatch):
    result = shrunk(deaf(first_bias=500), out, monkeypatch, with_a_band_one_row_up)
    assert (result.compared_on, result.difference) == ("micro", "the tensor after op 4 changes")


def test_a_wrong_row_is_caught_without_the_package(no_wheel, out, monkeypatch):
    result = shrunk(deaf(), out, monkeypatch, with_a_band_one_row_up)
    assert (result.compared_on, result.difference) == ("reference", "the tensor after op 4 changes")


@needs_micro
def test_a_plan_that_spoils_only_an_inner_tensor_is_caught(out, monkeypatch):
    result = shrunk(deaf(), out, monkeypatch, with_all_at_offset_zero)
    assert result.difference == "the tensor after op 4 changes"


def test_a_bad_plan_is_caught_without_the_package(no_wheel, out, monkeypatch):
    result = shrunk(deaf(), out, monkeypatch, with_all_at_offset_zero)
    assert "over a tensor that is still in use" in result.difference


def test_a_region_that_no_input_moves_is_not_tiled(out):
    result = litegauge.shrink(deaf(last_bias=500), out, tile=True, target=M4_CMSIS)
    assert (result.exit_code, result.warnings[-1].code) == (0, "flat-region")
    assert [each for each in result.regions if each.operators[-1] == 4] == []
