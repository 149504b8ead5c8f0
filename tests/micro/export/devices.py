"""Run an exported self-test, compiled, on devices whose invoke is a Python function."""

import ctypes
import subprocess

import numpy as np
from micro.compiling import STRICT

from litegauge.model.entry import select

# `first_step` is firmware that calls only the C functions of the first step.
FIRMWARE = """
#include "model_self_test.h"
struct Tensor { struct { void* data; } data; };
struct Interpreter {
  Tensor in, out;
  int (*Invoke)();
  Tensor* input(int) { return &in; }
  Tensor* output(int) { return &out; }
};
extern "C" bool whole_test(void* in, void* out, int (*invoke)()) {
  Interpreter interpreter{{{in}}, {{out}}, invoke};
  return model_self_test(interpreter);
}
extern "C" bool first_step(void* in, void* out, int (*invoke)()) {
  for (int run = 0; run < MODEL_TEST_INVOKES; ++run) {
    model_test_fill(0, in);
    invoke();
  }
  return model_test_matches(0, out);
}
"""


class Firmware:
    """The self-test in a folder, for a model with one input and one output."""

    def __init__(self, folder, model):
        (folder / "main.cc").write_text(FIRMWARE)
        sources = [folder / "main.cc", folder / "model_self_test.cc"]
        command = ["c++", "-std=c++11", *STRICT, "-shared", "-fPIC", *sources]
        subprocess.run([*command, "-o", folder / "firmware.so"], check=True)
        self._library = ctypes.CDLL(str(folder / "firmware.so"))
        entry = select(model)
        self._tensors = entry.inputs[0].tensor, entry.outputs[0].tensor

    def passes(self, compute, *, function="whole_test", overlap=False, holding=0):
        """`compute` gives the output for an input, or None to write nothing.

        With `overlap`, both share their memory. `holding` is what the output holds at the start.
        """
        memory = [np.zeros(max(tensor.nbytes for tensor in self._tensors), np.uint8)] * 2
        if not overlap:
            memory[1] = memory[0].copy()
        given, made = (
            block[: tensor.nbytes].view(tensor.type).reshape(tensor.shape)
            for block, tensor in zip(memory, self._tensors, strict=True)
        )
        made[...] = holding

        @ctypes.CFUNCTYPE(ctypes.c_int)
        def invoke():
            output = compute(given.copy())
            if output is not None:
                made[...] = output
            return 0

        test = getattr(self._library, function)
        test.restype = ctypes.c_bool
        return test(ctypes.c_void_p(given.ctypes.data), ctypes.c_void_p(made.ctypes.data), invoke)
