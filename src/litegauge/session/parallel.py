"""Drive sessions on several machines at the same time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

# Ctrl-C reaches only the main thread. Setting another thread's event ends the sessions it opened.
abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


def at_once(jobs: Sequence[Callable[[], None]]) -> None:
    """Run each job on a thread. If the wait is interrupted, their sessions end before this does."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(jobs), initializer=abandoned.set, initargs=(stop,)) as pool:
        try:
            futures = [pool.submit(job) for job in jobs]
            for future in futures:
                future.result()
        finally:
            stop.set()
