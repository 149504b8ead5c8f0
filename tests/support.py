"""What several test modules share."""

import importlib.util
import shutil
import signal
import sys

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
