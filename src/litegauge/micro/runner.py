"""Drive TFLite Micro one step at a time, as upstream's MicroBenchmarkRunner does."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import TracebackType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.micro.allocations import Allocations, read_allocations
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port, find, select
from litegauge.model.file import Model, ModelLike
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import MAX_ARENA_BYTES
from litegauge.session.opening import open_session
from litegauge.session.slice_timing import SliceTimer
from litegauge.tensors import glibc_rand
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.bind import bind
from litegauge.tensors.formats.read import Item
from litegauge.units import parse_bytes


class OpEvent(NamedTuple):
    """One op of one run. Of ops that share a resource, the first has the time of them all."""

    index: int  # type: ignore[assignment]
    name: str
    duration_ns: int | None


class MicroRunner:
    """A model loaded in TFLite Micro, in a process of its own.

        with MicroRunner("model.tflite", "64KiB") as runner:
            runner.set_random_input(seed=1)
            nanoseconds = runner.run()
            print(runner.output(), runner.allocations())

    Without `arena_bytes` the arena is ample. `registerers` are C functions of the wheel that add
    custom ops. Inputs start as zeros, and are written again before each run. After each run,
    `profiler` is called with an OpEvent for each op. The wheel has no hook for that, so the op is
    timed as a slice on the same inputs, outside the run's own time.
    """

    def __init__(
        self,
        model: ModelLike,
        arena_bytes: int | str | None = None,
        *,
        profiler: Callable[[OpEvent], object] | None = None,
        registerers: Sequence[str] = (),
        python: PathLike | None = None,
        host: str | None = None,
        timeout: float | str | None = None,
    ) -> None:
        self._entry = select(Model(model))
        arena = None if arena_bytes is None else parse_bytes(arena_bytes)
        if arena is not None and not 0 < arena <= MAX_ARENA_BYTES:
            raise UsageError(f"an arena must have 1 to {MAX_ARENA_BYTES:,} bytes, not {arena:,}")
        options = {"backend": "micro", "python": python, "host": host, "timeout": timeout}
        config = replace(RuntimeConfig.of(options), tuning={"registerers": list(registerers)})
        self._session = open_session(config)
        weakref.finalize(self, self._session.kill)
        try:
            self._loaded = self._session.load(self._entry, arena_bytes=arena)
            self._inputs = [
                np.zeros(port.tensor.shape, dtypes.numpy_type(port.tensor.type))
                for port in self._entry.inputs
            ]
        except BaseException:
            self._session.kill()
            raise
        self._is_held = self._has_run = False
        self._profiler = profiler
        self._parts: SliceTimer | None = None

    @property
    def num_inputs(self) -> int:
        return len(self._entry.inputs)

    @property
    def num_outputs(self) -> int:
        return len(self._entry.outputs)

    def set_input(self, data: ArrayLike | bytes, index: int | str = 0) -> None:
        """Set an input, by position or name, from its stored values or its raw bytes."""
        port = find(self._entry.inputs, index, "set_input")
        is_raw = isinstance(data, bytes | bytearray | memoryview)
        content = bytes(data) if is_raw else (np.asarray(data),)  # type: ignore[arg-type]
        cases = bind(Item("the given data", None, content), port, port.tensor.shape, quantize=False)
        if len(cases) != 1:
            raise UsageError(f"{port} takes one case, but the given data holds {len(cases):,}")
        self._set(port, cases[0, ...])

    def set_random_input(self, seed: int, index: int | str = 0) -> None:
        """Fill an input. 8- and 16-bit integers get the values that upstream's runner gets on
        glibc. Upstream cannot fill other types, so they are generated as for `inputs`."""
        port = find(self._entry.inputs, index, "set_random_input")
        tensor = port.tensor
        if tensor.type in ("int8", "uint8", "int16", "uint16"):
            # rand() modulo the type's range, wrapped into the type, is its low bits.
            self._set(port, glibc_rand.rand(seed, tensor.count).astype(tensor.type))
        else:
            self._set(port, Feed(self._entry.model, seed=seed).case(0)[port.position])

    def run(self) -> int:
        """Invoke once, and return the nanoseconds that it took."""
        if is_new := not self._is_held:
            self._loaded.set_inputs(self._inputs)
        self._is_held, self._has_run = True, False
        elapsed = int(self._loaded.time(1)[0])
        self._has_run = True
        if self._profiler:
            for event in self._events(is_new):
                self._profiler(event)
        return elapsed

    def outputs(self) -> list[Array]:
        if not self._has_run:
            raise UsageError("there are no outputs yet", "Call run() first.")
        return self._loaded.outputs()

    def output(self, index: int | str = 0) -> Array:
        return self.outputs()[find(self._entry.outputs, index, "output").position]

    def reset(self) -> None:
        """Return variable tensors, resource variables and ops to their state at load."""
        self._loaded.reset()
        self._has_run = False

    def allocations(self) -> Allocations:
        """The arena's bytes in use on this machine. `str()` of it is upstream's text."""
        return read_allocations(self._loaded)

    def close(self) -> None:
        """End the process. This raises RunError if it turns out to have corrupted its memory."""
        self._session.close()

    def __enter__(self) -> "MicroRunner":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._session.__exit__(kind, error, trace)

    def _events(self, is_new: bool) -> list[OpEvent]:
        if self._parts is None:
            self._parts = SliceTimer(self._loaded)
            self._parts.load(self._inputs)
        elif is_new:
            self._parts.set_inputs(self._inputs)
        *times, floor = (int(each[-1]) for each in self._parts.time(2, 0.002, with_whole=False))
        firsts = (part.indices[0] for part in self._parts.slices)
        found = {index: max(ns - floor, 0) for index, ns in zip(firsts, times, strict=True)}
        operators = self._entry.subgraph.operators
        return [OpEvent(index, op.name, found.get(index)) for index, op in enumerate(operators)]

    def _set(self, port: Port, values: Array) -> None:
        self._inputs[port.position] = np.array(values, order="C").reshape(port.tensor.shape)
        self._is_held = False
