"""The ports, built with stand-ins for TFLite Micro and Arduino."""

import re
import shutil
import subprocess
from pathlib import Path

import models
import numpy as np
import pytest
from micro.compiling import STRICT, needs_compilers

import litegauge
from litegauge import RunError

STAND_INS = Path(__file__).parent / "stand_ins"
ARM = "arm-none-eabi-"

needs_arm = pytest.mark.skipif(not shutil.which(f"{ARM}gcc"), reason="there is no Arm compiler")
needs_qemu = pytest.mark.skipif(not shutil.which("qemu-system-arm"), reason="there is no QEMU")


def make(folder, *arguments):
    """Run the ports' own Makefile, with the stand-ins for TFLite Micro, and return its output."""
    variables = [f"INCLUDES={STAND_INS}", "FLAGS=-Wall -Wextra -Werror"]
    return subprocess.check_output(["make", "-s", *arguments, *variables], cwd=folder, text=True)


@pytest.fixture(
    scope="module",
    params=[
        pytest.param("posix", marks=needs_compilers),
        pytest.param("qemu", marks=[needs_arm, needs_qemu]),
    ],
)
def port(request, tmp_path_factory):
    """The terminal of a port that runs, with a model in flash. Its engine only copies the input."""
    folder = tmp_path_factory.mktemp("runner") / "ports"
    litegauge.firmware(models.dense(), folder.parent, ram="4KiB")
    if request.param == "posix":
        make(folder, "posix")
        command = ["./runner"]
    else:
        make(folder, "qemu", "LIBS=")  # Arm's C++ library is a large package, and is not needed.
        command = make(folder, "--dry-run", "run-qemu").replace("\\\n", " ").split()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield re.search(r"/dev/\S+", process.stdout.readline())[0]
        finally:
            process.kill()


def copied(port, value):
    result = litegauge.run(models.dense(), port=port, inputs={"x": np.full((1, 8), value, "f4")})
    return result.outputs[0]


def test_a_port_says_what_it_is_and_keeps_time(port):
    (benchmark,) = litegauge.bench(models.dense(), port=port, runs=5).benchmarks
    board = benchmark.host.board
    assert board.flash_model_sha256 == models.dense().sha256
    assert board.ops == ("FULLY_CONNECTED",)
    assert 4096 - 32 < board.ram_bytes <= 4096  # Less what aligning it takes.
    if board.name.startswith("QEMU"):
        assert board.clock_hz == 1e9 / 64
        assert 20 < benchmark.latency.median_ns / 64 < 1000  # Instructions.
    else:
        assert 0 < benchmark.latency.mean_ns < 1e9


@pytest.mark.parametrize("value", [100, 200], ids=["null pointer", "abort"])
def test_a_port_starts_again_after_a_fault(port, value):
    with pytest.raises(RunError, match="crashed and reset"):
        copied(port, value)
    assert copied(port, 7).max == 7


@needs_compilers
@pytest.mark.parametrize(
    "macros",
    [
        "ARDUINO_ARCH_ESP32",
        "NRF52840_XXAA",
        "NRF52_SERIES ARDUINO_NRF52_ADAFRUIT USE_TINYUSB",
        "ARDUINO_ARCH_RP2040",
        "__IMXRT1062__",
        "ARDUINO_ARCH_SAMD LITEGAUGE_RAM_BYTES=4096",
    ],
)
def test_the_sketch_compiles_for_each_chip_and_defines_the_port(tmp_path, macros):
    sketch = litegauge.firmware(output=tmp_path).sketch
    (tmp_path / "hardware").mkdir()
    for header in ("Adafruit_TinyUSB.h", "Chirale_TensorFlowLite.h", "hardware/clocks.h", "nrf.h"):
        (tmp_path / header).touch()
    flags = ["-std=c++11", *STRICT, "-I.", f"-I{STAND_INS}", *(f"-D{m}" for m in macros.split())]
    subprocess.run(
        ["c++", *flags, "-x", "c++", "-c", sketch, "-o", "a.o"], cwd=tmp_path, check=True
    )
    symbols = subprocess.check_output(["nm", tmp_path / "a.o"], text=True).split()
    names = {symbol.lstrip("_") for symbol in symbols}
    assert {"litegauge_port_read", "litegauge_port_write", "litegauge_port_ticks"} <= names


@needs_arm
@pytest.mark.parametrize("core", ["cortex-m0plus", "cortex-m4"])
def test_on_a_cortex_m_the_code_is_under_8_kib_with_no_heap_or_printf(tmp_path, core):
    litegauge.firmware(output=tmp_path, ops="CONV_2D")
    compiler = [f"{ARM}gcc", f"-mcpu={core}", "-mthumb", "-Os", *STRICT, f"-I{STAND_INS}", "-c"]
    subprocess.run([*compiler, *tmp_path.glob("*.c")], cwd=tmp_path, check=True)
    engine = ["-fno-rtti", "-fno-exceptions", "litegauge_engine.cpp"]
    subprocess.run([*compiler, *engine], cwd=tmp_path, check=True)
    objects = list(tmp_path.glob("*.o"))
    totals = subprocess.check_output([f"{ARM}size", "-t", *objects], text=True).splitlines()[-1]
    assert 1024 < int(totals.split()[0]) < 8 * 1024
    needed = subprocess.check_output([f"{ARM}nm", "-Cu", *objects], text=True)
    assert [word for word in ("alloc", "operator", "printf") if word in needed] == []
