import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import models
import pytest
from support import build_delegate, needs_compiler

from litegauge.compat.c_api import build

HERE = Path(__file__).parent
STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the C API needs POSIX")


def compile_program(folder, *compiler):
    linking = (f"-L{folder}", "-llitegauge", f"-Wl,-rpath,{folder}", "-lm", "-pthread")
    command = [
        *compiler,
        *STRICT,
        f"-I{folder}",
        HERE / "program.c",
        *linking,
        "-o",
        folder / "program",
    ]
    subprocess.run(command, check=True)
    return folder / "program"


@needs_compiler
def test_a_c_program_runs_on_the_library(cli, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", " ".join(["cc", *STRICT]))
    folder, delegate = tmp_path / "new/folder", tmp_path / "libtest.so"
    assert cli("c-api", "-o", folder).code == 0
    build_delegate("idle", delegate)
    crash = (f"--external_delegate_path={delegate}", "--external_delegate_options=mode:late")
    command = [
        compile_program(folder, "cc", "-std=c99"),
        f"--graph={saved(models.dense(64))}",
        *crash,
    ]
    (tmp_path / "json.py").write_text("raise SystemExit('the current folder was searched')")
    # The program needs no variable of the environment that built the library.
    kept = {name: value for name, value in os.environ.items() if name.startswith("LD_")}
    done = subprocess.run(command, cwd=tmp_path, env=kept, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "every check passed"), done
    assert done.stdout.count("INFO: Inference timings in us") == 3
    assert "crashed with SIGABRT" in done.stderr
    assert "Traceback" not in done.stderr

    declared = set(
        re.findall(r"(TfLiteBenchmark\w+)\(", (folder / "benchmark_c_api.h").read_text())
    )
    assert len(declared) == 14
    assert all(f"{name}(" in (HERE / "program.c").read_text() for name in declared)
    if shutil.which("c++"):
        compile_program(folder, "c++", "-std=c++11", "-xc++")


@needs_compiler
def test_a_python_that_has_gone_is_a_status(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / 'a "gone" \\python'))
    build(tmp_path)
    command = [compile_program(tmp_path, "cc"), "--graph=a", "b", "c"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert f"ERROR: cannot start {sys.executable}: No such file" in done.stderr
    assert done.stdout.endswith("first) == kTfLiteOk\n")


@pytest.mark.parametrize(
    ("compiler", "words"), [("no-such-cc", "cannot run the C compiler"), ("false", "failed")]
)
def test_a_missing_compiler_is_named(cli, tmp_path, monkeypatch, compiler, words):
    monkeypatch.setenv("CC", compiler)
    outcome = cli("c-api", "-o", tmp_path / "out")
    assert (outcome.code, (tmp_path / "out").exists()) == (2, False)
    assert words in outcome.err
    assert "Install a C compiler" in outcome.err
