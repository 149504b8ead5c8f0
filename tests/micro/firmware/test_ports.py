"""The ports, built with stand-ins for TFLite Micro and Arduino."""

import shutil
import subprocess
from pathlib import Path

import pytest
from micro.compiling import STRICT, needs_compilers

import litegauge

STAND_INS = Path(__file__).parent / "stand_ins"
ARM = "arm-none-eabi-"

needs_arm = pytest.mark.skipif(not shutil.which(f"{ARM}gcc"), reason="there is no Arm compiler")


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
