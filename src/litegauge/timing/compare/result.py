"""What `compare` returns."""

from typing import Any

import msgspec

from litegauge.hardware.estimate import Estimate
from litegauge.results.records import Gate, Machine, ModelInfo, Notice, Record, Result
from litegauge.results.table import MainTable
from litegauge.timing.compare.gate import judge, narrowing_step, why_undecided
from litegauge.timing.compare.ratio import Verdict
from litegauge.timing.memory import Memory

_COLUMNS = (
    "a.model.name as a_model",
    "b.model.name as b_model",
    "a.label as a_label",
    "b.label as b_label",
    "a.median_ns as a_median_ns",
    "b.median_ns as b_median_ns",
    "ratio",
    "ratio_low",
    "ratio_high",
    "verdict",
    "gate",
    "b.estimate.target as estimated_for",
)


class Side(Record, frozen=True, kw_only=True):
    """Side A or B of a comparison. `host` is the machine that ran it.

    `median_ns` is the median of `process_medians_ns`. Those are of fresh loads, on a backend that
    has no fresh processes. With an `estimate` nothing ran, and `median_ns` is its latency.
    """

    model: ModelInfo
    label: str
    settings: dict[str, Any]
    host: Machine
    median_ns: float
    process_medians_ns: list[float]
    memory: Memory | None
    estimate: Estimate | None = None
    arena_used_bytes: int | None = None  # On a board.


class OperatorChange(Record, frozen=True):
    """How the time of one op changed from A to B.

    An op's time is its share of its side's median. A side that lacks the op has a null index and
    time. The time is also null if the op could not be timed alone.
    """

    name: str
    a_index: int | None
    b_index: int | None
    a_ns: float | None
    b_ns: float | None
    change_ns: float


class Agreement(Record, frozen=True):
    """Whether A and B gave the same outputs on a few cases.

    They agree if they are within one quantization step, or 0.1% of a float output's largest value.
    A side that computes in float16 is allowed its rounding too.
    `agree` is null if they could not be compared, and `note` says why. `max_error` is in real
    units, and null where that has no meaning.
    """

    agree: bool | None
    identical: bool = False
    max_error: float | None = None
    cases: int = 0
    note: str | None = None


class BenchmarkChange(Record, frozen=True, kw_only=True):
    """A row that two saved results both have. `name` is its model's, without the common folder."""

    name: str
    a: Side
    b: Side
    ratio: float
    ratio_low: float
    ratio_high: float
    verdict: Verdict
    gate: Gate | None


class CompareResult(Result, frozen=True, kw_only=True):
    """Whether B is faster or slower than A.

    `ratio` is B's time over A's. It lies from `ratio_low` to `ratio_high` with `confidence`, which
    is null if that interval is only a fixed allowance. `interleaved` is false for saved results,
    and on boards. `regression` says that B is surely slower, and by more than `fail_if_slower`.
    `gate` is then "failed"; it is "passed" if the timings rule such a slowdown out, else
    "undecided", and null without `fail_if_slower`. `operators` is null without `by_op`.
    `is_cpu_time` says that the times leave out any wait for a CPU, which changes nothing on an idle
    machine. `shared_process` says that each process held both sides.

    Saved results of several rows give `benchmarks`, which is otherwise empty. `gate` is then over
    all rows, `confidence` holds for all their intervals together, and the other keys are those of
    the worst row. `only_in_a` and `only_in_b` name the rows that have no counterpart.
    """

    ratio: float
    ratio_low: float
    ratio_high: float
    verdict: Verdict
    confidence: float | None
    interleaved: bool
    is_cpu_time: bool = False
    shared_process: bool = False
    regression: bool
    gate: Gate | None = None
    a: Side
    b: Side
    outputs: Agreement
    operators: list[OperatorChange] | None
    benchmarks: list[BenchmarkChange] = msgspec.field(default_factory=list)
    only_in_a: list[str] = msgspec.field(default_factory=list)
    only_in_b: list[str] = msgspec.field(default_factory=list)

    def __post_init__(self) -> None:
        # The gate and its warning follow from the other fields. So they are made here, and a saved
        # result that lacks the key gets them too.
        limit = self.settings.get("fail_if_slower")
        if limit is None:
            return
        warnings = [warning for warning in self.warnings if warning.code != "gate-unsure"]
        gate = judge(limit, highest_ratio(self), self.regression, warnings)
        if gate == "undecided":
            processes = self.settings.get("processes")
            narrowing = narrowing_step(self.is_live, processes, self.a.estimate is not None)
            reason = why_undecided(highest_ratio(self), warnings, narrowing)
            warnings.append(Notice("gate-unsure", f"The gate is undecided: {reason}"))
        msgspec.structs.force_setattr(self, "gate", gate)
        msgspec.structs.force_setattr(self, "warnings", warnings)

    @property
    def is_live(self) -> bool:
        """Whether the models ran for this comparison, so that more time would narrow it."""
        limits = (self.settings.get("processes"), self.settings.get("max_time_s"))
        return self.interleaved or limits != (None, None)

    @property
    def exit_code(self) -> int:
        """1 for a regression, or for an undecided gate with `fail_if_unsure`; else 0."""
        if self.gate == "undecided" and self.settings.get("fail_if_unsure"):
            return 1
        return int(self.regression)

    def _table(self) -> MainTable:
        return MainTable(self.benchmarks or [self], _COLUMNS)


def highest_ratio(result: CompareResult) -> float:
    """The top of the ratio's interval, or the highest among several rows."""
    return max((row.ratio_high for row in result.benchmarks), default=result.ratio_high)
