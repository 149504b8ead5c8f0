"""Open the kind of session that a backend needs."""

from collections.abc import Callable

from litegauge.session.config import RuntimeConfig
from litegauge.session.protocol import Session
from litegauge.session.python_worker.client import WorkerSession


def _board_session(config: RuntimeConfig) -> Session:
    from litegauge.session.board.client import BoardSession  # It imports pyserial.

    return BoardSession(config)


SESSION_TYPES: dict[str, Callable[[RuntimeConfig], Session]] = {
    "worker": WorkerSession,
    "board": _board_session,
}


def open_session(config: RuntimeConfig) -> Session:
    """Start a session. This returns at once, so that several can start side by side."""
    return SESSION_TYPES[config.capabilities.session_type](config)


class RestartingSession:
    """A session that is replaced whenever it dies, for work on models that may crash a runtime.

    Leaving its `with` block kills the session. To learn of a crash at exit, call `close` first.
    """

    def __init__(self, config: RuntimeConfig) -> None:
        self.config = config
        self._session = open_session(config)
        self._spare: Session | None = None

    def start_spare(self) -> None:
        """Start the next session now, so that it is ready when this one ends."""
        self._spare = self._spare or open_session(self.config)

    def current(self) -> Session:
        """Return the session, ready for use. It is a new one if the last has ended."""
        if not self._session.alive:
            self._session.kill()
            self._session = self._spare or open_session(self.config)
            self._spare = None
        self._session.ready()
        return self._session

    def close(self) -> None:
        """End the session, and raise RunError unless the runtime ends cleanly."""
        with self._session:
            pass

    def kill(self) -> None:
        """End the session at once, so that `current` gives a fresh one."""
        self._session.kill()

    def __enter__(self) -> "RestartingSession":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        if self._spare:
            self._spare.kill()
