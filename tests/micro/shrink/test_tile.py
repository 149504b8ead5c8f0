"""shrink --tile, as its users meet it."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from micro.networks import M4_CMSIS, TARGETS, hourglass, loop, noise, source, wasteful
from micro.random_networks import random_network
from support import HAS_MICRO, codes, needs_micro

import litegauge
from litegauge import Model
from litegauge.model.builder.builder import Builder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "small.tflite"


def tile(model, out, target=M4_CMSIS, **options):
    return litegauge.shrink(model, out, tile=True, target=target, **options)


def arena(result):
    return max(each.arena_after_bytes for each in result.targets.values())


def test_the_result_is_what_fit_says_of_the_file(cli, saved, out, tmp_path):
    outcome = cli("shrink", saved(hourglass()), "-o", out, "--tile", "--save", tmp_path / "r.json")
    result = litegauge.load(tmp_path / "r.json")
    fit = litegauge.fit(out, no_run=True)
    assert (outcome.code, result.identical, fit.blockers, fit.warnings) == (0, True, [], [])
    assert result.compared_on == ("micro" if HAS_MICRO else "reference")
    assert [region.operators for region in result.regions] == [[0, 1, 2]]
    assert list(result.registrations) == fit.registrations
    for name in TARGETS:
        saving, own = result.targets[name], fit.targets[name]
        assert saving.arena_after_bytes == own.min_arena_bytes < 0.7 * saving.arena_before_bytes
        assert (saving.cycles_after, saving.code_after_bytes) == (own.cycles, own.code_bytes)
        assert saving.cycles_after <= 1.25 * saving.cycles_before
    assert "now also AddConcatenation" in outcome.words
    assert f"chosen {arena(result):,} {result.trade_offs[-1].slowdown:.1%} 0-2 in" in outcome.words


@pytest.mark.parametrize("seed", (1, 2))
def test_a_random_network_keeps_its_bits_and_gets_no_larger(seed, out):
    model = random_network(seed)
    result = tile(model, out)
    assert result.exit_code == 0
    assert arena(result) <= result.targets[M4_CMSIS].arena_before_bytes
    before, after = (litegauge.run(each, backend="reference", seed=9) for each in (model, out))
    np.testing.assert_equal(before.arrays, after.arrays)


def test_a_budget_gets_the_fastest_version_that_fits(out):
    smallest = tile(hourglass(), out)
    _, fast, *_ = smallest.trade_offs
    result = tile(hourglass(), out, max_arena=fast.arena_bytes[M4_CMSIS])
    (chosen,) = (each for each in result.trade_offs if each.chosen)
    assert arena(smallest) < arena(result) <= fast.arena_bytes[M4_CMSIS]
    assert chosen.slowdown <= fast.slowdown < smallest.trade_offs[-1].slowdown


def test_a_model_that_fits_its_board_is_not_tiled(out):
    result = litegauge.shrink(hourglass(), out, tile=True, board="nano33ble")
    assert (result.exit_code, result.regions, list(result.targets)) == (0, (), [M4_CMSIS])


def test_a_missed_budget_says_how_close_it_came_and_what_would_do(cli, saved, out):
    flags = ("shrink", saved(hourglass()), "-o", out, "--target", M4_CMSIS, "--max-arena", "18KiB")
    assert "over 18,432. Try --tile." in cli(*flags).words
    outcome = cli(*flags, "--tile", "--max-slowdown", "0%")
    assert (outcome.code, out.exists()) == (1, False)
    assert "Nothing was written: the smallest arena found is" in outcome.words
    limit = outcome.words.partition("It fits with --max-slowdown ")[2].split(".")[0]
    assert cli(*flags, "--tile", "--max-slowdown", limit).code == 0


def test_a_target_without_a_table_borrows_one_and_says_so(out):
    result = tile(hourglass(), out, "esp32-s3")
    assert (result.targets["esp32-s3"].cycles_of, bool(result.regions)) == (M4_CMSIS, True)
    assert "borrowed-cycles" in codes(result)
    assert "esp32-s3" in result.searched_targets


def test_all_but_the_ops_is_kept_and_the_file_is_always_the_same(out, tmp_path):
    graph = hourglass("float32", (-1, 32, 24, 3), signature="classify").graph
    model = Model.from_graph(replace(graph, metadata=(("notes", memoryview(b"kept")),)))
    file = io.BytesIO(bytes(model))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("labels.txt", "cat")
    assert tile(file.getvalue(), out).regions
    tile(file.getvalue(), tmp_path / "again.tflite")
    assert out.read_bytes() == (tmp_path / "again.tflite").read_bytes()
    assert zipfile.ZipFile(out).read("labels.txt") == b"cat"
    assert bytes(dict(Model(out).graph.metadata)["notes"]) == b"kept"
    options = {"signature": "classify", "shape": {0: (3, 32, 24, 3)}, "backend": "reference"}
    before, after = (litegauge.run(each, **options).arrays for each in (model, out))
    np.testing.assert_equal(before, after)


@needs_micro
def test_state_and_control_flow_survive(out):
    b = Builder()
    x = b.conv_2d(source(b, (1, 32, 32, 1)), noise(16, 3, 3, 1), padding="SAME")
    x = b.reshape(b.max_pool_2d(x, filter=8, stride=8), [1, 256])
    x = b.svdf(x, noise(8, 256), noise(8, 3), np.zeros(8), b.variable((1, 8 * 3)))
    result = tile(b.build(loop(b, x, lambda body, x: body.tanh(x))(b.constant([0], "int32"))), out)
    assert (result.identical, result.regions[0].operators) == (True, [0, 1])


def test_branches_are_finished_one_after_another(out):
    b = Builder()
    x = source(b, (1, 16))
    wide = [b.fully_connected(x, noise(width, 16)) for width in (1000, 1001, 1002)]
    model = b.build(*(b.fully_connected(each, noise(4, each.shape[1])) for each in wide))
    result = tile(model, out)
    saving = result.targets[M4_CMSIS]
    assert (result.reordered, result.identical, result.regions) == (True, True, ())
    assert saving.head_after_bytes < 4200 < 12_000 < saving.head_before_bytes
    assert saving.cycles_after == saving.cycles_before


def test_a_reshape_at_the_peak_works_in_place(out):
    b = Builder()
    x = b.expand_dims(b.reshape(source(b, (1, 4000)), [1, 1000, 4]), 1)
    model = b.build(b.mean(x, [1, 2]))
    result = tile(model, out)
    fit = litegauge.fit(out, no_run=True)
    layout = fit.targets[M4_CMSIS].layout
    assert (result.identical, fit.warnings) == (HAS_MICRO or None, [])
    assert 16_000 < layout.activation_bytes <= layout.head_bytes < 16_200
    assert not litegauge.shrink(model, out, target=M4_CMSIS).changed


def test_with_nothing_to_tile_it_is_plain_shrink(out, tmp_path):
    litegauge.shrink(wasteful(), tmp_path / "plain.tflite", target=M4_CMSIS)
    assert tile(wasteful(), out).regions == ()
    assert out.read_bytes() == (tmp_path / "plain.tflite").read_bytes()


@pytest.mark.parametrize(
    ("name", "most_bytes"),
    [("person_detect", 59_000), ("vww_96_int8", 73_600), ("pretrainedResnet_quant", 41_700)],
)
def test_the_public_models(shared, out, name, most_bytes):
    result = tile(shared / f"models/{name}.tflite", out)
    assert result.identical
    assert arena(result) <= most_bytes
