"""Try models on TFLite Micro, which may crash on any, and find their smallest arena."""

from collections.abc import Sequence

from litegauge.errors import RunError
from litegauge.hardware.struct_sizes import ARENA_ALIGNMENT, align_up
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.progress import progress
from litegauge.session.allocations import used_arena_bytes
from litegauge.session.limits import ample_arena
from litegauge.session.opening import RestartingSession
from litegauge.session.protocol import Session

_SMALLEST_STEP = 256  # By which an arena that is too small grows.
_MAX_SEARCHES = 64  # A model that damages the heap may end badly in an arena of any size.


class Prober:
    """Finds out whether models run, in a session that is replaced whenever one of them kills it.

    A timeout says only that a model is slow or never ends, so the methods raise that RunError.
    They also raise if the runtime cannot be reached.
    """

    def __init__(self, sessions: RestartingSession) -> None:
        self._sessions = sessions
        self._used_session: Session | None = None

    def failure(
        self, entry: Entry, inputs: Sequence[Array] | None, arena_bytes: int | None = None
    ) -> RunError | None:
        """Load a model, invoke it once if there are inputs, and return what went wrong."""
        session = self._sessions.current()
        is_fresh = session is not self._used_session
        self._used_session = session
        try:
            loaded = session.load(entry, arena_bytes=arena_bytes)
            if inputs is not None:
                loaded.set_inputs(inputs)
                loaded.time(1)
            loaded.unload()
        except RunError as error:
            if error.kind in ("timeout", "unreachable"):
                raise
            if session.alive or is_fresh:
                return error
            # An earlier model may have damaged the heap, so the crash must happen again.
            return self.failure(entry, inputs, arena_bytes)
        return None

    def failure_or_timeout(self, entry: Entry, inputs: Sequence[Array] | None) -> RunError | None:
        """Like `failure`, but a timeout is returned too."""
        try:
            return self.failure(entry, inputs)
        except RunError as error:
            if error.kind != "timeout":
                raise
            return error

    def smallest_arena(self, entry: Entry, inputs: Sequence[Array]) -> int | None:
        """Find the aligned size at which a model runs, while it does not at the next one below.

        Returns None if no size up to an ample one works.
        """
        loaded = self._sessions.current().load(entry)
        bytes_in_use = align_up(used_arena_bytes(loaded))
        ample = loaded.arena_bytes or ample_arena(entry.model.graph)
        loaded.unload()
        # Search by loading alone, which is quicker, and invoke only if the answer does not hold.
        size = self._search(entry, None, too_small=0, guess=bytes_in_use, ample=ample)
        for _ in range(_MAX_SEARCHES):
            if size is None or self._runs_cleanly(entry, inputs, size):
                return size
            guess = size + ARENA_ALIGNMENT
            size = self._search(entry, inputs, too_small=size, guess=guess, ample=ample)
        return None

    def _search(
        self,
        entry: Entry,
        inputs: Sequence[Array] | None,
        *,
        too_small: int,
        guess: int,
        ample: int,
    ) -> int | None:
        """Go up from a guess in doubling steps until a size works, and then bisect."""
        task = f"finding the smallest arena on {self._sessions.config.label}"
        enough = guess
        step = max(_SMALLEST_STEP, align_up(guess // 4))
        while self.failure(entry, inputs, enough):
            if enough >= ample:
                return None
            too_small = enough
            enough = min(enough + step, ample)
            step *= 2
        while enough - too_small > ARENA_ALIGNMENT:
            progress(task, 2 * ARENA_ALIGNMENT, enough - too_small)
            if enough == guess:
                # A guess that works is nearly always the answer, which one try can show.
                size = enough - ARENA_ALIGNMENT
            else:
                size = align_up((too_small + enough) // 2)
            if self.failure(entry, inputs, size):
                too_small = size
            else:
                enough = size
        return enough

    def _runs_cleanly(self, entry: Entry, inputs: Sequence[Array], arena_bytes: int) -> bool:
        """Only a clean exit of a fresh process shows that nothing was overwritten."""
        self._sessions.kill()
        if self.failure(entry, inputs, arena_bytes):
            return False
        try:
            self._sessions.close()
        except RunError:
            return False
        return True
