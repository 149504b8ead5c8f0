"""The board at one port, which all sessions on that port share. It runs one model at a time."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import NamedTuple, TypeVar

from litegauge.results.records import ConnectedBoard
from litegauge.session.board import failures
from litegauge.session.board.frames import Region
from litegauge.session.board.layout import Block, Layout
from litegauge.session.board.link import Link, Refused, Restarted, Silent
from litegauge.session.board.program import Program
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import Activity

_Value = TypeVar("_Value")
_MAX_RESTARTS = 4  # In one piece of work.


class Loaded(NamedTuple):
    """The model that the board's engine holds."""

    program: Program
    block: Block
    startup_ticks: int
    arena_bytes: int
    used_bytes: int


class Device:
    """A board. Its port is open from the first piece of work until the last session leaves."""

    facts: ConnectedBoard  # As of the last time that it started.

    def __init__(self, port: str, baud: int) -> None:
        self.link = Link(port, baud)
        self.loaded: Loaded | None = None
        self._is_greeted = False
        self.layout: Layout = {}  # Only a checksum shows whether the RAM still holds it.
        self._sessions = 0
        self._lock = threading.RLock()

    def join(self) -> None:
        """Count one more session."""
        with self._lock:
            self._sessions += 1

    def leave(self) -> None:
        """Count one session fewer."""
        with self._lock:
            self._sessions -= 1
            if not self._sessions:
                self.disconnect()

    def forget(self) -> None:
        """Take note that the board has reset."""
        self._is_greeted = False
        self.loaded = None

    def disconnect(self) -> None:
        """Close the port. Opening it again resets many boards, which frees one that hangs."""
        self.forget()
        self.link.close()

    def work(self, config: RuntimeConfig, activity: Activity, job: Callable[[], _Value]) -> _Value:
        """Do a job with the board to oneself. If the board resets meanwhile, start the job over."""
        with self._lock:
            for _ in range(_MAX_RESTARTS):
                try:
                    if not self._is_greeted:
                        self.greet(config)
                    return job()
                except Restarted:
                    self.forget()
                except Silent:
                    self.disconnect()
                    raise failures.silent(config, activity, self.link.log()) from None
                except Refused as refused:
                    self.forget()
                    raise failures.refused(config, activity, refused.args[0]) from None
                except (KeyboardInterrupt, CancelledError):
                    self.disconnect()  # Nobody knows how far the board got.
                    raise
            raise failures.keeps_restarting(config, activity)

    def greet(self, config: RuntimeConfig) -> None:
        """Wait for the board to start, and read what it says of itself."""
        clock_hz, tick_hz, tick_bits, ram_bytes = self.link.greet()
        if not tick_hz:
            raise failures.no_clock(config)
        facts = ConnectedBoard(
            name=self._text(Region.NAME),
            clock_hz=clock_hz or None,
            tick_hz=tick_hz,
            tick_bits=tick_bits,
            ram_bytes=ram_bytes,
            ops=tuple(self._text(Region.OPS).split()),
            build=self._text(Region.BUILD),
            flash_model_sha256=self._whole(Region.FLASH_HASH).hex() or None,
        )
        if facts != getattr(self, "facts", None):  # It was flashed again, or is another board.
            self.layout = {}
        self.facts = facts
        self._is_greeted = True

    def _whole(self, region: Region) -> bytes:
        return self.link.read(region, 0, self.link.region_size(region))

    def _text(self, region: Region) -> str:
        return self._whole(region).decode(errors="replace")


_devices: dict[tuple[str, int], Device] = {}


def device_at(port: str, baud: int) -> Device:
    """The board at a port. It outlives its sessions, to remember what the RAM may still hold."""
    # Unlike functools.cache, setdefault gives the same one to threads that ask at once.
    return _devices.setdefault((port, baud), Device(port, baud))
