"""This process's clock, which decides when runs start and stop. A session times the runs itself.

Call these as `clock.now()` and `clock.sleep()`, so that a test can replace them.
"""

import time


def now() -> float:
    """The seconds since some fixed moment."""
    return time.perf_counter()


def sleep(seconds: float) -> None:
    """Wait for at least this long."""
    time.sleep(seconds)
