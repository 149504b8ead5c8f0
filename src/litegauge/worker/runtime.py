"""What every runtime offers once a model is loaded."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Spec:
    """A model and how to load it. The parent fills this in from its own reading of the model."""

    model: str | bytes  # A path on this machine, or the flatbuffer.
    backend: str
    threads: int
    delegate: str | None
    delegate_options: dict[str, str]
    accelerator: str
    subgraph: int
    signature: str | None
    inputs: list[int]  # Tensor indices, in the subgraph's order.
    outputs: list[int]
    resize: list[list[int] | None]  # Per input, the shape to run with if not the stored one.
    arena_bytes: int
    resource_variables: int
    registerers: list[str]
    tuning: dict[str, Any]  # Keywords for the wheel's Interpreter or CpuOptions.


class Runtime(ABC):
    """A loaded model. Constructing one is what `startup` times."""

    # The wheel's lowest-level call, so that no Python of ours or theirs runs inside the timing.
    invoke: Callable[[], Any]

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self.held: list[Array] = []
        self.cut_short = 0  # Invokes that a streaming op ended early.

    @abstractmethod
    def write(self, position: int, values: Array) -> None: ...

    @abstractmethod
    def read(self, position: int) -> Array: ...

    def delegation(self) -> dict[str, Any]:
        """What is known of: `partitions` (lists of op indices), `external`, and `complete`."""
        return {}

    def check(self, status: Any) -> None:
        """Called when `invoke` returns something true."""
        raise RuntimeError(f"the invoke returned status {status}")

    def restore(self) -> None:
        """Write the held inputs again: an invoke may have overwritten them."""
        for position, values in enumerate(self.held):
            self.write(position, values)

    def outputs(self) -> list[Array]:
        return [self.read(position) for position in range(len(self.spec.outputs))]

    def time(self, runs: int, seconds: float) -> NDArray[np.int64]:
        """Nanoseconds of each invoke: at least one, until `runs` are done or `seconds` pass."""
        clock, restore, invoke = time.perf_counter_ns, self.restore, self.invoke
        samples = []
        deadline = clock() + int(seconds * 1e9)
        for _ in range(runs):
            restore()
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
