"""Large files as memory maps, so that a case is in memory only while it is in use."""

import mmap
import shutil
import tempfile
from typing import IO

_SMALL_BYTES = 4 * 2**20


def contents(file: IO[bytes], length: int) -> bytes | memoryview:
    """All `length` bytes of a file on disk."""
    if length <= _SMALL_BYTES:
        return file.read()
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def unpacked(member: IO[bytes], length: int) -> bytes | memoryview:
    """All `length` bytes of an archive's member, which can be mapped only as a copy."""
    if length <= _SMALL_BYTES:
        return member.read()
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(member, copy)
        copy.flush()
        length = copy.tell()
        copy.seek(0)
        return contents(copy, length)


def release(view: object) -> None:
    """Give back the pages read so far through an array or a memoryview, if it views a map."""
    while view is not None and not isinstance(view, mmap.mmap):
        view = view.obj if isinstance(view, memoryview) else getattr(view, "base", None)
    if view is not None and hasattr(mmap, "MADV_DONTNEED"):
        view.madvise(mmap.MADV_DONTNEED)
