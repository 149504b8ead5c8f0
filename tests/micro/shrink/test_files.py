import io
import os
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from micro.networks import single, wasteful

import litegauge
from litegauge import Model, UsageError
from litegauge.model.formats.patch import with_metadata

NEEDS_SYMLINKS = pytest.mark.skipif(os.name == "nt", reason="there a symlink takes a privilege")


@pytest.mark.parametrize("link", [None, pytest.param(os.symlink, marks=NEEDS_SYMLINKS), os.link])
def test_an_unchanged_copy_replaces_no_input(tmp_path, link):
    given = output = tmp_path / "in.bin"
    given.write_bytes(content := np.ones(4, np.float32).tobytes())
    if link:
        link(given, output := tmp_path / "link.tflite")
    for options in ({"inputs": given}, {"inputs": [given]}, {"input": {0: given}}):
        with pytest.raises(UsageError, match="destroy an input"):
            litegauge.shrink(single("ABS", (4,)), output, **options)
    assert given.read_bytes() == content


def with_archive(data, *, is_absolute):
    file = io.BytesIO(data if is_absolute else b"")
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("labels.txt", "cat\n" * 9)
        archive.writestr("étiquettes.txt", "chat")
        archive.comment = b"labels"
    return file.getvalue() if is_absolute else data + file.getvalue()


@pytest.mark.parametrize("is_absolute", [True, False])
def test_an_appended_archive_stays_valid(tmp_path, is_absolute):
    original = with_archive(bytes(wasteful()), is_absolute=is_absolute)
    output = tmp_path / "small.tflite"
    assert litegauge.shrink(original, output).changed
    patched_again = tmp_path / "again.tflite"
    patched_again.write_bytes(with_metadata(Model(output).data, "a", b"b"))
    for path in (output, patched_again):
        data = path.read_bytes()
        assert original in data
        # The end record says where the directory is, counted from the start of the file.
        directory_at = int.from_bytes(data[-12:-8], "little")
        assert data[directory_at:].startswith(b"PK\x01\x02")
        with zipfile.ZipFile(path) as archive:
            assert archive.testzip() is None
            assert (archive.read("étiquettes.txt"), archive.comment) == (b"chat", b"labels")
        if shutil.which("unzip"):
            subprocess.run(["unzip", "-tq", path], check=True)


def test_what_only_looks_like_an_archive_is_left_alone():
    for tail in (b"PK\x05\x06" + bytes(18), b"PK\x05\x06" + b"\x01" * 16 + bytes(2)):
        original = bytes(wasteful()) + tail
        assert with_metadata(memoryview(original), "a", b"b").endswith(original)
