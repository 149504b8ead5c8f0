"""Set one metadata entry of a model, and leave every other byte as it is.

Writing the graph afresh would renumber its buffers, to which other metadata may refer, and would
drop an appended archive and the fields of a newer schema. So a new root table goes in front of
the old file, and points into it.
"""

import struct

import flatbuffers
import numpy as np

from litegauge.model.schema import IDENTIFIER, fb

_ALIGNMENT = 64  # Of the old file within the new one, so that its weights stay aligned.
_BUFFERS, _METADATA = 4, 6  # Slots of the root table. All but slot 0, the version, are offsets.


def with_metadata(data: memoryview, name: str, value: bytes) -> bytes:
    root, builder = fb.Model.GetRootAs(data, 0), flatbuffers.Builder(len(data) + len(value) + 4096)
    builder.Prep(_ALIGNMENT, len(data))
    padding = builder.Offset()
    # A builder counts offsets back from the end. A vector starts with its length.
    start = builder.CreateNumpyVector(np.frombuffer(data, np.uint8)) - 4

    table = root._tab
    vtable = table.Pos - struct.unpack_from("<i", data, table.Pos)[0]
    slots = max(struct.unpack_from("<H", data, vtable)[0] // 2 - 2, _METADATA + 1)
    fields = {
        slot: start - table.Indirect(table.Pos + at)
        for slot in range(1, slots)
        if (at := table.Offset(4 + 2 * slot))
    }
    buffers = [start - root.Buffers(i)._tab.Pos for i in range(root.BuffersLength())]
    entries = (root.Metadata(i) for i in range(root.MetadataLength()))
    metadata = [start - entry._tab.Pos for entry in entries if entry.Name() != name.encode()]

    buffers = buffers or [fb.BufferT().Pack(builder)]  # Buffer 0 stands for "no data".
    metadata.append(fb.MetadataT(name, len(buffers)).Pack(builder))
    builder.Prep(16, len(value))
    vector = builder.CreateByteVector(value)
    fb.BufferStart(builder)
    fb.BufferAddData(builder, vector)
    buffers.append(fb.BufferEnd(builder))
    for slot, items in ((_BUFFERS, buffers), (_METADATA, metadata)):
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        fields[slot] = builder.EndVector()

    builder.StartObject(slots)
    builder.PrependUint32Slot(0, root.Version(), 0)
    for slot, offset in fields.items():
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
    builder.Finish(builder.EndObject(), file_identifier=IDENTIFIER)
    return bytes(builder.Output()[: -padding or None])
