"""Drive TFLite Micro one step at a time, as its own MicroBenchmarkRunner does."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import TracebackType

import numpy as np
from numpy.typing import ArrayLike

from litegauge.backends import MICRO
from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.micro.op_events import OpEvent, SliceProfiler, op_events
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port, find, select
from litegauge.model.file import Model, ModelLike
from litegauge.session.allocations import Allocations, read_allocations, used_arena_bytes
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import MAX_ARENA_BYTES
from litegauge.session.opening import open_session
from litegauge.tensors import glibc_rand
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.bind import bind
from litegauge.tensors.formats.read import Item
from litegauge.units import parse_bytes

_RAND_TYPES = ("int8", "uint8", "int16", "uint16")  # What MicroBenchmarkRunner can fill.


class MicroRunner:
    """A model loaded in TFLite Micro, in a process of its own or on a board.

        with MicroRunner("model.tflite", "64KiB") as runner:
            runner.set_random_input(seed=1)
            nanoseconds = runner.run()
            print(runner.output(), runner.allocations())

    Inputs start as zeros. They are written again before each run, as an invoke may overwrite them.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a Model.
        arena_bytes: The size of the arena, as bytes or as text like "64KiB". By default, ample.
        profiler: A function that is called after each run, once for each op, with an event that
            has the op's `index`, `name` and `duration_ns`. The tflite-micro package has no hook
            for that, so each op is timed as a slice on the same inputs, outside the run's time.
            On a board, the events are those of TFLite Micro's own profiler hook.
        registerers: The names of C functions in the tflite-micro package that add custom ops.
        python: The Python interpreter whose tflite-micro package runs the model.
        host: The ssh address of another machine to run on.
        port: The serial port of a board to run on, which has the runner that `firmware` writes.
        baud: The port's speed (default: 115200).
        timeout: The limit for one load or one invoke, in seconds or as text like "500ms".

    Raises:
        UsageError: An argument is bad, or the tflite-micro package is not installed.
        RunError: TFLite Micro cannot load the model, for instance because the arena is too small.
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
        port: str | None = None,
        baud: int | None = None,
        timeout: float | str | None = None,
    ) -> None:
        self._entry = select(Model(model))
        arena_size = None if arena_bytes is None else _arena_size(arena_bytes)
        place = {"python": python, "host": host, "port": port, "baud": baud}
        config = RuntimeConfig.of({"backend": MICRO.name, "timeout": timeout, **place})
        if config.port and registerers:
            hint = "Add custom ops to litegauge_ops.h in the firmware."
            raise UsageError("registerers do not apply to the board at a port", hint)
        config = replace(config, tuning={"registerers": list(registerers)})
        self._session = open_session(config)
        weakref.finalize(self, self._session.kill)
        try:
            self._loaded = self._session.load(self._entry, arena_bytes=arena_size)
            self._inputs = [
                np.zeros(port.tensor.shape, dtypes.numpy_type(port.tensor.type))
                for port in self._entry.inputs
            ]
        except BaseException:
            self._session.kill()
            raise
        self._has_new_inputs = True  # Which the runtime has not been sent yet.
        self._has_outputs = False
        self._profiler = profiler
        self._slice_profiler = SliceProfiler(self._loaded)

    @property
    def num_inputs(self) -> int:
        """The number of the model's inputs."""
        return len(self._entry.inputs)

    @property
    def num_outputs(self) -> int:
        """The number of the model's outputs."""
        return len(self._entry.outputs)

    @property
    def arena_used_bytes(self) -> int:
        """How much of the arena TFLite Micro says it uses. An arena may have to be larger."""
        return used_arena_bytes(self._loaded)

    def set_input(self, data: ArrayLike | bytes, index: int | str = 0) -> None:
        """Set one input for the runs that follow.

        Args:
            data: The values as the tensor stores them, so already quantized, or their raw bytes.
            index: The input's position or name.

        Raises:
            UsageError: There is no such input, or `data` is not one case of it.
        """
        port = find(self._entry.inputs, index, "set_input")
        if isinstance(data, bytes | bytearray | memoryview):
            item = Item.of_bytes("the given data", bytes(data))
        else:
            item = Item.of_array("the given data", np.asarray(data))
        cases = bind(item, port, port.tensor.shape, quantize=False)
        if len(cases) != 1:
            raise UsageError(f"{port} takes one case, but the given data holds {len(cases):,}")
        self._store_input(port, cases[0, ...])

    def set_random_input(self, seed: int, index: int | str = 0) -> None:
        """Fill one input with random values for the runs that follow.

        8- and 16-bit integers get the values that MicroBenchmarkRunner gets on glibc. It cannot
        fill other types, so those are generated as by `litegauge.inputs`.

        Args:
            seed: The same seed gives the same values.
            index: The input's position or name.

        Raises:
            UsageError: There is no such input.
        """
        port = find(self._entry.inputs, index, "set_random_input")
        tensor = port.tensor
        if tensor.type in _RAND_TYPES:
            # rand() modulo the type's range, wrapped into the type, is its low bits.
            values = glibc_rand.rand(seed, tensor.count).astype(tensor.type)
        else:
            values = Feed(self._entry.model, seed=seed).case(0)[port.position]
        self._store_input(port, values)

    def run(self) -> int:
        """Invoke the model once, and then call the profiler if there is one.

        Returns:
            The nanoseconds that the invoke took.

        Raises:
            RunError: The invoke failed, crashed or timed out.
        """
        if self._has_new_inputs:
            self._loaded.set_inputs(self._inputs)
            self._has_new_inputs = False
        self._has_outputs = False
        if self._profiler and self._session.config.capabilities.has_native_profiler:
            elapsed, op_times = self._loaded.profile()
            durations = dict(enumerate(op_times.tolist()))
        else:
            elapsed = int(self._loaded.time(1)[0])
            durations = None
        self._has_outputs = True
        if self._profiler:
            if durations is None:
                durations = self._slice_profiler.durations_ns(self._inputs)
            for event in op_events(self._entry, durations):
                self._profiler(event)
        return elapsed

    def outputs(self) -> list[Array]:
        """Return all outputs of the last run, as their tensors store them.

        Raises:
            UsageError: No run has succeeded since the load, the last reset or the last failure.
        """
        if not self._has_outputs:
            raise UsageError("there are no outputs yet", "Call run() first.")
        return self._loaded.outputs()

    def output(self, index: int | str = 0) -> Array:
        """Return one output of the last run, as its tensor stores it.

        Args:
            index: The output's position or name.

        Raises:
            UsageError: There is no such output, or there are no outputs yet.
        """
        outputs = self.outputs()
        return outputs[find(self._entry.outputs, index, "output").position]

    def reset(self) -> None:
        """Return variable tensors, resource variables and ops to their state at load."""
        self._loaded.reset()
        self._has_outputs = False

    def allocations(self) -> Allocations:
        """Return the arena's bytes in use. `str()` of them is the text of PrintAllocations.

        Raises:
            UsageError: The model is on a board, which tells only `arena_used_bytes`.
        """
        if self._session.config.port:
            raise UsageError("a board does not record its allocations", "Read arena_used_bytes.")
        return read_allocations(self._loaded)

    def close(self) -> None:
        """End the process, or give up the port.

        Raises:
            RunError: The process turns out to have corrupted its memory.
        """
        self._session.close()

    def __enter__(self) -> "MicroRunner":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._session.__exit__(kind, error, trace)

    def _store_input(self, port: Port, values: Array) -> None:
        self._inputs[port.position] = np.array(values, order="C").reshape(port.tensor.shape)
        self._has_new_inputs = True
        self._slice_profiler.expect_new_inputs()


def _arena_size(asked: int | str) -> int:
    size = parse_bytes(asked)
    if not 0 < size <= MAX_ARENA_BYTES:
        raise UsageError(f"an arena must have 1 to {MAX_ARENA_BYTES:,} bytes, not {size:,}")
    return size
