"""A file that is not a model is named for what it is."""

import gzip
import io
import zipfile

import models
import pytest

DATA = bytes(models.conv_int8())


def zipped():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("labels.txt", "cat\ndog\n")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (DATA[:5], "cut off"),
        (DATA[: len(DATA) // 2], "cut off"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (b"\n\n<!DOCTYPE html><html></html>", "a web page"),
        (b"\x08\x07\x12\x07pytorch\x1a\x031.9", "an ONNX model"),
        (zipped(), "a zip archive"),
        (gzip.compress(DATA), "a gzip archive"),
        (b"\x89HDF\r\n\x1a\n" + bytes(20), "Keras"),
        (b"unsigned char model[] = {1, 2};", "C source"),
        (bytes(64), "not 'TFL3'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_named_for_what_it_is(cli, saved, content, words):
    outcome = cli("inspect", saved(content))
    assert (outcome.code, outcome.out) == (2, "")
    assert words in outcome.err
