"""Requests that get through a line which loses, damages and adds bytes."""

import contextlib
import math
import random
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from zlib import crc32

import serial

from litegauge.errors import UsageError
from litegauge.session.board import frames
from litegauge.session.board.frames import Frame, Kind
from litegauge.session.board.port import close_port, open_port
from litegauge.session.config import BITS_PER_BYTE
from litegauge.session.parallel import abandoned

SILENCE_SECONDS = 10.0  # The limit for all but the model's own work, and for a board to boot.

# Just after a silence a port gets only a brief try, so that a command of many rows ends soon.
_AFTER_SILENCE_SECONDS = 4.0
_BRIEF_SECONDS = 0.25
# How long a reply may be overdue before the request is sent again. It doubles with each try.
_FIRST_PATIENCE = 0.1
_MAX_PATIENCE = 2.0
_MAX_BACKLOG_LIMITS = 6  # How many times the limit a board gets that still sends late replies.
# Payloads grow while they get through, and shrink when they do not. The smallest makes a frame
# that fits a receive buffer of 64 bytes, for a board that cannot keep up with the line.
_MIN_CHUNK = 24
_FIRST_CHUNK = 1024
_MAX_CHUNK = 4096


class Restarted(Exception):
    """The board has started afresh, or its port has vanished."""


class Silent(Exception):
    """No reply came in time."""


class Refused(Exception):
    """The runner turned a request down. The argument is its version of the protocol."""


class Link:
    """The line to one board. `greet` opens it."""

    def __init__(self, name: str, baud: int) -> None:
        self._name = name
        self._baud = baud
        self._port: serial.Serial | None = None
        self._may_be_away = False  # The port vanished, as a USB port does while its board resets.
        self._silent_at = -math.inf
        self._receiver = frames.Receiver()
        # So that a late reply to an earlier program is not taken for one to this program.
        self._sequence = random.SystemRandom().randrange(2**16)
        self._chunk = _FIRST_CHUNK
        self._lateness = 0.0  # Of recent transfers, as over a network or to an emulator.
        self._late_reply_at = -math.inf  # When the last reply to an earlier request came.

    def greet(self) -> tuple[int, ...]:
        """Wait for the board to boot and to answer HELLO, and return the words of its reply."""
        is_brief = time.monotonic() - self._silent_at < _AFTER_SILENCE_SECONDS
        try:
            return self._greet_within(_BRIEF_SECONDS if is_brief else SILENCE_SECONDS)
        except Silent:
            if not is_brief:
                self._silent_at = time.monotonic()
            raise
        finally:
            self._may_be_away = False

    def _greet_within(self, seconds: float) -> tuple[int, ...]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                self._port = self._port or open_port(self._name, self._baud)
                return self.request(Kind.HELLO, limit=deadline - time.monotonic()).words
            except (UsageError, Restarted):
                if not self._may_be_away:
                    raise
                time.sleep(_FIRST_PATIENCE)
        raise Silent

    def close(self) -> None:
        """Give up the port."""
        if self._port:
            close_port(self._port)
        self._port = None
        self._receiver.flush()
        self._receiver.frames.clear()

    def log(self) -> list[str]:
        """The lines that the board has printed since the last request began."""
        return list(self._receiver.lines)

    def request(
        self, kind: Kind, *words: int, limit: float | None = None, expected: float = 0.0
    ) -> Frame:
        """Have a request carried out once, within `limit` seconds. It may well take `expected`."""
        self._receiver.lines.clear()
        frame = self._numbered(kind, words)
        return self._until_answered(lambda _: frame, limit or SILENCE_SECONDS, expected)

    def region_size(self, region: int) -> int:
        """The number of bytes in a region."""
        return self.request(Kind.CHECKSUM, region).words[0]

    def read(self, region: int, offset: int, count: int) -> bytes:
        """Fetch bytes from the board."""
        data = bytearray()

        def next_request(has_failed: bool) -> Frame:
            wanted = min(self._next_chunk(has_failed), count - len(data))
            return self._numbered(Kind.READ, (region, offset + len(data), wanted))

        while len(data) < count:
            reply = self._until_answered(next_request, SILENCE_SECONDS)
            if not reply.payload:
                raise Refused(reply.version)
            data += reply.payload
        return bytes(data)

    def put(
        self, region: int, offset: int, data: bytes | memoryview, report: Callable[[int], None]
    ) -> None:
        """Send bytes to the board, unless they are there. `report` takes how many were sent."""
        if self.request(Kind.CHECKSUM, region, offset, len(data)).words[1] == crc32(data):
            return
        start = end = 0

        def next_request(has_failed: bool) -> Frame:
            nonlocal end
            end = min(start + self._next_chunk(has_failed), len(data))
            return self._numbered(Kind.WRITE, (region, offset + start), bytes(data[start:end]))

        while start < len(data):
            if start:
                report(start)
            self._until_answered(next_request, SILENCE_SECONDS)
            start = end

    def _next_chunk(self, has_failed: bool) -> int:
        is_too_large = has_failed or self._lateness > _MAX_PATIENCE / 2
        chunk = self._chunk // 2 if is_too_large else self._chunk * 9 // 8
        self._chunk = max(_MIN_CHUNK, min(chunk, _MAX_CHUNK))
        return self._chunk

    def _numbered(self, kind: Kind, words: tuple[int, ...], payload: bytes = b"") -> Frame:
        self._sequence = (self._sequence + 1) % 2**16
        return Frame(kind, self._sequence, words, payload)

    def _until_answered(
        self, next_request: Callable[[bool], Frame], limit: float, expected: float = 0.0
    ) -> Frame:
        """Send requests until one gets a sound reply. `next_request` is told if the last failed."""
        deadline = time.monotonic() + limit
        last_deadline = time.monotonic() + _MAX_BACKLOG_LIMITS * limit
        patience = min(_FIRST_PATIENCE + 2 * self._lateness, _MAX_PATIENCE)
        request = next_request(False)
        while True:
            seconds = min(expected + patience, deadline - time.monotonic())
            try:
                reply = self._exchange(request, seconds)
            except OSError:
                self.close()
                self._may_be_away = True
                raise Restarted from None
            if reply and reply.kind != Kind.DAMAGED:
                return reply
            deadline = min(max(deadline, self._late_reply_at + limit), last_deadline)
            if time.monotonic() >= deadline:
                self._receiver.flush()
                raise Silent
            if not reply:
                patience = min(2 * patience, _MAX_PATIENCE)
            request = next_request(True)

    def _exchange(self, request: Frame, seconds: float) -> Frame | None:
        """Send a request, and wait for its reply for `seconds` beyond their time on the line."""
        port = self._port
        assert port is not None
        encoded = frames.encode(request)
        due_bytes = frames.OVERHEAD_BYTES + (request.words[2] if request.kind == Kind.READ else 0)
        line_seconds = (len(encoded) + due_bytes) * BITS_PER_BYTE / self._baud
        due = time.monotonic() + line_seconds
        with contextlib.suppress(serial.SerialTimeoutException):
            port.write(encoded)

        stop = abandoned.get()
        while not (stop and stop.is_set()):
            data = port.read(max(due_bytes, port.in_waiting, 1))
            due_bytes -= len(data)
            self._receiver.feed(data)
            reply = self._reply_to(request)
            lateness = time.monotonic() - due
            if reply and request.kind in (Kind.READ, Kind.WRITE):
                self._lateness = max(lateness, 0.8 * self._lateness)
            # A board that works through earlier tries is only slow, and must not get more.
            if reply or time.monotonic() >= max(due, self._late_reply_at) + seconds:
                return reply
        raise CancelledError

    def _reply_to(self, request: Frame) -> Frame | None:
        while self._receiver.frames:
            frame = self._receiver.frames.popleft()
            if frame.kind == Kind.STARTED:
                if request.kind != Kind.HELLO:
                    raise Restarted
            elif frame.kind >= Kind.DONE and frame.sequence == request.sequence:
                if frame.kind == Kind.REFUSED or frame.version != frames.VERSION:
                    raise Refused(frame.version)
                return frame
            elif frame.kind >= Kind.DONE:
                self._late_reply_at = time.monotonic()
        return None
