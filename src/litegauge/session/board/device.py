"""The board at one port, which all sessions on that port share. It runs one model at a time."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cache, partial
from typing import NamedTuple, TypeVar

from litegauge.progress import progress
from litegauge.results.records import ConnectedBoard
from litegauge.session.board import failures
from litegauge.session.board.frames import Kind, Region
from litegauge.session.board.layout import Block, Layout, arena_room, layouts
from litegauge.session.board.link import Link, Refused, Restarted, Silent
from litegauge.session.board.program import Program
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import LOADING, STARTING, Activity, refusal, timeout

_Value = TypeVar("_Value")
_MAX_RESTARTS = 4  # In one piece of work.
_MAX_FAILED_LOADS = 5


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
        self._layout: Layout = {}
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
                        self._greet(config)
                    return job()
                except Restarted:
                    self.forget()
                except Silent:
                    when = activity if self._is_greeted else STARTING
                    self.disconnect()
                    raise failures.silent(config, when, self.link.log()) from None
                except Refused as refused:
                    self.forget()
                    raise failures.refused(config, activity, refused.args[0]) from None
                except (KeyboardInterrupt, CancelledError):
                    self.disconnect()  # Nobody knows how far the board got.
                    raise
            raise failures.keeps_restarting(config, activity)

    def _greet(self, config: RuntimeConfig) -> None:
        clock_hz, tick_hz, tick_bits, ram_bytes = self.link.greet()
        if not tick_hz:
            raise failures.no_clock(config)
        facts = ConnectedBoard(
            name=self._text(Region.NAME),
            clock_hz=clock_hz or None,
            tick_hz=tick_hz,
            tick_bits=tick_bits,
            ram_bytes=ram_bytes,
            ops=self._text(Region.OPS).split(),
            build=self._text(Region.BUILD),
            flash_model_sha256=self._whole(Region.FLASH_HASH).hex() or None,
        )
        if facts != getattr(self, "facts", None):  # It was flashed again, or is another board.
            self._layout = {}
        self.facts = facts
        self._is_greeted = True

    def _whole(self, region: Region) -> bytes:
        return self.link.read(region, 0, self.link.region_size(region))

    def _text(self, region: Region) -> str:
        return self._whole(region).decode(errors="replace")

    def load(self, config: RuntimeConfig, program: Program) -> Loaded:
        """Load a program afresh. Other models leave the RAM only if it needs their room."""
        failures.check_ops(config, self.facts, program.entry)
        self.loaded = None
        model = program.model
        model_bytes = 0 if model.sha256 == self.facts.flash_model_sha256 else model.size_bytes
        error = no_room = failures.no_room(config, self.facts, model_bytes, program.arena_bytes)
        for layout in layouts(self._layout, self.facts.ram_bytes, program, model_bytes):
            block = self._arrange(config, program, layout)
            arena_bytes = program.arena_bytes or arena_room(layout)
            attempt = partial(self._request_load, config, program, block, arena_bytes)
            status, ticks, used_bytes, _ = attempt()
            if not status:
                program.note_used(used_bytes)
                program.has_room_for_inputs = block.inputs is not None
                self.loaded = Loaded(program, block, ticks, arena_bytes, used_bytes)
                return self.loaded
            log = self._confirmed_log(attempt)
            error = refusal(config, LOADING, model.graph, f"status {status}, and no log", log)
            if program.arena_bytes or (log and error.kind != "arena"):
                break  # More room would not help.
            if error.kind == "arena":
                error = no_room
        raise error

    def _arrange(self, config: RuntimeConfig, program: Program, layout: Layout) -> Block:
        """Change to a layout, and put the program's model in its place there."""
        model = program.model
        block = layout[model.sha256]
        before = self._layout.get(model.sha256, block)
        self._layout = layout
        if before.model != block.model:
            self.link.request(Kind.MOVE, block.model, before.model, block.model_bytes)
        if block.model_bytes:
            report = partial(progress, f"sending {model.name} to {config.port}")
            report_sent = partial(report, total=block.model_bytes)
            self.link.put(Region.RAM, block.model, model.data, report_sent)
        return block

    def _request_load(
        self, config: RuntimeConfig, program: Program, block: Block, arena_bytes: int
    ) -> tuple[int, ...]:
        words = (block.model, block.model_bytes, arena_bytes, program.variables)
        try:
            return self.link.request(Kind.LOAD, *words, limit=config.timeout).words
        except Silent:
            self.disconnect()
            raise timeout(config, LOADING, config.timeout) from None
        except Restarted:
            self.forget()
            raise failures.crash(config, LOADING, program.entry, None, self.link.log()) from None

    def _confirmed_log(self, fail_again: Callable[[], object]) -> list[str]:
        """The log of a failed load. Text has no checksum, so a line counts once it came twice."""
        logs = [self.link.log()]
        while len(logs) < _MAX_FAILED_LOADS and logs.count(logs[-1]) < 2:
            fail_again()
            logs.append(self.link.log())
        counts = Counter(line for log in logs for line in dict.fromkeys(log))
        return [line for line, count in counts.items() if count > 1]


@cache
def device_at(port: str, baud: int) -> Device:
    """The board at a port. It outlives its sessions, to remember what the RAM may still hold."""
    return Device(port, baud)
