"""What goes otherwise on Windows. Where a test can run on any system, it does."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import Mock

import models
import pytest
from support import COMMAND

import litegauge
from litegauge.checking.finding import find_models
from litegauge.model import file
from litegauge.model.entry import select
from litegauge.render.wrapping import width_of
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import RUNNING
from litegauge.session.opening import open_session
from litegauge.session.python_worker import process_failures, windows
from litegauge.session.python_worker.load_spec import load_spec
from litegauge.session.python_worker.process import Process
from litegauge.session.python_worker.transport import ChildProcess

needs_windows = pytest.mark.skipif(sys.platform != "win32", reason="this is not Windows")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A user's folder, which also takes the temporary files."""
    folder = tmp_path / "José 李"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("backend", ["xnnpack", "compiled"])
@pytest.mark.parametrize("is_mapped", [False, True])
def test_a_model_runs_under_any_name(home, monkeypatch, backend, is_mapped):
    if is_mapped:
        monkeypatch.setattr(file, "MAX_COPIED_BYTES", 0)
    (home / "model.tflite").write_bytes(bytes(models.dense()))
    outputs = litegauge.run(home / "model.tflite", backend=backend).outputs
    assert outputs == litegauge.run(models.dense(), backend=backend).outputs


def test_windows_is_given_no_path_but_a_mapped_models_plain_one(home, saved, monkeypatch):
    def source(path):
        entry = select(litegauge.Model(path))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            return load_spec(RuntimeConfig("builtin"), ChildProcess(None), entry, None, None).model

    plain = saved(models.dense())
    accented = saved(models.dense(), f"{home.name}/model.tflite")
    assert source(plain) == plain.read_bytes()
    monkeypatch.setattr(file, "MAX_COPIED_BYTES", 0)
    assert source(accented) == plain.read_bytes()
    assert source(plain) == (str(plain) if str(plain).isascii() else plain.read_bytes())


@pytest.mark.parametrize(
    ("exit_code", "words"),
    [
        (3221225477, "crashed with STATUS_ACCESS_VIOLATION"),
        (0xC00000FD, "crashed with STATUS_STACK_OVERFLOW"),
        (0xE06D7363, "crashed with exception 0xE06D7363"),
        (7, "exited with code 7"),
    ],
)
def test_a_crash_is_named(exit_code, words):
    config = RuntimeConfig("builtin")
    error = process_failures.death(config, ChildProcess(None), RUNNING, None, exit_code, [])
    assert (error.kind, error.message) == ("crash", f"builtin {words} while running the model")
    assert words in process_failures.no_start(ChildProcess(None), exit_code, []).message


def test_a_worker_that_ctrl_c_ended_has_not_crashed(monkeypatch):
    with open_session(RuntimeConfig("builtin")) as session:
        loaded = session.load(select(models.dense()))
        session.connection._process._signal()
        monkeypatch.setattr(Process, "wait", lambda *_: windows.CTRL_C_EXIT_CODE)
        with pytest.raises(KeyboardInterrupt):
            loaded.time(1)


def test_a_missing_system_library_is_not_blamed_on_pip(tmp_path, monkeypatch):
    (tmp_path / "ai_edge_litert.py").write_text("raise ImportError('DLL load failed while x')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(litegauge.UsageError, match=r"Visual C\+\+ Redistributable"):
        litegauge.run(models.dense(), backend="compiled")


@needs_windows
def test_a_real_crash_is_named(tmp_path, monkeypatch):
    (tmp_path / "ai_edge_litert.py").write_text("import faulthandler; faulthandler._read_null()")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(litegauge.RunError, match="crashed with STATUS_ACCESS_VIOLATION"):
        litegauge.run(models.dense())


@needs_windows
def test_a_timeout_ends_the_worker_behind_a_wrapper(tmp_path):
    (tmp_path / "python.bat").write_text(f'@"{sys.executable}" %*')
    with pytest.raises(litegauge.RunError, match="timed out"):
        litegauge.run(models.endless(), python=tmp_path / "python.bat", timeout=0.5)


@needs_windows
def test_a_killed_parent_leaves_no_worker():
    # This stand-in reads no requests, like a worker whose invoke holds the GIL.
    stand_in = "import time; print(flush=True); time.sleep(600)"
    program = (
        "import sys, time; from litegauge.session.python_worker import process; "
        "process._program = lambda _: b''; "
        f"worker = process.Process([sys.executable, '-c', {stand_in!r}]); "
        "worker.stdout.readline(); print(worker.pid, flush=True); time.sleep(600)"
    )
    import _winapi

    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        worker = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, int(parent.stdout.readline()))
        parent.kill()
    assert _winapi.WaitForSingleObject(worker, 30_000) == _winapi.WAIT_OBJECT_0


@pytest.mark.parametrize("form", ["--json", "--markdown"])
def test_a_document_is_utf8_in_any_code_page(home, form):
    (home / "model.tflite").write_bytes(bytes(models.dense()))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [*COMMAND, "inspect", home / "model.tflite", form]
    assert home.name in subprocess.check_output(command, env=environment).decode()


def test_namesakes_on_two_drives_keep_their_whole_paths(monkeypatch):
    monkeypatch.setattr(os.path, "commonpath", Mock(side_effect=ValueError))
    paths = [Path(drive, "model.tflite").absolute() for drive in ("C:/", "D:/")]
    assert list(find_models(paths)) == [path.as_posix() for path in paths]


def test_a_file_has_no_width(monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setattr(os, "get_terminal_size", Mock(side_effect=ValueError))
    assert width_of(sys.stderr) is None


def test_a_descriptor_is_refused_where_it_cannot_be_read(cli, monkeypatch):
    monkeypatch.delattr(os, "pread", raising=False)
    outcome = cli("benchmark_model", "--graph=fd:3:0:100")
    assert outcome.code == 1
    assert "Windows passes on no descriptors\nERROR: Use a file." in outcome.err
