"""Set one metadata entry of a model, and leave every other byte as it is.

Writing the graph afresh would renumber its buffers, to which other metadata may refer, and would
drop an appended archive and the fields of a newer schema. So a new root table goes in front of
the old file, and points into it.

A flatbuffer is built back to front, and an "offset" below counts back from its end.
"""

import struct
from typing import Any

import flatbuffers
import numpy as np

from litegauge.model.formats.appended_zip import with_new_directory
from litegauge.model.schema import IDENTIFIER, fb

_FILE_ALIGNMENT = 64  # Of the old file within the new one, so that its weights stay aligned.
_BUFFER_ALIGNMENT = 16
_SPARE_BYTES = 4096  # Room for the new tables, so that the builder need not grow.
_OFFSET_BYTES = 4  # The length at the start of a vector has this size too.
# A vtable holds its own size, its table's size, and then an entry for each slot.
_VTABLE_HEADER_BYTES = 4
_VTABLE_ENTRY_BYTES = 2
# Slots of the root table. All but the version hold offsets.
_VERSION_SLOT = 0
_BUFFERS_SLOT = 4
_METADATA_SLOT = 6


def with_metadata(data: memoryview, name: str, value: bytes) -> bytes:
    """The model in `data`, with `value` as its only metadata entry of that name."""
    root = fb.Model.GetRootAs(data, 0)
    builder = flatbuffers.Builder(len(data) + len(value) + _SPARE_BYTES)
    builder.Prep(_FILE_ALIGNMENT, len(data))
    trailing_padding = builder.Offset()
    # The old file goes in as a vector. What was at position p in it is at offset old_start - p.
    old_start = builder.CreateNumpyVector(np.frombuffer(data, np.uint8)) - _OFFSET_BYTES

    slot_count = max(_slot_count(root, data), _METADATA_SLOT + 1)
    fields = _field_offsets(root, slot_count, old_start)
    buffers = [old_start - root.Buffers(index)._tab.Pos for index in range(root.BuffersLength())]
    entries = [root.Metadata(index) for index in range(root.MetadataLength())]
    metadata = [old_start - entry._tab.Pos for entry in entries if entry.Name() != name.encode()]

    if not buffers:
        buffers.append(fb.BufferT().Pack(builder))  # Buffer 0 stands for "no data".
    metadata.append(fb.MetadataT(name, len(buffers)).Pack(builder))
    buffers.append(_write_buffer(builder, value))
    fields[_BUFFERS_SLOT] = _write_vector(builder, buffers)
    fields[_METADATA_SLOT] = _write_vector(builder, metadata)

    builder.StartObject(slot_count)
    builder.PrependUint32Slot(_VERSION_SLOT, root.Version(), 0)
    for slot, offset in fields.items():
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
    builder.Finish(builder.EndObject(), file_identifier=IDENTIFIER)
    output = builder.Output()
    return with_new_directory(bytes(output[: len(output) - trailing_padding]))


def _slot_count(root: Any, data: memoryview) -> int:
    """The number of slots in the root table, which a newer schema may have added to."""
    (distance_to_vtable,) = struct.unpack_from("<i", data, root._tab.Pos)
    (vtable_bytes,) = struct.unpack_from("<H", data, root._tab.Pos - distance_to_vtable)
    return int(vtable_bytes - _VTABLE_HEADER_BYTES) // _VTABLE_ENTRY_BYTES


def _field_offsets(root: Any, slot_count: int, old_start: int) -> dict[int, int]:
    """For each filled slot of the old root table, the offset of what it points to."""
    table = root._tab
    offsets = {}
    for slot in range(_VERSION_SLOT + 1, slot_count):
        place_in_table = table.Offset(_VTABLE_HEADER_BYTES + _VTABLE_ENTRY_BYTES * slot)
        if place_in_table:
            offsets[slot] = old_start - table.Indirect(table.Pos + place_in_table)
    return offsets


def _write_buffer(builder: Any, value: bytes) -> int:
    builder.Prep(_BUFFER_ALIGNMENT, len(value))
    vector = builder.CreateByteVector(value)
    fb.BufferStart(builder)
    fb.BufferAddData(builder, vector)
    return int(fb.BufferEnd(builder))


def _write_vector(builder: Any, offsets: list[int]) -> int:
    builder.StartVector(_OFFSET_BYTES, len(offsets), _OFFSET_BYTES)
    for offset in reversed(offsets):
        builder.PrependUOffsetTRelative(offset)
    return int(builder.EndVector())
