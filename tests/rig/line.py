"""The board's end of a serial line, with all that can be wrong with one."""

import multiprocessing
import os
import random
import select
import time

NOISE = (b"wifi: no beacon\r\n", b"\xff\x00\xfe", b"\0")


def reset():
    """End the board's process. The rig then starts another."""
    os._exit(0)


class Line:
    def __init__(self, descriptor, switches, counts):
        self._descriptor = descriptor
        self._switches = switches
        self._counts = counts
        self._random = random.Random(counts.boots)
        self._received = b""
        self._was_closed = False
        self._is_replying = False
        self._free_at = 0.0  # When the line will have carried all that it was given.

    def read(self, capacity):
        self._counts.polls += 1
        if not self._received:
            self._received = self._arrived(0.02)
            if self._switches.is_slow_reader:
                self.overflow()
            self._free_at = max(self._free_at, time.monotonic())
        data, self._received = self._received[:capacity], self._received[capacity:]
        before = self._counts.received_bytes
        self._counts.received_bytes += len(data)
        if before < (self._switches.resets_at_byte or 0) <= self._counts.received_bytes:
            reset()
        self._is_replying = False
        self._carry(len(data))
        return data

    def write(self, data):
        if not self._is_replying:
            self._is_replying = True
            self._free_at = max(self._free_at, time.monotonic()) + self._switches.reply_seconds
        self._carry(len(data))
        os.write(self._descriptor, self._damaged(data))

    def overflow(self, room=None):
        """Lose what has arrived, but for what the receive buffer holds."""
        while data := self._arrived(0):
            self._received += data
        self._received = self._received[: self._switches.receive_buffer if room is None else room]

    def _arrived(self, seconds):
        if not multiprocessing.parent_process().is_alive():
            reset()
        data = b""
        try:
            if select.select([self._descriptor], [], [], seconds)[0]:
                data = os.read(self._descriptor, 2**16)
        except OSError:  # Nobody has the port open.
            self._was_closed = True
            time.sleep(0.005)
            return b""
        if self._was_closed and self._switches.resets_on_open:
            reset()
        return self._damaged(data)

    def _carry(self, count):
        if self._switches.baud:
            self._free_at += count * 10 / self._switches.baud
        if self._free_at > time.monotonic():
            time.sleep(max(0, self._free_at - time.monotonic()))

    def _damaged(self, data):
        switches = self._switches
        if not (switches.drops or switches.flips or switches.noise):
            return data
        chance = self._random.random
        damaged = bytearray()
        for byte in data:
            if chance() < switches.noise:
                damaged += self._random.choice(NOISE)
            if chance() < switches.flips:
                byte ^= 1 << self._random.randrange(8)
            if chance() >= switches.drops:
                damaged.append(byte)
        return bytes(damaged)
