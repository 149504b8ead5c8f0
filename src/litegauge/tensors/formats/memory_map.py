"""Large files as memory maps, so that a case is in memory only while it is in use."""

import mmap
import shutil
import tempfile
from typing import IO

_MAX_UNMAPPED_BYTES = 4 * 2**20


def file_contents(file: IO[bytes], length: int) -> bytes | memoryview:
    """All `length` bytes of a file on disk."""
    if length <= _MAX_UNMAPPED_BYTES:
        return file.read()
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def member_contents(member: IO[bytes], length: int) -> bytes | memoryview:
    """All `length` bytes of an archive's member, which can be mapped only as a copy."""
    if length <= _MAX_UNMAPPED_BYTES:
        return member.read()
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(member, copy)
        copy.flush()
        copied_bytes = copy.tell()
        copy.seek(0)
        return file_contents(copy, copied_bytes)


def release(view: object) -> None:
    """Give back the pages read so far through an array or a memoryview, if it views a map."""
    owner = view
    while owner is not None and not isinstance(owner, mmap.mmap):
        owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
    if owner is not None and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)
