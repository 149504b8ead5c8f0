"""Invoke the model that a board has loaded."""

import struct
from functools import partial
from typing import NamedTuple

from litegauge.progress import progress
from litegauge.session.board import failures, frames
from litegauge.session.board.device import Device
from litegauge.session.board.frames import Frame, Kind, Region
from litegauge.session.board.link import Restarted, Silent
from litegauge.session.board.program import TIME_BYTES, Program, stored_bytes
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import RUNNING, refusal

_MAX_TICKS = 2**32 - 1


class Crashed(Exception):
    """The board reset during an invoke. `op` is the index of the op, if it was traced."""

    def __init__(self, op: int | None, log: list[str]) -> None:
        super().__init__()
        self.op = op
        self.log = log


class Invoked(NamedTuple):
    """What one request did."""

    runs: int
    cut_short: int
    ops_begun: int  # In the last of the runs.


class Invoker:
    """The requests that need `program` to be the one that the device has loaded."""

    def __init__(self, config: RuntimeConfig, device: Device, program: Program) -> None:
        self._config = config
        self._device = device
        self._link = device.link
        self._program = program

    def check_sizes(self) -> None:
        """Refuse a model whose inputs or outputs have other sizes there than here."""
        entry = self._program.entry
        for is_output, ports in ((False, entry.inputs), (True, entry.outputs)):
            for port in ports:
                region = frames.tensor_region(port.position, is_output=is_output)
                actual = self._link.region_size(region)
                if actual != stored_bytes(port.tensor):
                    raise failures.other_size(self._config, port, actual, stored_bytes(port.tensor))

    def invoke(self, kind: Kind, inputs: list[bytes], runs: int = 1, seconds: float = 0) -> Invoked:
        """Make a request of the kind TIME, PROFILE or TRACE. It may make fewer than `runs` runs."""
        assert self._device.loaded
        block = self._device.loaded.block
        copy = self._put_inputs(inputs, block.inputs)
        count = self._program.time_count
        if kind == Kind.TIME:
            count = 1 if copy == frames.NOWHERE else min(runs, count)
        ticks = int(min(seconds * self._device.facts.tick_hz, _MAX_TICKS))
        expected = seconds if kind == Kind.TIME and count > 1 else 0
        reply = self._request(kind, (copy, block.times, count, ticks), expected)
        status, *counts = reply.words
        if status:
            self._device.loaded = None  # Its state is no longer known.
            graph = self._program.model.graph
            exception = f"the invoke returned status {status}"
            raise refusal(self._config, RUNNING, graph, exception, self._link.log())
        return Invoked(*counts)

    def times_ns(self, count: int) -> list[int]:
        """Fetch the times that the last request measured."""
        assert self._device.loaded
        data = self._link.read(Region.RAM, self._device.loaded.block.times, count * TIME_BYTES)
        return [self.nanoseconds(ticks) for ticks in struct.unpack(f"<{count}Q", data)]

    def nanoseconds(self, ticks: int) -> int:
        """Convert a time by the board's clock."""
        return round(ticks * 10**9 / self._device.facts.tick_hz)

    def outputs(self) -> list[bytes]:
        """Fetch the outputs."""
        return [
            self._link.read(
                frames.tensor_region(port.position, is_output=True), 0, stored_bytes(port.tensor)
            )
            for port in self._program.entry.outputs
        ]

    def _put_inputs(self, inputs: list[bytes], copy: int | None) -> int:
        """Bring the inputs to their copy and return its offset, or else straight to the tensors."""
        task = f"sending the inputs to {self._config.port}"
        offset = copy or 0
        for position, data in enumerate(inputs):
            report = partial(progress, task, total=len(data))
            if copy is None:
                self._link.put(frames.tensor_region(position, is_output=False), 0, data, report)
            else:
                self._link.put(Region.RAM, offset, data, report)
                offset += len(data)
        return frames.NOWHERE if copy is None else copy

    def _request(self, kind: Kind, words: tuple[int, ...], expected: float) -> Frame:
        limit = self._config.timeout + expected
        op = None
        try:
            reply = self._link.request(kind, *words, limit=limit, expected=expected)
            while reply.kind == Kind.PAUSED:
                op = reply.words[0]
                reply = self._link.request(Kind.STEP, limit=limit)
        except Silent:
            self._device.disconnect()
            raise failures.no_reply(self._config, RUNNING, self._link.log()) from None
        except Restarted:
            self._device.forget()
            raise Crashed(op, self._link.log()) from None
        return reply
