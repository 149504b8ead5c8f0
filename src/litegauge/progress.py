"""Report progress as log records, so that the library never prints and the command can draw it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_log = logging.getLogger("litegauge.progress")
_is_muted = ContextVar("is_muted", default=False)


def progress(task: str, done: float, total: float) -> None:
    """Say that `done` of `total` is finished. Never call this while a runtime is being timed."""
    if _is_muted.get():
        return
    share = min(1.0, done / total) if total else 0.0
    _log.debug("%s", task, extra={"share": share})


@contextmanager
def without_progress() -> Iterator[None]:
    """Report nothing within the block, which is a part of some work that reports its own."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)
