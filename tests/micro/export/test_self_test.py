import ctypes

import numpy as np
from micro import networks
from micro.compiling import (
    STRICT,
    needs_compilers,
)
from micro.networks import single
from support import HAS_MICRO, codes, compile_library, needs_micro

import litegauge
from litegauge.model.builder.builder import Builder


def self_test(folder, stem="model"):
    """The self-test, compiled as C and loaded."""
    library, source = folder / "test.so", folder / f"{stem}_self_test.cc"
    compile_library(source, library, "-x", "c", "-std=c11", *STRICT)
    loaded = ctypes.CDLL(str(library))
    fill, matches = (getattr(loaded, f"{stem}_test_{name}") for name in ("fill", "matches"))
    matches.restype = ctypes.c_bool
    return (
        lambda number, array: fill(number, ctypes.c_void_p(array.ctypes.data)),
        lambda number, array: matches(number, array.tobytes()),
    )


@needs_compilers
def test_each_type_of_output_is_checked_in_its_own_way(tmp_path):
    b = Builder()
    x, n = b.input((4,), name="x"), b.input((2,), "int32", name="n")
    model = b.build(b.log(x), b.less(x, 1.0), n + n)
    given = {"x": np.float32([-1, 0, 1, 100]), "n": np.int32([3, -4])}
    litegauge.export(model, tmp_path, inputs=given)
    fill, matches = self_test(tmp_path)
    fill(1, got := np.zeros(2, np.int32))
    assert got.tolist() == [3, -4]
    logs = np.float32([np.nan, -np.inf, 0, np.log(100)])
    assert matches(0, logs + np.float32(1e-5))
    assert not matches(0, logs + np.float32(1e-2))
    assert not matches(0, np.full(4, np.nan, np.float32))
    assert (matches(1, given["x"] < 1), matches(1, given["x"] < 2)) == (True, False)
    assert (matches(2, np.int32([6, -8])), matches(2, np.int32([6, -7]))) == (True, False)


@needs_compilers
def test_without_the_package_the_self_test_still_suits_micro(no_wheel, monkeypatch, tmp_path):
    model = networks.wasteful("int8")
    result = litegauge.export(model, tmp_path)
    assert result.self_test.backend == "reference"
    assert codes(result) == ["no-micro-wheel", "estimated-tolerance"]
    fill, matches = self_test(tmp_path)
    fill(0, given := np.zeros((1, 96), np.int8))
    assert not matches(0, np.zeros(96, np.int8))
    monkeypatch.delenv("PYTHONPATH")
    made = litegauge.run(model, backend="micro" if HAS_MICRO else "builtin", inputs=given)
    assert matches(0, *made.arrays.values())


def test_a_model_that_nothing_here_runs_has_no_self_test(no_wheel, tmp_path):
    result = litegauge.export(networks.streaming(), tmp_path)
    assert (result.self_test, len(result.files), result.exit_code) == (None, 3, 0)
    assert "no-self-test" in codes(result)


@needs_micro
def test_a_streaming_model_is_invoked_until_it_answers(tmp_path):
    litegauge.export(networks.streaming(), tmp_path)
    assert "#define MODEL_TEST_INVOKES 3\n" in (tmp_path / "model_self_test.h").read_text()


def test_a_self_test_that_shows_little_warns(tmp_path):
    result = litegauge.export(single("RELU", (8,)), tmp_path, range={0: (-2, -1)})
    assert "weak-self-test" in codes(result)


def test_clipped_inputs_are_not_exported_in_silence(tmp_path):
    model, pixels = single("RELU", (8,), "int8"), np.arange(8, dtype=np.float32) * 30
    of_inputs = codes(litegauge.inputs(model, inputs=pixels, quantize=True))
    assert of_inputs == ["clipped-values"]
    assert of_inputs[0] in codes(litegauge.export(model, tmp_path, inputs=pixels, quantize=True))
