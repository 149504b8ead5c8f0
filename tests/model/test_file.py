"""Opening a model from each kind of source."""

import hashlib
import os
import zipfile

import models
import pytest

from litegauge import Model, UsageError
from litegauge.model.file import mapped_path


def test_a_missing_file_a_folder_and_a_pipe_are_refused(cli, tmp_path):
    assert "cannot read" in cli("inspect", tmp_path / "absent").err
    assert "a folder" in cli("inspect", tmp_path).err
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        assert "a pipe" in cli("inspect", tmp_path / "pipe").err


def test_a_model_with_a_zip_appended_is_valid(saved):
    path = saved(models.conv_int8(), "model.anything")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
    assert path.read_bytes().startswith(bytes(models.conv_int8()) + b"PK")
    assert Model(path).sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_copy_shares_the_graph_and_the_hash_under_its_own_name(saved):
    path = saved(models.dense())
    original = Model(path)
    digest = original.sha256
    path.rename(path.with_name("moved"))  # To hash the file again would now fail.
    copy = Model(original, name="copy")
    assert (copy.name, copy.sha256, copy.path) == ("copy", digest, original.path)
    assert copy.graph is original.graph
    assert Model(original).name == original.name == str(path)


def test_other_objects_are_refused():
    with pytest.raises(UsageError, match="cannot be made from int"):
        Model(3)


def test_a_model_outlives_its_file_unless_it_is_too_large_to_copy(saved, monkeypatch):
    original = models.dense(64)
    path = saved(original)
    copied = Model(path)
    monkeypatch.setattr("litegauge.model.file.MAX_COPIED_BYTES", 1000)
    mapped = Model(path)
    assert (mapped_path(copied), mapped_path(mapped)) == (None, path.resolve())
    assert mapped.sha256 == original.sha256
    del mapped  # Windows lets nobody cut a mapped file short.
    path.write_bytes(b"")
    assert (bytes(copied), copied.sha256) == (bytes(original), original.sha256)
