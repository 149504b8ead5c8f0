"""What several test modules share."""

import importlib.util
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

HAS_MICRO = importlib.util.find_spec("tflite_micro") is not None
needs_micro = pytest.mark.skipif(not HAS_MICRO, reason="there is no tflite-micro wheel here")
needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

MICRO = pytest.param("micro", marks=needs_micro)
# Backend compiled takes a second to start, so tests name it only where it matters.
BACKENDS = ("xnnpack", "builtin", "reference", MICRO)
COMMAND = (sys.executable, "-m", "litegauge")


def hear_interrupts():
    """A child's `preexec_fn`: a test run in the background starts with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def codes(result):
    """The codes of a result's warnings, in order."""
    return [warning.code for warning in result.warnings]


def own_warnings(result):
    """A result's warnings, less the one that other tests bring on by using the CPU meanwhile."""
    return [warning for warning in result.warnings if warning.code != "shared-cpu"]


def until(condition, seconds=30):
    """Wait for `condition()` to give something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def compile_library(source, library, *flags):
    """Compile a C file into the shared library at the path `library`, and return that path."""
    subprocess.run(["cc", *flags, "-shared", "-fPIC", source, "-o", library], check=True)
    return library


def build_delegate(name, library):
    """Compile `delegates/NAME.c`: "idle" takes no op, and "greedy" takes one."""
    return compile_library(Path(__file__).parent / "delegates" / f"{name}.c", library)
