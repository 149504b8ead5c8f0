"""Give test models TFLite metadata and appended files, and pack them into bundles."""

import io
import zipfile
from dataclasses import replace

import flatbuffers
import numpy as np

from litegauge import Model


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A zip archive of files, each given by its name as text, bytes or a Model."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as writer:
        for name, content in files.items():
            writer.writestr(name, content if isinstance(content, str) else bytes(content))
    return archive.getvalue()


def described(model, *, name="", description="", inputs=(), outputs=(), files=None):
    """`model` with metadata. Each port is a dict of the keywords of `_port`.

    described(model, inputs=[{"mean": [127.5], "std": [127.5]}],
              outputs=[{"labels": "labels.txt"}], files={"labels.txt": "cat\\ndog\\n"})
    """
    subgraph = {2: [_port(**port) for port in inputs], 3: [_port(**port) for port in outputs]}
    builder = flatbuffers.Builder()
    root = _write(builder, {0: name, 1: description, 3: [subgraph]})
    builder.Finish(root, file_identifier=b"M001")
    return with_raw_metadata(model, bytes(builder.Output()), zipped(files) if files else b"")


def with_raw_metadata(model, metadata, appended=b""):
    """`model` with these bytes as its metadata, and these after its end."""
    graph = replace(model.graph, metadata=(("TFLITE_METADATA", memoryview(metadata)),))
    return Model(bytes(Model.from_graph(graph)) + appended)


def _port(name="", description="", mean=(), std=(), sample_rate=0, labels="", value_labels=""):
    fields = {0: name, 1: description}
    if sample_rate:
        fields[3] = {0: 4, 1: {0: sample_rate, 1: 1}}
    if mean:
        fields[3] = {0: 2, 1: {0: 1}}
        fields[4] = [{0: 1, 1: {0: np.float32(mean), 1: np.float32(std)}}]
    if labels or value_labels:
        fields[6] = [{0: labels or value_labels, 2: 2 if labels else 3}]
    return fields


def _write(builder, value):
    """Write text, an array, a list of tables, or a table as a dict by the fields' numbers."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        tables = [_write(builder, table) for table in value]
        builder.StartVector(4, len(tables), 4)
        for table in reversed(tables):
            builder.PrependUOffsetTRelative(table)
        return builder.EndVector()
    offsets = {
        field: _write(builder, each) for field, each in value.items() if not isinstance(each, int)
    }
    builder.StartObject(max(value) + 1)
    for field, each in value.items():
        if field in offsets:
            builder.PrependUOffsetTRelativeSlot(field, offsets[field], 0)
        else:
            # Little-endian, so this also serves for a field of one byte.
            builder.PrependUint32Slot(field, each, 0)
    return builder.EndObject()
