"""The session protocol, as requests to a worker."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from msgspec import structs

from litegauge.errors import RunError
from litegauge.model.analysis.state import is_stateful
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.results.records import Adapter, Machine
from litegauge.session import failures
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import FREEING, LOADING, RUNNING, Activity
from litegauge.session.limits import check_loadable
from litegauge.session.model_failures import with_all_missing_ops, with_shape_advice
from litegauge.session.protocol import (
    CpuUse,
    LoadedModel,
    Partitioning,
    ResidentMemory,
    RunTimes,
    Session,
)
from litegauge.session.python_worker.connection import Connection
from litegauge.session.python_worker.load_spec import load_spec
from litegauge.session.python_worker.process import CHORE_SECONDS
from litegauge.session.python_worker.relay import LinePrinter
from litegauge.session.runtime_log import selected_adapter

_READING_MEMORY = Activity("other", "reading its memory")


class WorkerSession(Session):
    """A session with a fresh worker process. A `relay` is given what the runtime prints."""

    def __init__(self, config: RuntimeConfig, relay: LinePrinter | None = None) -> None:
        super().__init__(config)
        self.connection = Connection(config, relay)
        self._slots = itertools.count()
        self._adapter = Adapter() if config.uses_gpu else None

    @property
    def alive(self) -> bool:
        return self.connection.alive

    @property
    def pid(self) -> int | None:
        return self.connection.pid

    def ready(self) -> None:
        self.connection.ready()

    def machine(self) -> Machine:
        return structs.replace(self.connection.machine(), adapter=self._adapter)

    def load(
        self,
        entry: Entry,
        shapes: Sequence[Sequence[int]] | None = None,
        *,
        arena_bytes: int | None = None,
        measure_memory: bool = False,
        delegated: bool = True,
    ) -> LoadedModel:
        self.ready()
        config = self.config if delegated else self.config.undelegated
        try:
            return self._load(config, entry, shapes, arena_bytes, measure_memory)
        except RunError as error:
            complete = with_all_missing_ops(error, config, entry, partial(WorkerSession, config))
            raise with_shape_advice(complete, config, entry, shapes) from None

    def _load(
        self,
        config: RuntimeConfig,
        entry: Entry,
        shapes: Sequence[Sequence[int]] | None,
        arena_bytes: int | None,
        measure_memory: bool,
    ) -> LoadedModel:
        check_loadable(config, entry, shapes)
        transport = self.connection.transport
        spec = load_spec(config, transport, entry, shapes, arena_bytes)
        slot = next(self._slots)
        arguments = {"slot": slot, "spec": vars(spec), "measure_memory": measure_memory}
        transfer = transport.transfer_seconds(len(spec.model))
        try:
            reply = self.connection.request("load", arguments, LOADING, entry.model.graph, transfer)
        finally:
            self._check_adapter()  # A wrong adapter is the news, even if the load failed.
        return _WorkerModel(self, entry, shapes, slot, reply)

    def _check_adapter(self) -> None:
        """Note the adapter, which only the log of the first load names, and refuse a wrong one."""
        if self._adapter is not None:
            self._adapter = selected_adapter(self.connection.log()) or self._adapter
            failures.check_adapter(self.config, self._adapter)

    def close(self) -> None:
        self.connection.close()

    def kill(self) -> None:
        self.connection.kill()

    def cpu_use(self) -> CpuUse:
        return CpuUse(
            *self.connection.request("cpu_use", {}, Activity("other", "reading its clock"))
        )

    def pin_cpus(self, count: int) -> None:
        self.connection.request("pin", {"count": count}, Activity("other", "choosing its CPUs"))

    def time_in_turn(
        self, models: Sequence[LoadedModel], runs: Sequence[int], seconds: float
    ) -> list[RunTimes]:
        slots = [cast(_WorkerModel, model).slot for model in models]
        with_cpu = self.config.works_on_one_thread
        arguments = {"slots": slots, "runs": runs, "seconds": seconds, "with_cpu": with_cpu}
        # The models are the slices of one, or two rivals, so this lasts about a few invokes.
        extra_seconds = 3 * self.config.timeout + seconds * len(slots)
        activity = Activity("invoke", "timing models in turn")
        graph = models[-1].entry.model.graph
        reply = self.connection.request("time_in_turn", arguments, activity, graph, extra_seconds)
        for model, cut_short in zip(models, reply["cut_short"], strict=True):
            model.cut_short += cut_short
        wall_ns = reply["wall_ns"]
        cpu_ns = reply["cpu_ns"]
        return [
            RunTimes(wall_ns[start:end], None if cpu_ns is None else cpu_ns[start:end])
            for start, end in itertools.pairwise(itertools.accumulate(reply["counts"], initial=0))
        ]


class _WorkerModel(LoadedModel):
    """A model in a worker, which knows it by the number of its slot."""

    def __init__(
        self,
        session: WorkerSession,
        entry: Entry,
        shapes: Sequence[Sequence[int]] | None,
        slot: int,
        reply: dict[str, Any],
    ) -> None:
        super().__init__(session, entry, reply["startup_ns"], Partitioning(**reply["partitioning"]))
        self.slot = slot
        self._shapes = shapes
        self._connection = session.connection
        # Before the load, after it, and at the peak before it.
        self._resident: list[int] | None = reply["resident_bytes"]
        self._is_stateful = is_stateful(entry.model.graph)
        self._has_run = False

    def run(self, cases: Sequence[Sequence[Array]], *, reset: bool = True) -> list[list[Array]]:
        reload = [reset and self._is_stateful] * len(cases)
        if cases and not self._has_run:
            reload[0] = False
        self._has_run = True
        replies = self._request("run", RUNNING, cases=list(cases), reload=reload) or []
        self.cut_short += sum(reply["cut_short"] for reply in replies)
        return [reply["outputs"] for reply in replies]

    def set_inputs(self, inputs: Sequence[Array]) -> None:
        activity = Activity("other", "setting the inputs")
        self._request("set_inputs", activity, CHORE_SECONDS, inputs=list(inputs))

    def time(self, runs: int, seconds: float = 0.0) -> Array:
        return self.time_runs(runs, seconds).wall_ns

    def time_runs(self, runs: int, seconds: float = 0.0) -> RunTimes:
        self._has_run = True
        config = self.session.config
        with_cpu = config.works_on_one_thread
        reply = self._request(
            "time", RUNNING, seconds, runs=runs, seconds=seconds, with_cpu=with_cpu
        )
        times = RunTimes(reply["wall_ns"], reply["cpu_ns"])
        if times.wall_ns.max() > config.timeout * 1e9:
            raise failures.timeout(config, RUNNING, config.timeout)
        self.cut_short += reply["cut_short"]
        return times

    def outputs(self) -> list[Array]:
        return list(
            self._request("outputs", Activity("other", "reading the outputs"), CHORE_SECONDS)
        )

    def reset(self) -> None:
        self._request("reload", LOADING)
        self._has_run = False

    def unload(self) -> None:
        self._request("unload", FREEING)

    def memory(self) -> ResidentMemory | None:
        if self._resident is None:
            return None
        before, after, old_peak = self._resident
        now, peak = self._connection.request("memory", {}, _READING_MEMORY)
        if peak <= old_peak:  # Only Linux can forget a peak that is not the model's.
            peak = now
        return ResidentMemory(before, after, max(peak, after))

    def resident_model_bytes(self) -> int | None:
        if self.session.config.capabilities.runtime.uses_arena:
            return self.entry.model.size_bytes  # Its package reads the file, and maps nothing.
        count: int | None = self._request("model_bytes", _READING_MEMORY, CHORE_SECONDS)
        return count

    def allocation_log(self) -> list[str]:
        self._request("print_allocations", Activity("other", "printing its allocations"))
        return self._connection.log()

    def _request(
        self, method: str, activity: Activity, extra_seconds: float = 0.0, /, **arguments: Any
    ) -> Any:
        arguments["slot"] = self.slot
        graph = self.entry.model.graph
        try:
            return self._connection.request(method, arguments, activity, graph, extra_seconds)
        except RunError as error:
            raise with_shape_advice(error, self.session.config, self.entry, self._shapes) from None
