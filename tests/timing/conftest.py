from pathlib import Path

import numpy as np
import pytest
from fakes import BOARD, COMPUTER, FakeClock, FakeRuntime

from litegauge.testing import Builder


@pytest.fixture
def fake_clock(monkeypatch):
    return FakeClock().install(monkeypatch)


@pytest.fixture
def computer(fake_clock, monkeypatch):
    """Backend "fake": fresh processes on a computer, where a call from Python takes 2 us."""
    return FakeRuntime(COMPUTER, fake_clock, overhead_ns=2000).install(monkeypatch)


@pytest.fixture
def board(fake_clock, monkeypatch):
    """Backend "board": one running program, with its own clock and profiler."""
    return FakeRuntime(BOARD, fake_clock, overhead_ns=10_000).install(monkeypatch)


@pytest.fixture
def networks(tmp_path, monkeypatch):
    """Put two models in the working folder. On a fake, their ops take 900 us and 1,000 us.

    a.tflite is FULLY_CONNECTED, RELU, FULLY_CONNECTED, and b.tflite has another RELU after them.
    """
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        b = Builder()
        x = b.relu(b.fully_connected(b.input((1, 16), name="x"), np.ones((16, 16))))
        x = b.fully_connected(x, np.ones((4, 16)))
        model = b.build(b.relu(x) if name == "b" else x)
        Path(f"{name}.tflite").write_bytes(bytes(model))
