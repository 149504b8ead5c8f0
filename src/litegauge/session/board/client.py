"""The session protocol, for the board at a serial port."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from litegauge._version import __version__
from litegauge.errors import RunError
from litegauge.model.entry import Entry
from litegauge.options.table import DEFAULT_BAUD
from litegauge.results.records import Machine
from litegauge.session.board.device import device_at
from litegauge.session.board.model import BoardModel
from litegauge.session.board.program import Program
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import STARTING, Activity
from litegauge.session.limits import check_loadable
from litegauge.session.protocol import Session

_Value = TypeVar("_Value")
_FATAL_KINDS = ("crash", "timeout", "unreachable")


class BoardSession(Session):
    """A share of a board. The port stays open as long as any session has a share of it."""

    def __init__(self, config: RuntimeConfig) -> None:
        super().__init__(config)
        assert config.port is not None
        self.device = device_at(config.port, config.baud or DEFAULT_BAUD)
        self.device.join()
        self._has_joined = True
        self._has_failed = False

    @property
    def alive(self) -> bool:
        return self._has_joined and not self._has_failed

    def ready(self) -> None:
        self._work(STARTING, lambda: None)

    def machine(self) -> Machine:
        board = self._work(STARTING, lambda: self.device.facts)
        return Machine(
            name=board.name,
            system="",
            machine="",
            cpu=board.name,
            cpu_count=1,
            python="",
            numpy="",
            litert=None,
            micro=board.build,
            litegauge=__version__,
            board=board,
        )

    def load(
        self,
        entry: Entry,
        shapes: Sequence[Sequence[int]] | None = None,
        *,
        arena_bytes: int | None = None,
        measure_memory: bool = False,
        delegated: bool = True,
    ) -> BoardModel:
        """Load a model. If it and its arena do not fit the RAM, the error's kind is "memory"."""
        self.ready()
        check_loadable(self.config, entry, shapes)
        return BoardModel(self, self.device, self._work, Program(entry, arena_bytes))

    def close(self) -> None:
        self.kill()

    def kill(self) -> None:
        if self._has_joined:
            self._has_joined = False
            self.device.leave()

    def _work(self, activity: Activity, job: Callable[[], _Value]) -> _Value:
        if not self.alive:
            raise RunError(f"the session with {self.config.label} has ended")
        try:
            return self.device.work(self.config, activity, job)
        except RunError as error:
            self._has_failed = error.kind in _FATAL_KINDS
            raise
