"""Build the library behind benchmark_c_api.h."""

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
_ADVICE = "Install a C compiler such as gcc or clang, or name one in the variable CC."


def build(output: files.PathLike) -> tuple[Path, Path]:
    """Write the library, which is tied to this Python environment, and its header to a folder."""
    if sys.platform == "win32":
        raise UsageError("the C API needs Linux or macOS", "On Windows, use WSL.")
    is_apple = sys.platform == "darwin"
    name = "liblitegauge.dylib" if is_apple else "liblitegauge.so"
    linking = f"-Wl,-install_name,@rpath/{name}" if is_apple else f"-Wl,-soname,{name}"
    # In octal, no byte of the path can end the string.
    python = "".join(f"\\{byte:03o}" for byte in os.fsencode(sys.executable))
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, name)
        options = ["-std=c11", "-O2", "-shared", "-fPIC", linking, f'-DLITEGAUGE_PYTHON="{python}"']
        _compile([*options, "-o", str(built), str(_SOURCE)])
        content = built.read_bytes()
    folder = Path(output)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
    files.write(folder / name, content)
    files.write(folder / _HEADER.name, _HEADER.read_bytes())
    return folder / name, folder / _HEADER.name


def _compile(arguments: list[str]) -> None:
    compiler = os.environ.get("CC", "").strip() or "cc"
    try:
        done = subprocess.run([*shlex.split(compiler), *arguments], capture_output=True)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise UsageError(f"cannot run the C compiler '{compiler}': {reason}", _ADVICE) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()[:8]
        raise UsageError(f"the C compiler '{compiler}' failed", "\n".join([*said, _ADVICE]))
