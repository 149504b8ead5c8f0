"""Build the shared library that implements benchmark_c_api.h."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from litegauge import files
from litegauge.errors import UsageError

_SOURCE = Path(__file__).with_name("benchmark_c_api.c")
_HEADER = _SOURCE.with_suffix(".h")
_COMPILER_HINT = "Install a C compiler such as gcc or clang, or name one in the variable CC."
_MAX_COMPILER_LINES = 8


def build(output: files.PathLike) -> tuple[Path, Path]:
    """Write the library and its header to the folder `output`, and return their paths.

    The library starts the Python that runs this function, so it is tied to this environment.
    """
    if sys.platform == "win32":
        raise UsageError("the C API needs Linux or macOS", "On Windows, use WSL.")
    name = "liblitegauge.dylib" if sys.platform == "darwin" else "liblitegauge.so"
    content = _compile_library(name)

    folder = Path(output)
    files.make_folder(folder)
    library = folder / name
    header = folder / _HEADER.name
    files.write(library, content)
    files.write(header, _HEADER.read_bytes())
    return library, header


def _compile_library(name: str) -> bytes:
    if sys.platform == "darwin":
        link_name = f"-Wl,-install_name,@rpath/{name}"
    else:
        link_name = f"-Wl,-soname,{name}"
    # In octal, no byte of the path can end the C string.
    python = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    options = ["-std=c11", "-O2", "-shared", "-fPIC", link_name, f'-DLITEGAUGE_PYTHON="{python}"']
    with tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch, name)
        _run_compiler([*options, "-o", str(library), str(_SOURCE)])
        return library.read_bytes()


def _run_compiler(arguments: list[str]) -> None:
    compiler = os.environ.get("CC", "").strip() or "cc"
    try:
        done = subprocess.run([*shlex.split(compiler), *arguments], capture_output=True)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        message = f"cannot run the C compiler '{compiler}': {reason}"
        raise UsageError(message, _COMPILER_HINT) from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()[:_MAX_COMPILER_LINES]
        raise UsageError(f"the C compiler '{compiler}' failed", "\n".join([*lines, _COMPILER_HINT]))
