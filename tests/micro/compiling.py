"""What the tests that compile exported sources share."""

import os
import shutil

import pytest

from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS, CUSTOM_KERNELS
from litegauge.model.graph import Operator

STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")
HOSTILE = '*/ #error "out" /* ??/\n#error out\\\né{x}'

# The folders of TFLite Micro's source and of the headers that it includes, listed as in PATH.
_INCLUDE = os.environ.get("LITEGAUGE_TFLM_INCLUDE", "")

needs_compilers = pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
needs_headers = pytest.mark.skipif(not _INCLUDE, reason="LITEGAUGE_TFLM_INCLUDE is not set")


def real_headers():
    """The compiler's flags for TFLite Micro's own headers, whose warnings are not ours."""
    folders = [folder for folder in _INCLUDE.split(os.pathsep) if folder]
    return ["-std=c++17", "-DTF_LITE_STATIC_MEMORY", *(f"-isystem{folder}" for folder in folders)]


def ops_with_kernels():
    """An op without operands for each row of the kernel table."""
    builtin = [Operator(name, (), ()) for name in BUILTIN_KERNELS]
    return builtin + [Operator(name, (), (), custom=True) for name in CUSTOM_KERNELS]
