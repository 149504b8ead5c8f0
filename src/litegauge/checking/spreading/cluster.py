"""The workers of a Dask cluster as a pool."""

import platform
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from litegauge._version import __version__
from litegauge.checking.spreading.lanes import Lane, executor_lane
from litegauge.errors import RunError, UsageError

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 120  # A cluster that starts machines on demand needs a while.
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_MAX_LANES = 64
_INSTALL = "Install the same version of litegauge on every worker."


@contextmanager
def open_cluster(address: str, jobs: int | None) -> Iterator["Cluster"]:
    """Connect to the scheduler at an address. Leaving cancels whatever has not yet started."""
    try:
        import dask
        import distributed
    except ImportError:
        raise UsageError("--scheduler needs Dask", "Install litegauge[dask].") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f"cannot reach the Dask scheduler at {address}: {error}"
        raise UsageError(message, "Write its address like tcp://scheduler:8786.") from None
    try:
        # Tasks are large by design, since they carry their models.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            yield Cluster(client, jobs)
    finally:
        client.close()


class Cluster:
    """A `Pool` of Dask workers. Dask itself repeats a task whose worker died."""

    def __init__(self, client: Any, jobs: int | None) -> None:
        self._client = client
        self._jobs = jobs

    def lanes(self) -> Sequence[Lane]:
        """A lane for each thread of each worker."""
        self._machines()
        threads = sum(self._client.nthreads().values())
        return [self._lane(None)] * (self._jobs or min(max(threads, 1), _MAX_LANES))

    def timing_lanes(self) -> Sequence[Lane]:
        """A lane for each machine, through whichever of its workers is free."""
        return [self._lane(workers) for workers in self._machines()][: self._jobs or _MAX_LANES]

    def _lane(self, workers: list[str] | None) -> Lane:
        executor = self._client.get_executor(pure=False, workers=workers)
        return executor_lane(executor, partial(self._has_any, workers))

    def _has_any(self, workers: list[str] | None) -> bool:
        return bool(self._client.nthreads(workers))

    def _machines(self) -> list[list[str]]:
        """Wait for a worker, and list the addresses of each machine's workers."""
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
            replies = self._client.run(_describe_worker, on_error="return")
        except Exception as error:  # Dask has no base class for its errors.
            raise RunError(f"the Dask cluster has no usable worker: {error}", _INSTALL) from None
        machines = defaultdict(list)
        for address, reply in replies.items():
            if isinstance(reply, OSError):
                continue  # It has just died.
            if isinstance(reply, Exception):
                raise RunError(f"the worker {address} cannot run litegauge: {reply}", _INSTALL)
            version, machine = reply
            if version != __version__:
                message = f"the worker {address} has litegauge {version}, not {__version__}"
                raise RunError(message, _INSTALL)
            machines[machine].append(address)
        if not machines:
            raise RunError("no worker of the Dask cluster answers", "See the cluster's logs.")
        return list(machines.values())


def _describe_worker() -> tuple[str, str]:
    """Its litegauge, and its machine. Containers differ in name, but share their kernel's id."""
    return __version__, _BOOT_ID.read_text() if _BOOT_ID.exists() else platform.node()
