"""What every runtime's interpreter offers inside the worker, and the loop that times it."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from .waits import WaitMeter

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    Array = np.ndarray


@dataclass
class LoadSpec:
    """A model and how to load it. The parent fills this in from its own reading of the model."""

    model: Any  # A path on the worker's machine, or the flatbuffer's bytes.
    backend: str
    threads: int
    delegate: str | None
    delegate_options: dict[str, str]
    accelerator: str
    precision: str | None
    subgraph: int
    signature: str | None
    inputs: list[int]  # Tensor indices, in the subgraph's order.
    outputs: list[int]
    resize: list[list[int] | None]  # Per input, the shape to run with if not the stored one.
    arena_bytes: int
    resource_variables: int
    tuning: dict[str, Any]  # Keywords for the package's own interpreter or options class.


class Interpreter(ABC):
    """One model, loaded in a runtime. Constructing it is what `startup_ns` times."""

    # The package's lowest-level call, so that no Python of ours or theirs runs inside the timing.
    invoke: Callable[[], Any]

    def __init__(self, spec: LoadSpec) -> None:
        self.spec = spec
        self.inputs: list[Array] = []
        self.cut_short = 0  # Invokes that a streaming op ended early.

    @abstractmethod
    def write(self, position: int, values: Array) -> None:
        """Copy values into an input tensor."""

    @abstractmethod
    def read(self, position: int) -> Array:
        """Copy the values out of an output tensor."""

    def partitioning(self) -> dict[str, Any]:
        """Those fields of the parent's `Partitioning` that this runtime can tell."""
        return {}

    def check(self, status: Any) -> None:
        """Raise unless this status, which `invoke` returned and which is not 0, is harmless."""
        raise RuntimeError(f"the invoke returned status {status}")

    def write_inputs(self) -> None:
        """Write all of `inputs`. An invoke may overwrite them, so each one needs this first."""
        for position, values in enumerate(self.inputs):
            self.write(position, values)

    def outputs(self) -> list[Array]:
        """Read every output."""
        return [self.read(position) for position in range(len(self.spec.outputs))]

    def time(self, runs: int, seconds: float, with_cpu: bool) -> tuple[Array, Array | None]:
        """Time invokes: at least one, until `runs` are done or `seconds` pass.

        This returns each one's nanoseconds by the wall clock, and those less its wait for a CPU.
        The second array is None unless it is asked for and the system can tell.
        """
        # Local names keep attribute lookups out of the timed span.
        clock = time.perf_counter_ns
        invoke = self.invoke
        samples = []
        waits = {}  # By the run's number.
        meter = WaitMeter(with_cpu)
        deadline = clock() + int(seconds * 1e9)
        for number in range(runs):
            self.write_inputs()
            if clock() >= meter.due_ns:
                meter.restart()
            # Nothing but the invoke may stand between these two clock reads.
            start = clock()
            status = invoke()
            end = clock()
            if end >= meter.due_ns:
                waits[number] = meter.read(end)
            if status:
                self.check(status)
            samples.append(end - start)
            if end >= deadline:
                break
        wall_ns = np.array(samples, np.int64)
        if not meter.is_on:
            return wall_ns, None
        cpu_ns = wall_ns.copy()
        for number, wait_ns in waits.items():
            if wait_ns < wall_ns[number]:  # Otherwise it fell just before the run began.
                cpu_ns[number] -= wait_ns
        return wall_ns, cpu_ns
