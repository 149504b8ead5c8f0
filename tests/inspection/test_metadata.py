import math

import numpy as np
from described import described, with_raw_metadata
from models import conv_int8, dense, edited
from support import codes

import litegauge
from litegauge.model.graph import Quantization


def test_the_metadata_is_shown_and_stays_text(cli, saved, tmp_path):
    model = described(
        dense(2),
        name="[bold]Pets\x1b[2J",
        inputs=[{"name": "image", "mean": [127.5], "std": [math.nan]}],
        outputs=[{"labels": "labels.txt"}],
        files={"labels.txt": "cat\ndog\n", "notes.md": "hello"},
    )
    words = cli("inspect", saved(model), "--save", tmp_path / "saved.json").words
    assert r"name [bold]Pets\x1b[2J" in words
    assert "input 0 image content RGB image normalize mean 127.5; std NaN" in words
    assert "output 0 unnamed labels cat, dog (labels.txt)" in words
    assert "files labels.txt (8 B), notes.md (5 B)" in words
    metadata = litegauge.load(tmp_path / "saved.json").tflite_metadata
    assert (metadata.inputs[0].mean, metadata.inputs[0].std) == ([127.5], [None])
    assert [file.labels for file in metadata.files] == [["cat", "dog"], None]


def test_damaged_metadata_stops_nothing():
    missing_labels = described(dense(2), outputs=[{"labels": "labels.txt"}])
    for model in (with_raw_metadata(dense(2), b"\xff\xff\0\0M001"), missing_labels):
        assert codes(litegauge.inspect(model)) == ["unreadable-metadata"]
        assert litegauge.run(model).outputs == litegauge.run(dense(2)).outputs


def test_a_hybrid_op_is_visible(cli, saved):
    model = dense(2)
    weights = model.graph.subgraphs[0].operators[0].inputs[1]
    data = memoryview(np.ones(4, np.int8).tobytes())
    hybrid = edited(model, weights, type="int8", data=data, quantization=Quantization((0.5,), (0,)))
    (op,) = litegauge.inspect(hybrid).operators
    assert (op.input_types[:2], op.output_types) == (["float32", "int8"], ["float32"])
    assert op.hybrid
    words = cli("inspect", saved(hybrid)).words
    assert "hybrid 1 op with float activations and int8 weights" in words
    assert "FULLY_CONNECTED f32*i8" in words
    for plain in (model, conv_int8()):
        result = litegauge.inspect(plain)
        assert not any(op.hybrid for op in result.operators)
        assert result.tflite_metadata is None
