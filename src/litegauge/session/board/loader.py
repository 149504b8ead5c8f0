"""Bring a model to a board, and load it there."""

from collections import Counter
from functools import partial

from litegauge.errors import RunError
from litegauge.progress import progress
from litegauge.session.board import failures
from litegauge.session.board.device import Device, Loaded
from litegauge.session.board.frames import Kind, Region
from litegauge.session.board.layout import Block, Layout, arena_room, layouts
from litegauge.session.board.link import Restarted, Silent
from litegauge.session.board.program import Program
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import LOADING, refusal

_MAX_FAILED_LOADS = 5


class Loader:
    """Loads one program, as often as it is needed."""

    def __init__(self, config: RuntimeConfig, device: Device, program: Program) -> None:
        self._config = config
        self._device = device
        self._link = device.link
        self._program = program

    def load(self) -> Loaded:
        """Load the program afresh. Other models leave the RAM only if it needs their room."""
        device = self._device
        program = self._program
        failures.check_ops(self._config, device.facts, program.entry)
        device.loaded = None
        is_in_flash = program.model.sha256 == device.facts.flash_model_sha256
        model_bytes = 0 if is_in_flash else program.model.size_bytes
        for layout in layouts(device.layout, device.facts.ram_bytes, program, model_bytes):
            block = self._arrange(layout)
            try:
                device.loaded = self._load_at(block, program.arena_bytes or arena_room(layout))
            except RunError as error:
                if program.arena_bytes or error.kind != "arena":
                    raise
            else:
                program.note_used(device.loaded.used_bytes)
                program.has_room_for_inputs = block.inputs is not None
                return device.loaded
        raise failures.no_room(self._config, device.facts, model_bytes, program.arena_bytes)

    def _arrange(self, layout: Layout) -> Block:
        """Change to a layout, and put the model in its place there."""
        model = self._program.model
        block = layout[model.sha256]
        before = self._device.layout.get(model.sha256, block)
        self._device.layout = layout
        if before.model != block.model:
            self._link.request(Kind.MOVE, block.model, before.model, block.model_bytes)
        if block.model_bytes:
            task = f"sending {model.name} to {self._config.port}"
            report = partial(progress, task, total=block.model_bytes)
            self._link.put(Region.RAM, block.model, model.data, report)
        return block

    def _load_at(self, block: Block, arena_bytes: int) -> Loaded:
        status, ticks, used_bytes, _ = self._request(block, arena_bytes)
        if not status:
            return Loaded(self._program, block, ticks, arena_bytes, used_bytes)
        # The log has no checksum. So the load is repeated, and a line counts once it came twice.
        logs = [self._link.log()]
        while len(logs) < _MAX_FAILED_LOADS and logs.count(logs[-1]) < 2:
            self._request(block, arena_bytes)
            logs.append(self._link.log())
        counts = Counter(line for log in logs for line in dict.fromkeys(log))
        raise self._refusal([line for line, count in counts.items() if count > 1])

    def _request(self, block: Block, arena_bytes: int) -> tuple[int, ...]:
        config = self._config
        words = (block.model, block.model_bytes, arena_bytes, self._program.variables)
        try:
            return self._link.request(Kind.LOAD, *words, limit=config.timeout).words
        except Silent:
            self._device.disconnect()
            raise failures.no_reply(config, LOADING, self._link.log()) from None
        except Restarted:
            self._device.forget()
        log = self._link.log()
        error = self._refusal(log)
        # Some kernels go on after the arena has denied them memory, and crash.
        if error.kind != "arena":
            raise failures.crash(config, LOADING, self._program.entry, None, log)
        self._device.greet(config)
        raise error

    def _refusal(self, log: list[str]) -> RunError:
        unexplained = f"it logged no reason, and has {self._device.facts.ram_bytes:,} bytes of RAM"
        return refusal(self._config, LOADING, self._program.model.graph, unexplained, log)
