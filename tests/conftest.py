import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from fork_server import ForkServer
from hypothesis import HealthCheck, settings
from rig.board import Rig, build_library
from rig.switches import Switches
from support import HAS_MICRO

from litegauge.cli.main import run
from litegauge.session.python_worker import process

# These test a worker's life and memory, so their workers start as a user's do.
NEVER_FORKED = ("session/", "cli/test_process", "timing/test_memory", "timing/bench/test_command")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def words(self):
        """Standard output without its line wrapping and column padding."""
        return " ".join(self.out.split())


@pytest.fixture(scope="session")
def fork_server():
    server = ForkServer([sys.executable, *process.BOOT_ARGUMENTS])
    yield server
    server.close()


@pytest.fixture(autouse=True)
def forked_workers(request, monkeypatch):
    """Workers start sooner, by a fork, unless LITEGAUGE_TEST_NO_FORK is set."""
    is_exempt = request.path.relative_to(Path(__file__).parent).as_posix().startswith(NEVER_FORKED)
    if is_exempt or sys.platform != "linux" or os.environ.get("LITEGAUGE_TEST_NO_FORK"):
        return
    popen = request.getfixturevalue("fork_server").popen
    monkeypatch.setattr(process, "subprocess", SimpleNamespace(Popen=popen, PIPE=subprocess.PIPE))


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run a command line in this process, as if into a pipe."""
    monkeypatch.delenv("COLUMNS", raising=False)

    def call(*arguments):
        capfd.readouterr()
        code = run([str(each) for each in arguments])
        return Outcome(code, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def shared():
    """The folder of public models and reference figures beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "models").is_dir():
        pytest.skip("there is no folder of public models")
    return folder


@pytest.fixture
def saved(tmp_path):
    """Write a model to a file, and return its path."""

    def save(model, name="model.tflite"):
        (tmp_path / name).write_bytes(bytes(model))
        return tmp_path / name

    return save


@pytest.fixture
def no_wheel(tmp_path_factory, monkeypatch):
    """Workers fail to import TFLite Micro, as they do on most platforms."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "tflite_micro.py").write_text("raise ImportError('no wheel')")
    monkeypatch.setenv("PYTHONPATH", str(folder))


@pytest.fixture
def software_gpu(monkeypatch):
    """Workers find Mesa's software Vulkan driver, and no other."""
    prefix = os.environ.get("LITEGAUGE_TEST_VULKAN")
    if not prefix:
        pytest.skip("LITEGAUGE_TEST_VULKAN names no folder with Mesa's software driver")
    (driver,) = Path(prefix).glob("share/vulkan/icd.d/lvp_icd*.json")
    monkeypatch.setenv("VK_ICD_FILENAMES", str(driver))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{prefix}/lib")


@pytest.fixture(scope="session")
def rig_library(tmp_path_factory):
    if not HAS_MICRO or not shutil.which("cc"):
        pytest.skip("the rig needs the tflite-micro wheel and a C compiler")
    return build_library(tmp_path_factory.mktemp("rig"))


@pytest.fixture
def rig(request, tmp_path_factory):
    """Start a simulated board with these `Switches`, and return its `Rig`."""
    if os.environ.get("LITEGAUGE_TEST_PORT"):
        pytest.skip("it needs the rig's switches, but LITEGAUGE_TEST_PORT names a board")
    library = request.getfixturevalue("rig_library")

    def start(**switches):
        started = Rig(library, tmp_path_factory.mktemp("dev") / "tty", Switches(**switches))
        request.addfinalizer(started.close)
        return started

    return start


@pytest.fixture
def port(request):
    """The port of a sound board with all ops: the one in LITEGAUGE_TEST_PORT, or else the rig's."""
    return os.environ.get("LITEGAUGE_TEST_PORT") or request.getfixturevalue("rig")().port
