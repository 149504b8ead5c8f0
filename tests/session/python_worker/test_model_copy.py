"""A runtime never maps the user's own file, which may be overwritten."""

import gc
import tempfile

import models
import numpy as np
import pytest
from support import BACKENDS

import litegauge
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.python_worker.model_copy import private_copy
from litegauge.tensors.feed import Feed


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_loaded_model_survives_the_overwriting_of_its_file(saved, backend):
    path = saved(models.dense(256))
    feed = Feed(litegauge.Model(path))
    with open_session(RuntimeConfig(backend)) as session:
        loaded = session.load(feed.entry)
        before = loaded.run([feed.case(0)])
        path.write_bytes(b"")
        np.testing.assert_array_equal(loaded.run([feed.case(0)]), before)
        np.testing.assert_array_equal(session.load(feed.entry).run([feed.case(0)]), before)


def test_the_copy_goes_with_the_model(saved, tmp_path, monkeypatch):
    model = litegauge.Model(saved(models.dense()))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = private_copy(model)
    assert (path.parent, path.read_bytes(), private_copy(model)) == (tmp_path, bytes(model), path)
    del model
    gc.collect()
    assert not path.exists()


def test_without_a_temporary_folder_the_bytes_are_sent(saved, tmp_path, monkeypatch):
    path = saved(models.dense())
    expected = litegauge.run(path).outputs
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert litegauge.run(path).outputs == expected
