"""What `profile` returns."""

from litegauge.hardware.estimate import Estimate
from litegauge.results.records import Machine, Record, Result
from litegauge.results.table import MainTable

RUNS_ONCE = "unpacks constant weights only once, so it costs nothing"  # An op's `note`.


class OperatorTime(Record, frozen=True, kw_only=True):
    """The time and the work of one op.

    Shares are of the rows' sum, and accumulate in the order of the rows. `macs` counts
    multiply-accumulates. `moved_bytes` is the op's inputs, weights and outputs, each counted once.
    Only a device log gives `ticks`. Only an estimate gives `cycles`, and its times are estimates.

    Of ops that can only be timed together, the first holds the time and lists the others in
    `timed_with`. They list the first, and have a null time. So has an op that could not be timed,
    and its `note` says why. An op that unpacks constant weights only once has a time of 0.
    """

    index: int
    name: str
    median_ns: float | None
    share: float
    cumulative_share: float = 0.0
    macs: int | None
    macs_per_s: float | None
    moved_bytes: int
    delegated: bool | None
    ticks: float | None
    timed_with: list[int]
    note: str | None
    cycles: int | None = None

    @property
    def has_cost(self) -> bool:
        """Whether the op has a time, ticks or cycles of its own."""
        return any(cost is not None for cost in (self.median_ns, self.ticks, self.cycles))


class TypeTime(Record, frozen=True):
    """The totals of one type of op. Ops of several types that were timed together count as one."""

    name: str
    count: int
    sum_ns: float | None
    share: float
    macs: int | None


class ProfileResult(Result, frozen=True, kw_only=True):
    """The time of each op of a model, and of each type of op.

    `total_ns` is the whole model's median, and `sum_ns` the sum of the rows. `call_floor_ns` is
    what a call from Python costs: it is subtracted from each row, but not from `total_ns`.
    `is_cpu_time` says that the times leave out any wait for a CPU, which changes nothing on an
    idle machine. `runtime_host` is the machine that ran the model.

    From a device log there is no `runtime_host`, and without a tick rate there are no times. The
    same holds for an `estimate`, which needs a clock.
    """

    label: str
    runtime_host: Machine | None
    total_ns: float | None
    sum_ns: float | None
    runs: int
    call_floor_ns: float | None = None
    is_cpu_time: bool = False
    total_ticks: float | None = None
    tick_rate_hz: float | None = None
    operators: list[OperatorTime]
    types: list[TypeTime]
    estimate: Estimate | None = None

    def _table(self) -> MainTable:
        # Users' files have these columns in this order, so a new field goes last.
        return MainTable(self.operators, OperatorTime.__struct_fields__)
