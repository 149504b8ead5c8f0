"""Report progress as log records, so that the library never prints and the command can draw it."""

import logging

_log = logging.getLogger("litegauge.progress")


def progress(task: str, done: float, total: float) -> None:
    """Say that `done` of `total` is finished. Never call this while a runtime is being timed."""
    share = min(1.0, done / total) if total else 0.0
    _log.debug("%s", task, extra={"share": share})
