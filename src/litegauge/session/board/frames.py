"""The frames that `litegauge_protocol.h` describes, and the log text between them."""

import logging
import re
import struct
from collections import deque
from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

VERSION = 1
NOWHERE = 0xFFFFFFFF
OVERHEAD_BYTES = 29  # What a frame without a payload takes on the line.

_FIELDS = struct.Struct("<BBHH4I")
_CRC_BYTES = 4
_HEADER_BYTES = _FIELDS.size + _CRC_BYTES
_LONGEST_RUN = 254  # Of bytes that are not zero, after one code of COBS.
_MAX_PENDING_BYTES = 2**17  # More than any frame.
_LOG_LINES = 500
_COLOUR = re.compile(rb"\x1b\[[\d;]*m")
_TEXT = re.compile(rb"[ -~\t]{4,}")  # Anything else is noise, or a piece of a damaged frame.

_log = logging.getLogger("litegauge.runtime")


class Kind(IntEnum):
    """The kinds of request, and from DONE on, of reply."""

    HELLO = 1
    READ = 2
    WRITE = 3
    CHECKSUM = 4
    MOVE = 5
    LOAD = 6
    TIME = 7
    PROFILE = 8
    TRACE = 9
    STEP = 10
    DONE = 128
    PAUSED = 129
    DAMAGED = 130
    REFUSED = 131
    STARTED = 132


class Region(IntEnum):
    """What can be read on a board. The tensors follow from TENSORS on."""

    RAM = 0
    NAME = 1
    BUILD = 2
    OPS = 3
    FLASH_HASH = 4
    TENSORS = 5


def tensor_region(position: int, *, is_output: bool) -> int:
    """The region of an input or an output of the loaded model."""
    return Region.TENSORS + 2 * position + is_output


class Frame(NamedTuple):
    """A request or a reply. Words that are left out are sent as 0."""

    kind: int
    sequence: int
    words: tuple[int, ...] = ()
    payload: bytes = b""
    version: int = VERSION


def encode(frame: Frame) -> bytes:
    """The bytes of a frame on the line."""
    words = (*frame.words, 0, 0, 0, 0)[:4]
    fields = _FIELDS.pack(frame.version, frame.kind, frame.sequence, len(frame.payload), *words)
    plain = _with_crc(fields)
    if frame.payload:
        plain += _with_crc(frame.payload)

    encoded = bytearray()
    for stretch in plain.split(b"\0"):
        for start in range(0, len(stretch) + 1, _LONGEST_RUN):
            run = stretch[start : start + _LONGEST_RUN]
            encoded.append(len(run) + 1)
            encoded += run
    return b"\0" + encoded + b"\0"


def decode(encoded: bytes) -> Frame | None:
    """Read what lay between two zeros. A frame whose payload alone is bad has the kind DAMAGED."""
    plain = bytearray()
    position = 0
    while position < len(encoded):
        code = encoded[position]
        plain += encoded[position + 1 : position + code]
        position += code
        if code <= _LONGEST_RUN and position < len(encoded):
            plain.append(0)

    fields = bytes(plain[: _FIELDS.size])
    if len(plain) < _HEADER_BYTES or _with_crc(fields) != plain[:_HEADER_BYTES]:
        return None
    version, kind, sequence, payload_bytes, *words = _FIELDS.unpack(fields)
    rest = bytes(plain[_HEADER_BYTES:])
    payload = rest[:payload_bytes]
    if payload_bytes and (len(payload) < payload_bytes or _with_crc(payload) != rest):
        return Frame(Kind.DAMAGED, sequence, version=version)
    return Frame(kind, sequence, tuple(words), payload, version)


def _with_crc(data: bytes) -> bytes:
    return data + crc32(data).to_bytes(_CRC_BYTES, "little")


class Receiver:
    """Sorts the bytes that arrive into frames and lines of text."""

    def __init__(self) -> None:
        self.frames: deque[Frame] = deque()
        self.lines: deque[str] = deque(maxlen=_LOG_LINES)
        self._pending = b""

    def feed(self, data: bytes) -> None:
        """Take the next bytes from the line."""
        *pieces, self._pending = (self._pending + data).split(b"\0")
        for piece in pieces:
            frame = decode(piece)
            if frame is None:
                self._keep_text(piece)
            else:
                self.frames.append(frame)
        if len(self._pending) > _MAX_PENDING_BYTES:
            self.flush()

    def flush(self) -> None:
        """Take the bytes since the last zero for text, as no frame is expected any more."""
        self._keep_text(self._pending)
        self._pending = b""

    def _keep_text(self, data: bytes) -> None:
        for raw in _COLOUR.sub(b"", data).splitlines():
            if _TEXT.fullmatch(raw):
                self.lines.append(raw.decode().strip())
                _log.debug("%s", self.lines[-1])
