"""Find out how long this thread waited for a CPU, without reading its CPU clock at every run.

That read is a system call, which slows the run after it. So it is made only once some time has
passed since the last one, and never between the two reads of the wall clock that time a run.
"""

from __future__ import annotations

import math
import time
from functools import lru_cache

# The time between reads. A wait this long brings on a read itself, so it belongs to the step that
# has just ended. A shorter one cannot be placed, and is not counted.
_READ_EVERY_NS = 100_000
_PROBE_READS = 100
_MIN_PROBE_VALUES = 5


@lru_cache(maxsize=1)
def has_fine_cpu_clock() -> bool:
    """Whether the thread's CPU clock can time a run.

    On Windows, and in some sandboxes, it moves every 10 to 16 ms, whatever resolution it claims.
    """
    if not hasattr(time, "thread_time_ns"):
        return False
    values = {time.thread_time_ns() for _ in range(_PROBE_READS)}
    return len(values) >= _MIN_PROBE_VALUES


class WaitMeter:
    """Sets the thread's CPU clock against the wall clock. Call `read` once `due_ns` has passed."""

    def __init__(self, is_wanted: bool) -> None:
        self.is_on = is_wanted and has_fine_cpu_clock()
        self.due_ns = math.inf
        if self.is_on:
            self.restart()

    def restart(self) -> None:
        """Forget any wait so far."""
        # The system often takes the CPU away as this call returns. With the wall clock read
        # second, that wait is charged to no run.
        self._cpu_ns = time.thread_time_ns()
        self._wall_ns = time.perf_counter_ns()
        self.due_ns = self._wall_ns + _READ_EVERY_NS

    def read(self, now_ns: int) -> int:
        """Return the wait for a CPU up to the wall clock's `now_ns`, and restart."""
        wall_ns = now_ns - self._wall_ns
        cpu_before_ns = self._cpu_ns
        self.restart()
        wait_ns = wall_ns - (self._cpu_ns - cpu_before_ns)
        return wait_ns if wait_ns >= _READ_EVERY_NS else 0
