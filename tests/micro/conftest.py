import pytest


@pytest.fixture
def no_wheel(tmp_path_factory, monkeypatch):
    """Workers fail to import TFLite Micro, as they do on most platforms."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "tflite_micro.py").write_text("raise ImportError('no wheel')")
    monkeypatch.setenv("PYTHONPATH", str(folder))
