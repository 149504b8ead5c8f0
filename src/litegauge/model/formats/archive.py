"""Read a zip archive that is in memory: a bundle of models, or the files appended to a model."""

import io
import struct
import zipfile
import zlib

from litegauge.errors import UsageError
from litegauge.units import size

# The ways in which zipfile meets damage. RuntimeError is for a password or an unknown method.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
# zipfile unpacks the other methods without a bound, whatever size the directory states.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# zipfile reads the whole directory at once, and makes an object of each of its entries.
MAX_DIRECTORY_BYTES = 2**20
_UNPACK = "Unpack it with a zip tool."


class Archive:
    """The zip archive that ends some bytes. If there is none, or it is damaged, it has no files.

    Nor has it any if its directory is above `MAX_DIRECTORY_BYTES`.

    Attributes:
        sizes: The unpacked size of each file, by its name. Folders are left out.
    """

    def __init__(self, data: memoryview) -> None:
        self.sizes: dict[str, int] = {}
        file = _ViewFile(data, max_read=MAX_DIRECTORY_BYTES)
        try:
            self._zip = zipfile.ZipFile(file)
        except _DAMAGE:
            return
        file.max_read = len(data)
        for member in self._zip.infolist():
            if not member.filename.endswith("/"):
                self.sizes[member.filename] = member.file_size

    def read(self, name: str, limit: int, subject: str) -> bytes:
        """Unpack a file of at most `limit` bytes. An error calls it `subject`."""
        if self.sizes[name] > limit:
            message = f"{subject} is {size(self.sizes[name])}; the limit is {size(limit)}"
            raise UsageError(message, _UNPACK)
        return self.head(name, self.sizes[name] + 1, subject)

    def head(self, name: str, count: int, subject: str) -> bytes:
        """Unpack at most `count` bytes from the start of a file. An error calls it `subject`."""
        member = self._zip.getinfo(name)
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in _METHODS:
            problem = "has a password" if is_encrypted else "is not packed with Deflate"
            raise UsageError(f"{subject} {problem}", _UNPACK)
        try:
            with self._zip.open(member) as file:
                return file.read(count)
        except _DAMAGE:
            raise UsageError(f"{subject} is damaged", "Download or copy it again.") from None


class _ViewFile(io.RawIOBase):
    """Bytes as a file. BytesIO would copy them all, even those of a mapped model."""

    def __init__(self, data: memoryview, max_read: int) -> None:
        self.max_read = max_read
        self._data = data
        self._position = 0

    def seekable(self) -> bool:
        """It always is."""
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Move to an offset, and return the new position."""
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: len(self._data)}
        if origins[whence] + offset < 0:
            raise OSError("cannot seek before the start")
        self._position = origins[whence] + offset
        return self._position

    def read(self, count: int | None = -1) -> bytes:
        """Read `count` bytes, or all the rest."""
        end = None if count is None or count < 0 else self._position + count
        block = self._data[self._position : end]
        if len(block) > self.max_read:
            raise OSError("too much to read at once")
        self._position += len(block)
        return bytes(block)
