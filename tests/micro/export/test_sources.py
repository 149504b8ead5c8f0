import hashlib
import re
import subprocess

import models
from micro import networks
from micro.compiling import (
    HOSTILE,
    STRICT,
    needs_compilers,
    needs_headers,
    real_headers,
)
from support import needs_micro

import litegauge
from litegauge import Model
from litegauge.model.builder.builder import Builder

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
char in[192], want[192], answer[64], out[64];
struct Interpreter {
  Tensor a{{in}}, b{{out}};
  Tensor* input(int) { return &a; }
  Tensor* output(int) { return &b; }
  int Invoke() {
    memcpy(out, answer, sizeof out);
    return memcmp(in, want, sizeof in);
  }
};
int main() {
  if (!fread(want, sizeof want, 1, stdin) || !fread(answer, sizeof out, 1, stdin)) return 4;
  fwrite(STEM_data, 1, STEM_data_len, stdout);
  STEM_op_resolver resolver;
  if (STEM_add_ops(resolver) || resolver.room || (size_t)STEM_data % 16) return 3;
  Interpreter interpreter;
  return !STEM_self_test(interpreter);
}
"""


# Firmware on the real interpreter. Without TFLite Micro's library it compiles, but cannot link.
REAL_MAIN = """
#include "tensorflow/lite/micro/micro_interpreter.h"
#include "STEM_data.h"
#include "STEM_ops.h"
#include "STEM_self_test.h"
alignas(16) static uint8_t arena[MACRO_ARENA_BYTES];
int main() {
  STEM_op_resolver resolver;
  if (STEM_add_ops(resolver) != kTfLiteOk) return 3;
  tflite::MicroInterpreter interpreter(tflite::GetModel(STEM_data), resolver, arena, sizeof arena);
  if (interpreter.AllocateTensors() != kTfLiteOk) return 2;
  return !STEM_self_test(interpreter);
}
"""


def hostile_model():
    b = Builder()
    x = b.input((1, 8, 8, 3), "int8", scale=0.05, name=HOSTILE)
    x = b.relu6(b.relu6(b.conv_2d(x, networks.noise(4, 3, 3, 3), stride=2)), name=HOSTILE * 2)
    return Model(b.build(x), name=f"9 {HOSTILE}.tflite".replace("/", "|"))


@needs_compilers
@needs_headers
def test_firmware_compiles_against_the_real_headers(tmp_path):
    stem = litegauge.export(hostile_model(), tmp_path).name
    (tmp_path / "main.cc").write_text(
        REAL_MAIN.replace("STEM", stem).replace("MACRO", stem.upper())
    )
    command = ["c++", *real_headers(), *STRICT, "-c", *tmp_path.glob("*.cc")]
    subprocess.run(command, check=True, cwd=tmp_path)


@needs_compilers
@needs_micro
def test_firmware_with_hostile_names_builds_and_tests_itself(tmp_path):
    model = hostile_model()
    folder = tmp_path / "a/b"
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


def test_the_resolver_has_the_ops_of_every_subgraph_once(tmp_path):
    result = litegauge.export(models.counter(), tmp_path)
    text = (tmp_path / "model_ops.h").read_text()
    wanted = ["AddAdd", "AddAssignVariable", "AddCallOnce", "AddReadVariable", "AddVarHandle"]
    assert re.findall(r"resolver\.(\w+)\(", text) == wanted == result.registrations
    assert "MicroMutableOpResolver<5>" in text
    assert "#define MODEL_RESOURCE_VARIABLES 1\n" in (tmp_path / "model_data.h").read_text()


def test_a_custom_op_and_the_builtin_of_its_name_each_get_a_slot(tmp_path):
    for is_custom_first in (True, False):
        b = Builder()
        x = b.input((4,))
        y = b.abs(b.custom("ABS", x)) if is_custom_first else b.custom("ABS", b.abs(x))
        assert litegauge.export(b.build(y), tmp_path, force=True).registrations == ["AddAbs"]
        text = (tmp_path / "model_ops.h").read_text()
        assert "MicroMutableOpResolver<2>" in text
        assert "Register your own kernel for ABS." in text
