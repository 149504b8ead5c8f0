"""What `profile` returns."""

from litegauge.results.records import Machine, Record, Result


class OperatorTime(Record, frozen=True, kw_only=True):
    """One op. Shares are of the rows' sum, and accumulate in the order of the rows.

    Ops that can only be timed together list each other in `timed_with`. The first of them holds
    the time; the others, and an op that could not be timed (see `note`), have null.
    """

    index: int
    name: str
    median_ns: float | None
    share: float
    cumulative_share: float = 0.0
    macs: int | None
    macs_per_s: float | None
    moved_bytes: int  # Its inputs, weights and outputs, each counted once.
    delegated: bool | None
    ticks: float | None  # Only from a device log.
    timed_with: list[int]
    note: str | None


class TypeTime(Record, frozen=True):
    """The ops of one type together. Ops of several types that were timed as one are one type."""

    name: str
    count: int
    sum_ns: float | None
    share: float
    macs: int | None


class ProfileResult(Result, frozen=True, kw_only=True):
    """`total_ns` is the whole model's median, and `sum_ns` the sum of the rows.

    From a device log there is no `runtime_host`, and without a tick rate there are no times.
    """

    label: str
    runtime_host: Machine | None
    total_ns: float | None
    sum_ns: float | None
    runs: int
    call_floor_ns: float | None = None  # Subtracted from each row, but not from `total_ns`.
    total_ticks: float | None = None
    tick_rate_hz: float | None = None
    operators: list[OperatorTime]
    types: list[TypeTime]
