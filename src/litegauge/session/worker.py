"""The parent's side of a worker, and of each model loaded in it."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from types import TracebackType
from typing import Any

from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.graph import Graph
from litegauge.results.records import Machine
from litegauge.session import failures, load_spec
from litegauge.session.config import RuntimeConfig
from litegauge.session.machine import local_machine, machine_record
from litegauge.session.process import CHORE_SECONDS, start
from litegauge.worker import frames

_SLOWEST_LINK_BYTES_PER_S = 2**20


class Worker:
    """A process that holds one runtime. It starts at once, and is waited for at first use.

    Use it in a `with` block, and trust its results only after the block: a runtime that has
    corrupted its heap may answer first and crash at exit.
    """

    def __init__(self, config: RuntimeConfig, registerers: Sequence[str] = ()) -> None:
        """`registerers` are C functions of the micro wheel that add custom ops."""
        self.config, self._registerers = config, registerers
        self.alive = True
        self._requests = 0
        self._started = False
        self._slots = itertools.count()
        self._graph: Graph | None = None  # The last one in use, to explain a crash.
        try:
            self._process = start(config.command)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", error)
            hint = "Install the OpenSSH client." if config.host else "Check --python."
            raise UsageError(f"cannot start {config.command[0]}: {reason}", hint) from None
        self.pid = self._process.pid
        self._send("start", {"backend": config.backend}, CHORE_SECONDS)

    def __enter__(self) -> "Worker":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                self.close()
        finally:
            self.kill()

    def ready(self) -> None:
        """Wait until the runtime is imported."""
        if self._started:
            return
        self._started = True
        self._process.expect(CHORE_SECONDS)
        try:
            self._process.await_ready()
            reply = frames.receive(self._process.stdout)
        except EOFError:
            self.alive = False
            code = self._process.wait(5)
            if self._process.timed_out:
                raise failures.timeout(self.config, "starting", CHORE_SECONDS) from None
            raise failures.no_start(self.config, code, self._process.log_of(0)) from None
        self._process.expect(None)
        if "error" in reply:
            host = self.host()
            self.kill()
            raise failures.no_wheel(self.config, reply["error"], host.system, host.machine)

    def host(self) -> Machine:
        if self.config.python or self.config.host:
            return machine_record(self.call("describe", "describing its machine"))
        return local_machine()

    def cpu_ns(self) -> int:
        """The CPU time that the process has had so far."""
        return int(self.call("cpu_time", "reading its clock"))

    def load(
        self,
        entry: Entry,
        shapes: Sequence[Sequence[int]] | None = None,
        *,
        arena_bytes: int | None = None,
        weigh: bool = False,
        delegated: bool = True,
    ) -> "Loaded":
        """Load a model, with its inputs resized to `shapes`. `weigh` measures memory around it."""
        self.ready()
        config = self.config if delegated else self.config.undelegated
        fields = load_spec.make_spec(config, entry, shapes, arena_bytes, self._registerers)
        slot, graph = next(self._slots), entry.model.graph
        transfer = len(fields["model"]) / _SLOWEST_LINK_BYTES_PER_S if self.config.host else 0
        facts = self.call(
            "load", "loading the model", graph, transfer, slot=slot, spec=fields, weigh=weigh
        )
        return Loaded(self, slot, entry, facts)

    def call(
        self,
        method: str,
        phase: str,
        graph: Graph | None = None,
        slack: float = 0.0,
        /,
        **arguments: Any,
    ) -> Any:
        """Make a request, and return its value or the list of its items.

        Work on `graph` may take the target's timeout, plus `slack` seconds, for each item.
        After a RunError the worker can be used again if `alive` is still true.
        """
        self.ready()
        if not self.alive:
            raise RunError(f"the {self.config.label} worker has ended", "Start a new one.")
        self._graph = graph or self._graph
        limit = self.config.timeout if graph else CHORE_SECONDS
        items = []
        try:
            self._process.expect(limit + slack)
            self._send(method, arguments, limit + slack)
            while "item" in (reply := frames.receive(self._process.stdout)):
                items.append(reply["item"])
                self._process.expect(limit + slack)
            self._process.expect(None)
        except EOFError:
            raise self._ended(phase, limit) from None
        except BaseException:
            self.kill()  # Interrupted in the middle of a frame, the stream is of no further use.
            raise
        if "error" in reply:
            reason = reply["error"] or reply["type"]
            raise failures.refusal(self.config, phase, graph, reason, self.log())
        return items or reply["value"]

    def log(self) -> list[str]:
        """What the runtime printed during the last request."""
        return self._process.log_of(self._requests - 1)

    def close(self) -> None:
        """Ask the worker to exit, and raise unless it does so cleanly."""
        if self.alive and self._started:
            self.call("exit", "freeing the model")
            self.alive = False
            if code := self._process.wait(CHORE_SECONDS):
                log = self._process.log_of(self._requests)
                raise failures.death(self.config, "exiting", self._graph, code, log)
        self.kill()

    def kill(self) -> None:
        self.alive = False
        self._process.kill()

    def _send(self, method: str, arguments: dict[str, Any], timeout: float) -> None:
        self._requests += 1
        try:
            request = {"method": method, "arguments": arguments, "timeout": timeout}
            frames.send(self._process.stdin, request)
        except OSError:
            return  # It is dead, which the read that follows will report.

    def _ended(self, phase: str, limit: float) -> LitegaugeError:
        self.alive = False
        code = self._process.wait(5)
        if self._process.timed_out:
            return failures.timeout(self.config, phase, limit)
        return failures.death(self.config, phase, self._graph, code, self.log())


class Loaded:
    """A model in a worker."""

    def __init__(self, worker: Worker, slot: int, entry: Entry, facts: dict[str, Any]) -> None:
        self.worker, self.slot, self.entry = worker, slot, entry
        self.startup_ns: int = facts["startup_ns"]
        self.delegation: dict[str, Any] = facts["delegation"]
        # Resident bytes before and after the load, if it was weighed and the system tells.
        self.baseline_bytes: int | None = facts.get("baseline_bytes")
        self.loaded_bytes: int | None = facts.get("loaded_bytes")
        self.cut_short = 0  # Invokes that a streaming op ended early.
        self._stateful = load_spec.stateful(entry.model.graph)
        self._used = False

    @cached_property
    def taken(self) -> set[int] | None:
        """The ops that a delegate took, or None if the runtime does not list them."""
        partitions = self.delegation.get("partitions")
        return None if partitions is None else {index for each in partitions for index in each}

    def delegates(self, indices: Sequence[int]) -> bool:
        """Whether a slice of these ops needs the delegate, to run as they do in this model.

        Alone, the delegate may take an op that it left here. But it also works inside the
        subgraphs of an op that it left.
        """
        ops = self.entry.subgraph.operators
        return self.taken is None or any(i in self.taken or ops[i].subgraphs for i in indices)

    def call(self, method: str, phase: str, slack: float = 0.0, /, **arguments: Any) -> Any:
        graph = self.entry.model.graph
        return self.worker.call(method, phase, graph, slack, slot=self.slot, **arguments)

    def run(self, cases: Sequence[Sequence[Array]], *, reset: bool = True) -> list[list[Array]]:
        """Each case's outputs. With `reset`, every case starts from the model's initial state."""
        reload = [reset and self._stateful and (self._used or i > 0) for i in range(len(cases))]
        self._used = True
        replies = self.call("run", "running the model", cases=list(cases), reload=reload) or []
        self.cut_short += sum(reply["cut_short"] for reply in replies)
        return [reply["outputs"] for reply in replies]

    def hold(self, inputs: Sequence[Array]) -> None:
        """Set the inputs that are written before each timed run."""
        self.call("hold", "setting the inputs", CHORE_SECONDS, inputs=list(inputs))

    def time(self, runs: int, seconds: float = 0.0) -> Array:
        """Nanoseconds of each invoke: at least one, until `runs` are done or `seconds` pass."""
        self._used = True
        phase, config = "running the model", self.worker.config
        reply = self.call("time", phase, seconds, runs=runs, seconds=seconds)
        samples: Array = reply["samples"]
        if samples.max() > config.timeout * 1e9:
            raise failures.timeout(config, phase, config.timeout)
        self.cut_short += reply["cut_short"]
        return samples

    def outputs(self) -> list[Array]:
        return list(self.call("outputs", "reading the outputs", CHORE_SECONDS))

    def reset(self) -> None:
        """Return to the state just after loading. Held inputs are kept."""
        self.call("reload", "loading the model")
        self._used = False

    def unload(self) -> None:
        self.call("unload", "freeing the model")
