import zipfile

import pytest
from described import described, with_raw_metadata, zipped
from hypothesis import given
from hypothesis import strategies as st
from models import dense

from litegauge import Model, UsageError
from litegauge.model.entry import select
from litegauge.model.formats import archive
from litegauge.model.metadata import reader
from litegauge.model.metadata.reader import (
    Metadata,
    PortMetadata,
    appended_files,
    port_metadata,
    read_labels,
    read_metadata,
)

PETS = described(
    dense(2),
    name="Pets",
    description="Tells cats from dogs.",
    inputs=[{"name": "image", "mean": [127.5], "std": [64.0]}],
    outputs=[{"labels": "labels.txt"}],
    files={"labels.txt": "cat\r\ndog\r\n"},
)


def test_it_reads_the_description_the_normalization_and_the_labels():
    assert read_metadata(PETS) == Metadata(
        name="Pets",
        description="Tells cats from dogs.",
        inputs=(PortMetadata(name="image", mean=(127.5,), std=(64.0,), color_space="rgb"),),
        outputs=(PortMetadata(axis_label_file="labels.txt"),),
    )
    assert appended_files(PETS) == {"labels.txt": 10}
    assert read_labels(PETS, "labels.txt") == ["cat", "dog"]


def test_it_reads_what_upstream_wrote(shared):
    entry = select(Model(shared / "models" / "face_detection_short_range.tflite"))
    image = port_metadata(entry, entry.inputs[0])
    assert (image.mean, image.std, image.color_space) == ((127.5,), (127.5,), "rgb")


def test_a_model_without_metadata_has_empty_fields():
    entry = select(dense())
    assert port_metadata(entry, entry.inputs[0]) == PortMetadata()
    assert appended_files(entry.model) == {}


def test_metadata_for_another_number_of_inputs_is_not_used():
    entry = select(described(dense(), inputs=[{}, {}]))
    with pytest.raises(UsageError, match="describes 2 inputs, but the model has 1"):
        port_metadata(entry, entry.inputs[0])


@given(st.data())
def test_damage_gives_an_answer_or_a_usage_error(data):
    parts = [bytearray(PETS.graph.metadata[0][1]), bytearray(zipped({"labels.txt": "cat\ndog"}))]
    for part in parts:
        for _ in range(data.draw(st.integers(0, 4))):
            part[data.draw(st.integers(0, len(part) - 1))] = data.draw(st.integers(0, 255))
    model = with_raw_metadata(PETS, *map(bytes, parts))
    try:
        assert read_labels(model, "labels.txt") == ["cat", "dog"]
        assert isinstance(read_metadata(model), Metadata)
    except UsageError as error:
        assert "model" in error.message


def test_limits_stop_what_would_fill_memory(monkeypatch):
    with pytest.raises(UsageError, match=r"unpacks to more than 1\.00 MiB"):
        read_metadata(described(dense(), description="x" * 2**20))
    monkeypatch.setattr(reader, "MAX_LABEL_FILE_BYTES", 9)
    with pytest.raises(UsageError, match="is 10 B; the limit is 9 B"):
        read_labels(PETS, "labels.txt")
    monkeypatch.setattr(archive, "MAX_DIRECTORY_BYTES", 50)
    assert appended_files(PETS) == {}


def test_a_method_that_unpacks_without_a_bound_is_refused():
    model = Model(bytes(dense()) + zipped({"labels.txt": "cat"}, zipfile.ZIP_BZIP2))
    with pytest.raises(UsageError, match="is not packed with Deflate"):
        read_labels(model, "labels.txt")
