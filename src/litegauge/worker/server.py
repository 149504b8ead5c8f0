"""Answer the parent's requests, one at a time, until it says to exit or goes away."""

from __future__ import annotations

import gc
import importlib
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from . import frames, machine
from .interpreter import Array, Interpreter, LoadSpec

# The module that holds each backend's interpreter. Only one is ever imported.
_MODULES = {
    "xnnpack": "litert",
    "builtin": "litert",
    "reference": "litert",
    "micro": "micro",
    "compiled": "compiled",
}
_ALARM_GRACE_SECONDS = 5  # The parent's own deadline comes first, and gives the better message.


class Server:
    """Each public method is a request. A generator's items are sent as they come.

    A slot is the number by which the parent refers to a loaded model.
    """

    def __init__(self) -> None:
        self._interpreter_class: Any = None
        self._slots: dict[int, Interpreter] = {}
        self.serving_ns = 0  # The wall time of the requests so far.

    def start(self, backend: str) -> None:
        """Import the backend's runtime."""
        module = importlib.import_module(f".{_MODULES[backend]}", __package__)
        self._interpreter_class = module.INTERPRETER
        gc.freeze()  # Shortens the exit, which the parent waits for.

    def describe(self) -> dict[str, Any]:
        """The facts about this machine and its Python."""
        return machine.describe()

    def memory(self) -> tuple[int, int] | None:
        """This process's resident bytes, now and at their peak."""
        return machine.memory()

    def model_bytes(self, slot: int) -> int | None:
        """The resident bytes of a model's flatbuffer. Of a mapped one, only what was read is."""
        source = self._slots[slot].spec.model
        return machine.mapped_bytes(source) if isinstance(source, str) else len(source)

    def cpu_use(self) -> tuple[int, int]:
        """This process's nanoseconds of CPU time, and of wall time in which it had work."""
        return time.process_time_ns(), self.serving_ns

    def pin(self, count: int) -> list[int] | None:
        """Keep this process on `count` CPUs."""
        return machine.pin(count)

    def load(self, slot: int, spec: dict[str, Any], measure_memory: bool) -> dict[str, Any]:
        """Load a model, and say how long that took and what a delegate did with it."""
        load_spec = LoadSpec(**spec)
        before = None
        if measure_memory:
            machine.reset_peak()
            before = machine.memory()
        start = time.perf_counter_ns()
        interpreter = self._interpreter_class(load_spec)
        startup_ns = time.perf_counter_ns() - start
        after = machine.memory() if measure_memory else None
        self._slots[slot] = interpreter

        resident_bytes = None
        if before and after:
            # A flatbuffer that came down the pipe is the model's memory, not the baseline's.
            sent = len(load_spec.model) if isinstance(load_spec.model, bytes) else 0
            resident_bytes = [before[0] - sent, after[0], before[1]]
        return {
            "startup_ns": startup_ns,
            "partitioning": interpreter.partitioning(),
            "resident_bytes": resident_bytes,
        }

    def unload(self, slot: int) -> None:
        """Free a model."""
        del self._slots[slot]

    def reload(self, slot: int) -> None:
        """Load a model again, because neither runtime's own reset restores resource variables."""
        spec = self._slots[slot].spec
        inputs = self._slots[slot].inputs
        self.unload(slot)
        self._slots[slot] = self._interpreter_class(spec)
        self._slots[slot].inputs = inputs

    def set_inputs(self, slot: int, inputs: list[Array]) -> None:
        """Set the inputs of the invokes to come. Writing them now makes a bad one fail now."""
        self._slots[slot].inputs = inputs
        self._slots[slot].write_inputs()

    def time(self, slot: int, runs: int, seconds: float, with_cpu: bool) -> dict[str, Any]:
        """Time invokes, and count those that a streaming op ended early."""
        interpreter = self._slots[slot]
        interpreter.cut_short = 0
        wall_ns, cpu_ns = interpreter.time(runs, seconds, with_cpu)
        return {"wall_ns": wall_ns, "cpu_ns": cpu_ns, "cut_short": interpreter.cut_short}

    def outputs(self, slot: int) -> list[Array]:
        """The outputs of the last invoke."""
        return self._slots[slot].outputs()

    def time_in_turn(
        self, slots: list[int], runs: list[int], seconds: float, with_cpu: bool
    ) -> dict[str, Any]:
        """Time each model in turn, with no message between them to disturb the caches."""
        turns = [self.time(slot, count, seconds, with_cpu) for slot, count in zip(slots, runs)]
        # Thousands of small arrays would take longer to send than their runs took.
        cpu_ns = [turn["cpu_ns"] for turn in turns if turn["cpu_ns"] is not None]
        return {
            "counts": [len(turn["wall_ns"]) for turn in turns],
            "wall_ns": np.concatenate([turn["wall_ns"] for turn in turns]),
            "cpu_ns": np.concatenate(cpu_ns) if cpu_ns else None,
            "cut_short": [turn["cut_short"] for turn in turns],
        }

    def run(self, slot: int, cases: list[list[Array]], reload: list[bool]) -> Iterator[Any]:
        """Invoke once for each case, after loading the model again where `reload` says so."""
        for inputs, needs_reload in zip(cases, reload):
            if needs_reload:
                self.reload(slot)
            self._slots[slot].inputs = inputs
            cut_short = self.time(slot, 1, 0, with_cpu=False)["cut_short"]
            yield {"outputs": self.outputs(slot), "cut_short": cut_short}

    def print_allocations(self, slot: int) -> None:
        """Have TFLite Micro log its arena's breakdown."""
        interpreter: Any = self._slots[slot]
        interpreter.print_allocations()

    def exit(self) -> None:
        """Free every model. A heap that a kernel corrupted often shows only now."""
        self._slots.clear()


def _listen(requests: queue.SimpleQueue[dict[str, Any]]) -> None:
    """Read on a thread, so that a parent that goes away is noticed even during an invoke."""
    try:
        while True:
            request = frames.receive(sys.stdin.buffer)
            is_last = request["method"] == "exit"
            requests.put(request)
            del request  # Or its arrays would count as the model's memory.
            if is_last:
                return
    except BaseException:
        os._exit(1)


def _alarm(seconds: float) -> None:
    """Have the system kill this process after `seconds`. With 0, cancel that.

    It is the last resort behind ssh, where the parent cannot kill an invoke that holds the GIL.
    """
    if sys.platform != "win32":
        signal.alarm(min(int(seconds) + _ALARM_GRACE_SECONDS, 2**30) if seconds else 0)


def serve(replies: IO[bytes], log_mark: str) -> None:
    """Answer the requests on standard input. `log_mark` ends each one's part of the log."""
    server = Server()
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        request = requests.get()
        start_ns = time.perf_counter_ns()
        try:
            _alarm(request["timeout"])
            value = getattr(server, request["method"])(**request["arguments"])
            if isinstance(value, Iterator):
                for item in value:
                    frames.send(replies, {"item": item})
                    _alarm(request["timeout"])
                value = None
            reply = {"value": value}
        except Exception as error:
            reply = {"error": str(error), "type": type(error).__name__}
        _alarm(0)
        os.write(2, f"{log_mark}\n".encode())
        frames.send(replies, reply)
        server.serving_ns += time.perf_counter_ns() - start_ns
        if request["method"] == "exit":
            return
