"""Drive several machines at the same time."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from litegauge.session.process import abandoned


def at_once(jobs: Sequence[Callable[[], None]]) -> None:
    """Run each job on a thread. If the wait is interrupted, their workers end before this does."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(jobs), initializer=abandoned.set, initargs=(stop,)) as pool:
        try:
            for future in [pool.submit(job) for job in jobs]:
                future.result()
        finally:
            stop.set()
