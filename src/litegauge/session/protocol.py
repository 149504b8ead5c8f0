"""What commands can ask of a runtime, wherever it runs.

A new kind of session, such as a board on a serial line, implements these two classes. A method
that is not abstract has a default for a runtime that lacks the ability.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from types import TracebackType
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig


class RunTimes(NamedTuple):
    """The nanoseconds of some runs, by the wall clock and less each one's wait for a CPU.

    `cpu_ns` is None unless one thread does all the work, and the system has a fine CPU clock.
    """

    wall_ns: Array
    cpu_ns: Array | None = None

    @property
    def own_ns(self) -> Array:
        """The times with as little of other programs' in them as can be had."""
        return self.wall_ns if self.cpu_ns is None else self.cpu_ns

    @classmethod
    def joined(cls, parts: Sequence["RunTimes"]) -> "RunTimes":
        """The runs of all parts, in order. There may be none."""
        wall_ns = np.concatenate([np.empty(0, np.int64), *(part.wall_ns for part in parts)])
        cpu_ns = [part.cpu_ns for part in parts if part.cpu_ns is not None]
        return cls(wall_ns, np.concatenate(cpu_ns) if cpu_ns else None)


class CpuUse(NamedTuple):
    """The CPU time that a runtime had, and the wall time in which it had work to do."""

    cpu_ns: int
    wall_ns: int


class Session(ABC):
    """A connection to a running runtime, which holds models and times them by its own clock.

    Use it in a `with` block, and trust its results only after the block: a runtime that has
    corrupted its heap may answer first and crash at exit.

    A command may keep several sessions open, each with several models. Where the runtime has
    room for only one model, the session must swap them as they are used.
    """

    def __init__(self, config: RuntimeConfig) -> None:
        self.config = config

    @property
    @abstractmethod
    def alive(self) -> bool:
        """Whether the session can still be used. Some failures end it, and others do not."""

    @property
    def pid(self) -> int | None:
        """The process on this machine that serves the session, if there is one."""
        return None

    @abstractmethod
    def ready(self) -> None:
        """Wait until the runtime answers. Every other method does so too, if it has to."""

    @abstractmethod
    def machine(self) -> Machine:
        """Describe the machine that the runtime is on. Its GPU is known once a model is loaded."""

    @abstractmethod
    def load(
        self,
        entry: Entry,
        shapes: Sequence[Sequence[int]] | None = None,
        *,
        arena_bytes: int | None = None,
        measure_memory: bool = False,
        delegated: bool = True,
    ) -> "LoadedModel":
        """Load a model and allocate its tensors.

        Args:
            entry: The model, and the subgraph of it to run.
            shapes: The inputs' shapes, if they are not the stored ones.
            arena_bytes: The size of the arena, for a runtime that uses one. By default, ample.
            measure_memory: Note the memory in use before the load, for `LoadedModel.memory`.
            delegated: False keeps all ops from any delegate.
        """

    @abstractmethod
    def close(self) -> None:
        """End the session, and raise RunError unless the runtime ends cleanly."""

    @abstractmethod
    def kill(self) -> None:
        """End the session at once. This never raises, and can be repeated."""

    def cpu_use(self) -> CpuUse | None:
        """The runtime's use of a CPU so far, or None if it shares no CPU."""
        return None

    def pin_cpus(self, count: int) -> None:  # noqa: B027
        """Keep the runtime on `count` CPUs, the same in every session, if the system can."""

    def time_in_turn(
        self, models: Sequence["LoadedModel"], runs: Sequence[int], seconds: float
    ) -> list[RunTimes]:
        """Call `time_runs` on each model for its `runs`, with as little as possible in between."""
        return [model.time_runs(count, seconds) for model, count in zip(models, runs, strict=True)]

    def __enter__(self) -> "Session":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.close()
        finally:
            self.kill()


class Partitioning(Struct, frozen=True):
    """Which ops delegates took at load. A field is None if the runtime does not say."""

    partitions: list[list[int]] | None = None  # The op indices in each delegated partition.
    external: int | None = None  # How many of those, from the first, an external delegate took.
    complete: bool | None = None  # Whether every op was taken.


class ResidentMemory(NamedTuple):
    """The resident bytes of the process that holds a model."""

    before_load: int
    after_load: int
    peak: int


class LoadedModel(ABC):
    """A model in a session. All times are nanoseconds by the runtime's clock."""

    # If the load tells them: the size of the arena, and how much of it the runtime says it uses.
    arena_bytes: int | None = None
    used_bytes: int | None = None

    def __init__(
        self, session: Session, entry: Entry, startup_ns: int, partitioning: Partitioning
    ) -> None:
        self.session = session
        self.entry = entry
        self.startup_ns = startup_ns
        self.partitioning = partitioning
        # The invokes so far that a streaming op ended early, because it had no output yet.
        self.cut_short = 0

    @abstractmethod
    def run(self, cases: Sequence[Sequence[Array]], *, reset: bool = True) -> list[list[Array]]:
        """Invoke once for each case, and return each case's outputs.

        With `reset`, every case starts from the model's initial state.
        """

    @abstractmethod
    def set_inputs(self, inputs: Sequence[Array]) -> None:
        """Set the inputs that `time` and `profile` write before each invoke."""

    @abstractmethod
    def time(self, runs: int, seconds: float = 0.0) -> Array:
        """Time invokes: at least one, and more until `runs` are done or `seconds` have passed."""

    @abstractmethod
    def outputs(self) -> list[Array]:
        """Read the outputs of the last invoke."""

    @abstractmethod
    def reset(self) -> None:
        """Return to the state just after loading. The inputs that were set are kept."""

    @abstractmethod
    def unload(self) -> None:
        """Free the model."""

    def time_runs(self, runs: int, seconds: float = 0.0) -> RunTimes:
        """Like `time`, but with the runs' CPU times too, if the runtime can tell them."""
        return RunTimes(self.time(runs, seconds))

    def profile(self) -> tuple[int, Array]:
        """Invoke once, and return the time of the whole invoke and of each op of the subgraph.

        Only a backend that `has_native_profiler` can.
        """
        raise UsageError(f"{self.session.config.label} has no profiler of its own")

    def memory(self) -> ResidentMemory | None:
        """The memory up to now, if it was loaded with `measure_memory` and the system tells."""
        return None

    def resident_model_bytes(self) -> int | None:
        """How much of the flatbuffer is in memory, if the system tells."""
        return None

    def allocation_log(self) -> list[str]:
        """The lines of TFLite Micro's PrintAllocations, or none if the runtime cannot tell."""
        return []

    @cached_property
    def delegated_ops(self) -> set[int] | None:
        """The indices of the ops that a delegate took, or None if the runtime does not say."""
        partitions = self.partitioning.partitions
        if partitions is None:
            return None
        return {index for partition in partitions for index in partition}
