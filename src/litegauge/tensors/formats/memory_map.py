"""Large files as memory maps, so that a case is in memory only while it is in use."""

import mmap
import shutil
import tempfile
from typing import IO

_MAX_UNMAPPED_BYTES = 4 * 2**20
_MAX_COPIED_BYTES = 128 * 2**20


def file_contents(file: IO[bytes], length: int) -> bytes | memoryview:
    """All `length` bytes of a file on disk."""
    # Reading a map after its file is cut short kills the process, so a copy is safer.
    if length <= _MAX_COPIED_BYTES:
        return copied_contents(file, length)
    return _mapped(file)


def copied_contents(stream: IO[bytes], length: int) -> bytes | memoryview:
    """A private copy of all `length` bytes of a stream, such as an archive's member."""
    if length <= _MAX_UNMAPPED_BYTES:
        return stream.read()
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        return _mapped(copy) if copy.tell() else b""


def _mapped(file: IO[bytes]) -> memoryview:
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def release(view: object) -> None:
    """Give back the pages read so far through an array or a memoryview, if it views a map."""
    owner = view
    while owner is not None and not isinstance(owner, mmap.mmap):
        owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
    if owner is not None and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)
