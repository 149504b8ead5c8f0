"""Side A or B of a comparison that runs the models: its inputs, its config and its sessions."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from types import TracebackType

from litegauge.errors import LitegaugeError, RunError, reworded
from litegauge.model.dtypes import Array
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Session
from litegauge.tensors.feed import Feed


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Put a name before the message of any error in the block."""
    try:
        yield
    except LitegaugeError as error:
        raise reworded(error, f"{name}: {error.message}") from None


class LiveSide:
    """One side's model, ready to run. Use its sessions inside a `with` block.

    Each step of a comparison takes a session with `acquire`, and ends with `release`. That is a
    fresh process each time, if the backend has them. Otherwise one session serves the whole block.
    """

    def __init__(self, name: str, feed: Feed, config: RuntimeConfig) -> None:
        self.name = name  # "A" or "B".
        self.feed = feed
        self.config = config
        self.keeps_session = not config.capabilities.has_fresh_processes
        self._kept_session: Session | None = None
        self._machine: Machine | None = None

    @cached_property
    def inputs(self) -> list[Array]:
        """The case that is timed."""
        return self.feed.case(0)

    def acquire(self, stack: ExitStack) -> Session:
        """Get the session for one step. `stack` ends a fresh one, if `release` is not reached."""
        if not self.keeps_session:
            return stack.enter_context(open_session(self.config))
        if self._kept_session is None:
            self._kept_session = open_session(self.config)
        return self._kept_session

    def release(self, session: Session, models: Iterable[LoadedModel]) -> None:
        """End a step: close a fresh session, or free the step's models in a kept one."""
        if not self.keeps_session:
            session.close()
            return
        for model in models:
            model.unload()

    def machine(self, session: Session) -> Machine:
        """Describe this side's machine. Only the first session is asked."""
        if self._machine is None:
            self._machine = session.machine()
        return self._machine

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put this side's name before any error in the block, and its inputs' part in it after."""
        with naming_errors(self.name):
            try:
                yield
            except RunError as error:
                raise self.feed.explain(error) from None

    def __enter__(self) -> "LiveSide":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if self._kept_session is not None:
            with self.naming_errors():
                self._kept_session.__exit__(kind, error, trace)
