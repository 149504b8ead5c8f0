"""What every runtime's interpreter offers inside the worker, and the loop that times it."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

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

    def time(self, runs: int, seconds: float) -> NDArray[np.int64]:
        """Nanoseconds of each invoke: at least one, until `runs` are done or `seconds` pass."""
        # Local names keep attribute lookups out of the timed span.
        clock = time.perf_counter_ns
        invoke = self.invoke
        samples = []
        deadline = clock() + int(seconds * 1e9)
        for _ in range(runs):
            self.write_inputs()
            # Nothing but the invoke may stand between these two clock reads.
            start = clock()
            status = invoke()
            end = clock()
            if status:
                self.check(status)
            samples.append(end - start)
            if end >= deadline:
                break
        return np.array(samples, np.int64)
