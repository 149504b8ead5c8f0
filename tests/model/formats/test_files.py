import contextlib
import gzip
import hashlib
import io
import os
import zipfile

import models
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import litegauge
from litegauge import Model, UsageError
from litegauge.model.formats import reader, writer

DATA = bytes(models.conv_int8())


def zipped():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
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


def test_a_missing_file_a_folder_and_a_pipe_are_refused(cli, tmp_path):
    assert "No such file" in cli("inspect", tmp_path / "absent").err
    assert "a folder" in cli("inspect", tmp_path).err
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
        assert "a pipe" in cli("inspect", tmp_path / "pipe").err


def test_a_model_with_a_zip_appended_is_valid(saved):
    model = Model(saved(DATA + zipped(), "model.anything"))
    assert model.sha256 == hashlib.sha256(DATA + zipped()).hexdigest()


def hexes(data=DATA):
    rows = (data[i : i + 12] for i in range(0, len(data), 12))
    return ",\n".join("  " + ", ".join(f"0x{byte:02x}" for byte in row) for row in rows)


XXD = f"unsigned char m_tflite[] = {{\n{hexes()}\n}};\nunsigned int m_tflite_len = {len(DATA)};\n"
SOURCES = {
    "xxd": XXD.encode(),
    "crlf and a byte-order mark": XXD.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": XXD.encode("utf-16"),
    "upper case": XXD.upper().encode(),
    "values alone": hexes().encode(),
    "firmware": (
        '#include "model.h"\n/* {0x01, 0x02} */\nconst int labels[] = {1, 2, 3};\n'
        'const char* url = "a://b";\n'
        f"alignas(16) const uint8_t g_model[{len(DATA)}] DATA_ALIGN = {{ // {{ weights\n"
        f"{', '.join(map(str, DATA))},\n}};\n"
    ).encode(),
    "signed": f"const int8_t m[] = {{{','.join(map(str, np.frombuffer(DATA, 'i1')))}}};".encode(),
    "a string": ('const char m[] = "' + "".join(f"\\x{b:02x}" for b in DATA) + '";').encode(),
}


@pytest.mark.parametrize("style", SOURCES)
def test_a_c_array_gives_the_same_bytes(saved, style):
    assert bytes(Model(saved(SOURCES[style], "model.CC"))) == DATA


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("extern const unsigned char m[];", "only declares"),
        (XXD[: len(XXD) // 2], "no closing brace"),
        (XXD.replace(f"= {len(DATA)};", f"= {len(DATA) + 1};"), "cut off"),
        (XXD.replace("\n}", ", 0x100}"), "is not a byte: '0x100'"),
        (XXD + f"char other[] = {{{hexes(bytes(models.dense()))}}};", "2 models: m_tflite, other"),
    ],
    ids=range(5),
)
def test_a_bad_c_array_is_explained(saved, source, words):
    with pytest.raises(UsageError, match=words):
        Model(saved(source.encode(), "model.h"))


def mutated(data, edits):
    data = bytearray(data)
    for place, byte in edits:
        data[place % len(data)] = byte
    return bytes(data)


EDITS = st.lists(st.tuples(st.integers(0, 2**16), st.integers(0, 255)), min_size=1, max_size=6)
SEEDS = (DATA, bytes(models.endless()), bytes(models.counter()))


@settings(max_examples=500)
@given(st.sampled_from(SEEDS), EDITS)
def test_a_damaged_flatbuffer_is_described_or_refused(data, edits):
    from litegauge.render import terminal
    from litegauge.render.views import view

    data = mutated(data, edits)
    with contextlib.suppress(UsageError):
        result = litegauge.inspect(data)
        terminal.show(view(result), text := io.StringIO())
        assert hashlib.sha256(data).hexdigest() in text.getvalue()


@settings(max_examples=200)
@given(st.sampled_from(list(SOURCES.values())), EDITS)
def test_damaged_c_source_is_read_or_refused(source, edits):
    from litegauge.model.formats.c_reader import read_c_array

    with contextlib.suppress(UsageError):
        assert read_c_array(mutated(source, edits), "m.c")[4:8] == b"TFL3"


def test_weights_after_the_flatbuffer_are_read(monkeypatch):
    inline = models.dense(layers=2)
    monkeypatch.setattr(writer, "MAX_INLINE_BYTES", 0)
    outside = bytes(Model.from_graph(inline.graph))
    assert outside != bytes(inline)
    for a, b in zip(*(Model(m).graph.subgraphs[0].tensors for m in (inline, outside)), strict=True):
        assert a.data == b.data
    with pytest.raises(UsageError, match="cut off"):
        Model(outside[:-1])


def test_too_many_ops_are_refused(monkeypatch):
    data = bytes(models.dense(layers=3))
    monkeypatch.setattr(reader, "MAX_OPERATORS", 2)
    with pytest.raises(UsageError, match="more than 2 ops"):
        Model(data)
