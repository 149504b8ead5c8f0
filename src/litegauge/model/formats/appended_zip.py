"""Keep the zip archive at the end of a model valid when bytes are put in front of it.

Tools that add labels to a model append them as an archive, whose directory gives each member's
offset. Strict readers count those offsets from the start of the file.
"""

import io
import struct
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import zipfile

# A directory entry's fixed part, of which only the lengths of the three texts after it are read.
_ENTRY = struct.Struct("<28x3H12x")
_MEMBER_OFFSET_AT = 42  # Within an entry.
# The signature, two disk numbers, the entries on this disk and in all, the directory's size and
# offset, and the length of the comment.
_END_RECORD = struct.Struct("<4s4H2IH")
_END_SIGNATURE = b"PK\x05\x06"
_MAX_ENTRIES = 0xFFFF


def with_archive_of(source: memoryview, data: bytes) -> bytes:
    """Append to `data` the archive that ends `source`, if there is one."""
    archive = _archive(bytes(source))
    if archive is None:
        return data
    start = min(member.header_offset for member in archive.infolist())
    return with_new_directory(data + source[start:])


def with_new_directory(data: bytes) -> bytes:
    """Append a directory with true offsets to the archive that ends `data`, if there is one.

    Readers take the last directory. The old one stays, as what looks like an archive may be a part
    of the flatbuffer. zipfile would write over it, and would re-encode the members' names.
    """
    archive = _archive(data)
    if archive is None:
        return data
    members = archive.infolist()
    directory = bytearray()
    for member in members:
        entry_at = len(directory)
        start = archive.start_dir + entry_at
        text_bytes = sum(_ENTRY.unpack_from(data, start))
        directory += data[start : start + _ENTRY.size + text_bytes]
        struct.pack_into("<I", directory, entry_at + _MEMBER_OFFSET_AT, member.header_offset)
    count = len(members)
    end_record = _END_RECORD.pack(
        _END_SIGNATURE, 0, 0, count, count, len(directory), len(data), len(archive.comment)
    )
    return b"".join([data, directory, end_record, archive.comment])


def _archive(data: bytes) -> "zipfile.ZipFile | None":
    import zipfile

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None
    members = archive.infolist()
    are_inside = all(0 <= member.header_offset < len(data) for member in members)
    return archive if 0 < len(members) <= _MAX_ENTRIES and are_inside else None
