import ctypes
import hashlib
import re
import shutil
import subprocess

import models
import numpy as np
import pytest
from micro import networks
from micro.networks import M4, M55, layers, single
from support import HAS_MICRO, codes, needs_micro

import litegauge
from litegauge import Model
from litegauge.micro.arena.kernel_table import KERNELS, resolver_method
from litegauge.model.builder.builder import Builder
from litegauge.model.graph import Operator

needs_compilers = pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")
HOSTILE = '*/ #error "out" /* ??/\n#error out\\\né{x}'

# What the generated code uses of TFLite Micro's header.
RESOLVER = """
enum TfLiteStatus { kTfLiteOk, kTfLiteError };
#define TF_LITE_ENSURE_STATUS(a) if (TfLiteStatus status = (a)) return status
namespace tflite {
template <unsigned N> struct MicroMutableOpResolver {
  unsigned room = N;
  TfLiteStatus AddConv2D() { return room-- ? kTfLiteOk : kTfLiteError; }
  TfLiteStatus AddRelu6() { return AddConv2D(); }
};
}
"""
# Firmware with an interpreter whose output is a file's content, if its input is right.
MAIN = """
#include <cstdio>
#include <cstring>
#include "STEM_data.h"
#include "STEM_ops.h"
#include "STEM_self_test.h"
struct Tensor { struct { void* data; } data; };
char in[192], want[192], out[64];
struct Interpreter {
  Tensor a{{in}}, b{{out}};
  Tensor* input(int) { return &a; }
  Tensor* output(int) { return &b; }
  int Invoke() { return memcmp(in, want, sizeof in); }
};
int main() {
  if (!fread(want, sizeof want, 1, stdin) || !fread(out, sizeof out, 1, stdin)) return 4;
  fwrite(STEM_data, 1, STEM_data_len, stdout);
  STEM_op_resolver resolver;
  if (STEM_add_ops(resolver) || resolver.room || (size_t)STEM_data % 16) return 3;
  Interpreter interpreter;
  return !STEM_self_test(interpreter);
}
"""


def self_test(folder, stem="model"):
    """The self-test, compiled as C and loaded."""
    library, source = folder / "test.so", folder / f"{stem}_self_test.cc"
    command = ["cc", "-x", "c", "-std=c11", *STRICT, "-shared", "-fPIC", source, "-o", library]
    subprocess.run(command, check=True)
    loaded = ctypes.CDLL(str(library))
    fill, matches = (getattr(loaded, f"{stem}_test_{name}") for name in ("fill", "matches"))
    matches.restype = ctypes.c_bool
    return (
        lambda number, array: fill(number, ctypes.c_void_p(array.ctypes.data)),
        lambda number, array: matches(number, array.tobytes()),
    )


@needs_compilers
@needs_micro
def test_firmware_with_hostile_names_builds_and_tests_itself(tmp_path):
    b = Builder()
    x = b.input((1, 8, 8, 3), "int8", scale=0.05, name=HOSTILE)
    x = b.relu6(b.relu6(b.conv_2d(x, networks.noise(4, 3, 3, 3), stride=2)), name=HOSTILE * 2)
    model, folder = (
        Model(b.build(x), name=f"9 {HOSTILE}.tflite".replace("/", "|")),
        tmp_path / "a/b",
    )
    result = litegauge.export(model, folder)
    assert re.fullmatch(r"[a-z]\w*", result.name)
    assert sorted(map(str, folder.iterdir())) == sorted(result.files)

    (header := folder / "tensorflow/lite/micro/micro_mutable_op_resolver.h").parent.mkdir(
        parents=True
    )
    header.write_text(RESOLVER)
    (folder / "main.cc").write_text(MAIN.replace("STEM", result.name))
    command = ["c++", "-std=c++11", *STRICT, *folder.glob("*.cc"), "-o", tmp_path / "firmware"]
    subprocess.run(command, check=True)
    (given,) = litegauge.inputs(model).arrays.values()
    (made,) = litegauge.run(model, backend="micro").arrays.values()
    for error, code in ((0, 0), (1, 0), (2, 1)):
        output = made.copy()
        output.flat[-1] -= error
        sent = given.tobytes() + output.tobytes()
        ran = subprocess.run([tmp_path / "firmware"], input=sent, capture_output=True)
        assert (ran.returncode, hashlib.sha256(ran.stdout).hexdigest()) == (code, model.sha256)


def test_the_array_is_the_users_own_bytes_and_the_arena_is_fits(cli, saved, tmp_path):
    model = Model(bytes(models.conv_int8()) + b"appended")
    path, folder = saved(model, "Wake-Word.v2.tflite"), tmp_path / "out"
    outcome = cli("export", path, "-o", folder, "--target", M55, "--save", tmp_path / "r.json")
    assert (outcome.code, "wake_word_v2_data" in outcome.out) == (0, True)
    assert Model(folder / "wake_word_v2_data.cc").sha256 == model.sha256
    fit = litegauge.fit(model, no_run=True).targets[M55]
    header = (folder / "wake_word_v2_data.h").read_text()
    assert f"#define WAKE_WORD_V2_MIN_ARENA_BYTES {fit.min_arena_bytes}\n" in header
    assert f"#define WAKE_WORD_V2_ARENA_BYTES {fit.recommended_arena_bytes} " in header
    assert litegauge.load(tmp_path / "r.json").min_arena_bytes == fit.min_arena_bytes


def test_the_resolver_has_the_ops_of_every_subgraph_once(tmp_path):
    result = litegauge.export(models.counter(), tmp_path)
    text = (tmp_path / "model_ops.h").read_text()
    wanted = ["AddAdd", "AddAssignVariable", "AddCallOnce", "AddReadVariable", "AddVarHandle"]
    assert re.findall(r"resolver\.(\w+)\(", text) == wanted == result.registrations
    assert "MicroMutableOpResolver<5>" in text
    assert "#define MODEL_RESOURCE_VARIABLES 1\n" in (tmp_path / "model_data.h").read_text()


def test_resolver_methods_are_spelt_as_upstream_spells_them():
    methods = {resolver_method(Operator(name, (), (), custom=custom)) for name, custom in KERNELS}
    assert len(methods) == len(KERNELS)
    odd = """AddL2Pool2D AddL2Normalization AddGatherNd AddSelectV2 AddSvdf AddBatchMatMul AddCumSum
    AddPadV2 AddUnidirectionalSequenceLSTM AddCircularBuffer AddDecode AddDetectionPostprocess
    AddPCAN AddFilterBankLog AddDepthwiseConv2D AddAddN AddSplitV"""
    assert set(odd.split()) <= methods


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
def test_without_the_wheel_the_self_test_still_suits_micro(no_wheel, monkeypatch, tmp_path):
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


def test_a_blocked_model_is_exported_only_by_force(cli, saved, tmp_path):
    b = Builder()
    path, folder = (
        saved(b.build(b.custom(HOSTILE, layers(b, b.input((1, 4)), [4])))),
        tmp_path / "o",
    )
    outcome = cli("export", path, "-o", folder)
    assert (outcome.code, folder.exists(), "--force" in outcome.out) == (1, False, True)
    folder.mkdir()
    (folder / "model_self_test.cc").write_text("of an earlier model")
    assert cli("export", path, "-o", folder, "--force", "--target", M4).code == 0
    assert {p.name for p in folder.iterdir()} == {"model_data.cc", "model_data.h", "model_ops.h"}
    code = re.sub(r"/\*.*?\*/", "", (folder / "model_ops.h").read_text())
    assert ("MicroMutableOpResolver<2>" in code, "error" in code) == (True, False)
    assert "ARENA_BYTES" not in (folder / "model_data.h").read_text()


def test_bad_usage_writes_nothing(cli, saved, tmp_path):
    path, folder = saved(single("ABS", (-1, 4))), tmp_path / "out"
    assert cli("export", path, "-o", path).code == 2
    assert cli("export", path, "-o", folder, "--shape", "0=2x4").code == 2
    assert not folder.exists()
    (folder / "model_ops.h").mkdir(parents=True)
    assert cli("export", path, "-o", folder).code == 2
    assert [each.name for each in folder.iterdir()] == ["model_ops.h"]
