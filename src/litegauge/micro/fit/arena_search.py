"""Try models on the micro wheel, which may crash on any of them."""

from collections.abc import Sequence
from types import TracebackType

from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.micro.allocations import read_allocations
from litegauge.micro.targets import ALIGNMENT, up
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.progress import progress
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import ample_arena
from litegauge.session.opening import open_session
from litegauge.session.protocol import Session


class TimedOut(LitegaugeError):
    """An attempt that says nothing of the model but that it is slow or never ends."""


class Wheel:
    """A worker that is replaced whenever it dies."""

    def __init__(self, config: RuntimeConfig) -> None:
        self._config = config
        self._session = open_session(config)
        self._is_fresh = True

    def __enter__(self) -> "Wheel":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._session.kill()

    @property
    def is_present(self) -> bool:
        try:
            self._session.ready()
        except UsageError:
            return False
        return True

    def attempt(
        self, entry: Entry, inputs: Sequence[Array] | None = None, arena_bytes: int | None = None
    ) -> RunError | None:
        """Load a model, invoke it once if there are inputs, and return what went wrong."""
        session = self._alive()
        was_fresh, self._is_fresh = self._is_fresh, False
        try:
            loaded = session.load(entry, arena_bytes=arena_bytes)
            if inputs is not None:
                loaded.set_inputs(inputs)
                loaded.time(1)
            loaded.unload()
        except RunError as error:
            if error.kind == "timeout":
                raise TimedOut(error.message, error.hint) from None
            if session.alive or was_fresh:
                return error
            # An earlier attempt may have damaged the heap, so the crash must happen again.
            return self.attempt(entry, inputs, arena_bytes)
        return None

    def minimum(self, entry: Entry, inputs: Sequence[Array]) -> int | None:
        """The multiple of 16 in which a model runs while it does not in 16 bytes fewer."""
        loaded = self._alive().load(entry)
        used = up(read_allocations(loaded).total_bytes)
        loaded.unload()
        size = self._smallest(entry, None, used)
        while size and not self._proves(entry, inputs, size):
            size = self._smallest(entry, inputs, size + ALIGNMENT, low=size)
        return size

    def _smallest(
        self, entry: Entry, inputs: Sequence[Array] | None, high: int, low: int = 0
    ) -> int | None:
        """Gallop up from a guess, then bisect. `low` always fails; in the end, `high` works."""
        guess, step = high, max(16 * ALIGNMENT, up(high // 4))
        while self.attempt(entry, inputs, high):
            low, high, step = high, high + step, 2 * step
            if high > ample_arena(entry.model.graph):
                return None
        while high - low > ALIGNMENT:
            progress("finding the host's minimum arena", 2 * ALIGNMENT, high - low)
            # The bytes in use are nearly always a floor, so just below them is the first try.
            middle = high - ALIGNMENT if high == guess else up((low + high) // 2)
            if self.attempt(entry, inputs, middle):
                low = middle
            else:
                high = middle
        return high

    def _proves(self, entry: Entry, inputs: Sequence[Array], size: int) -> bool:
        """Only a clean exit of a fresh process shows that nothing was overwritten."""
        self._session.kill()
        if self.attempt(entry, inputs, size):
            return False
        try:
            self._session.close()
        except RunError:
            return False
        return True

    def _alive(self) -> Session:
        if not self._session.alive:
            self._session.kill()
            self._session, self._is_fresh = open_session(self._config), True
        return self._session
