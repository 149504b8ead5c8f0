"""Answer the parent's requests, one at a time, until it says to exit or goes away."""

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

from . import frames, machine
from .runtime import Array, Runtime, Spec

_MODULES = {"micro": "micro", "compiled": "compiled"}


class Server:
    """Each public method is a request. A generator's items are sent as they come."""

    def __init__(self) -> None:
        self._kind: Any = None
        self._slots: dict[int, Runtime] = {}

    def start(self, backend: str) -> None:
        module = importlib.import_module(f".{_MODULES.get(backend, 'litert')}", __package__)
        self._kind = module.RUNTIME
        gc.freeze()  # Shortens the exit, which the parent waits for.

    def describe(self) -> dict[str, Any]:
        return machine.describe()

    def memory(self) -> tuple[int, int] | None:
        return machine.memory()

    def cpu_time(self) -> int:
        return time.process_time_ns()

    def pin(self, count: int) -> list[int] | None:
        return machine.pin(count)

    def load(self, slot: int, spec: dict[str, Any], weigh: bool) -> dict[str, Any]:
        wanted = Spec(**spec)
        if weigh:
            machine.reset_peak()
        before = machine.memory() if weigh else None
        start = time.perf_counter_ns()
        runtime = self._slots[slot] = self._kind(wanted)
        startup_ns = time.perf_counter_ns() - start
        after = machine.memory() if weigh else None
        facts = {"startup_ns": startup_ns, "delegation": runtime.delegation()}
        if before and after:
            # A flatbuffer that came down the pipe is the model's memory, not the baseline's.
            sent = len(wanted.model) if isinstance(wanted.model, bytes) else 0
            facts |= {"baseline_bytes": before[0] - sent, "loaded_bytes": after[0]}
        return facts

    def unload(self, slot: int) -> None:
        del self._slots[slot]

    def reload(self, slot: int) -> None:
        """Neither runtime's own reset restores resource variables, so load the model again."""
        spec, held = self._slots[slot].spec, self._slots.pop(slot).held
        self._slots[slot] = self._kind(spec)
        self._slots[slot].held = held

    def hold(self, slot: int, inputs: list[Array]) -> None:
        self._slots[slot].held = inputs
        self._slots[slot].restore()

    def time(self, slot: int, runs: int, seconds: float) -> dict[str, Any]:
        runtime = self._slots[slot]
        runtime.cut_short = 0
        return {"samples": runtime.time(runs, seconds), "cut_short": runtime.cut_short}

    def outputs(self, slot: int) -> list[Array]:
        return self._slots[slot].outputs()

    def sweep(self, slots: list[int], runs: int, seconds: float) -> list[Array]:
        """Time each model in turn, with no message between them to disturb the caches."""
        return [self._slots[slot].time(runs, seconds) for slot in slots]

    def run(self, slot: int, cases: list[list[Array]], reload: list[bool]) -> Iterator[Any]:
        for inputs, fresh in zip(cases, reload, strict=True):
            if fresh:
                self.reload(slot)
            self._slots[slot].held = inputs
            cut_short = self.time(slot, 1, 0)["cut_short"]
            yield {"outputs": self.outputs(slot), "cut_short": cut_short}

    def print_allocations(self, slot: int) -> None:
        runtime: Any = self._slots[slot]
        runtime.print_allocations()

    def exit(self) -> None:
        # A heap that a kernel corrupted often shows only now, so the parent waits for this.
        self._slots.clear()


def _listen(requests: "queue.SimpleQueue[dict[str, Any]]") -> None:
    """Read on a thread, so that a parent that goes away is noticed even during an invoke."""
    try:
        while True:
            request = frames.receive(sys.stdin.buffer)
            last = request["method"] == "exit"
            requests.put(request)
            del request
            if last:
                return
    except BaseException:
        os._exit(1)


def _alarm(seconds: float) -> None:
    """The last resort behind ssh, where the parent cannot kill an invoke that holds the GIL."""
    if sys.platform != "win32":
        signal.alarm(min(int(seconds) + 5, 2**30) if seconds else 0)


def serve(replies: IO[bytes], log_mark: str) -> None:
    server = Server()
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        request = requests.get()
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
        if request["method"] == "exit":
            return
