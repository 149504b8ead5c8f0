"""The engine and the generated files, compiled against stand-ins for TFLite Micro's headers."""

import hashlib
import subprocess
from pathlib import Path

import models
import pytest
from micro.compiling import HOSTILE, STRICT, needs_compilers, needs_headers, real_headers

import litegauge

pytestmark = needs_compilers

STAND_INS = Path(__file__).parent / "stand_ins"
MAIN = """
#include <stdio.h>
#include <string.h>
#include "litegauge_engine.h"
void litegauge_op_begin() { printf("begin "); }
void litegauge_op_end() { printf("end "); }
void litegauge_log(const char* text) { printf("%s", text); }
alignas(16) uint8_t arena[1024];
int main() { BODY }
"""


def printed_by(body, folder):
    """Link the engine with a main that has this body, and return what it prints."""
    (folder / "main.cpp").write_text(MAIN.replace("BODY", body))
    subprocess.run(["cc", "-std=c11", *STRICT, "-c", "litegauge_model.c"], cwd=folder, check=True)
    sources = ["main.cpp", "litegauge_engine.cpp", "litegauge_model.o"]
    command = ["c++", "-std=c++11", *STRICT, f"-I{STAND_INS}", *sources]
    subprocess.run(command, cwd=folder, check=True)
    return subprocess.check_output([folder / "a.out"])


def test_only_the_ops_that_the_library_has_are_reported(tmp_path):
    litegauge.firmware(output=tmp_path)
    header = tmp_path / "litegauge_ops.h"
    header.write_text(header.read_text().replace("CUSTOM_OPS(OP)", 'CUSTOM_OPS(OP) OP("Mine", 0)'))
    body = 'printf("%s %d", litegauge_engine_ops(), !litegauge_engine_flash_model());'
    assert printed_by(body, tmp_path) == b"CONV_2D FULLY_CONNECTED SignalRfft Mine 1"


def test_the_model_in_flash_is_the_users_own_with_its_hash(tmp_path, saved):
    path = saved(models.custom(HOSTILE), HOSTILE.replace("/", ""))  # It links no op at all.
    litegauge.firmware(path, tmp_path / "runner")
    body = """
    const LitegaugeFlashModel* model = litegauge_engine_flash_model();
    fwrite(model->sha256, 1, 32, stdout);
    fwrite(model->data, 1, model->bytes, stdout);
    return (size_t)model->data % 16 || *litegauge_engine_ops();
    """
    data = path.read_bytes()
    assert printed_by(body, tmp_path / "runner") == hashlib.sha256(data).digest() + data


def test_a_model_is_loaded_and_invoked(tmp_path):
    litegauge.firmware(output=tmp_path)
    body = r"""
    printf("%d\n", litegauge_engine_load(arena, arena, 16, 0));
    litegauge_engine_unload();
    printf("%d ", litegauge_engine_load(arena, arena, sizeof arena, 2));
    printf("%u\n", litegauge_engine_used_bytes());
    uint32_t bytes;
    printf("%d\n", litegauge_engine_invoke());
    const float ends_early = 300;
    memcpy(litegauge_engine_tensor(0, 0, &bytes), &ends_early, 4);
    printf("%d\n", litegauge_engine_invoke());
    printf("%u %d", bytes, !litegauge_engine_tensor(1, 1, &bytes));
    """
    assert printed_by(body, tmp_path).decode().splitlines() == [
        "Failed to allocate tail memory for the allocator itself.",
        "1",
        "0 104",  # With room for two variables.
        "begin end 0",
        "begin end 15",  # An old library's -9 becomes today's kTfLiteAbort.
        "32 1",
    ]


@needs_headers
@pytest.mark.parametrize("flags", [[], ["-DNDEBUG", "-DTF_LITE_STRIP_ERROR_STRINGS"]])
def test_the_engine_compiles_against_the_real_headers(tmp_path, flags):
    litegauge.firmware(output=tmp_path)
    command = ["c++", *STRICT, *real_headers(), *flags, "-fsyntax-only", "litegauge_engine.cpp"]
    subprocess.run(command, cwd=tmp_path, check=True)
