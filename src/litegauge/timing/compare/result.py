"""What `compare` returns."""

from typing import Any

from litegauge.results.records import Machine, ModelInfo, Record, Result
from litegauge.timing.compare.ratio import Verdict
from litegauge.timing.memory import Memory


class Side(Record, frozen=True, kw_only=True):
    """A or B. `median_ns` is the median of its processes' medians."""

    model: ModelInfo
    label: str
    settings: dict[str, Any]
    host: Machine
    median_ns: float
    process_medians_ns: list[float]
    memory: Memory | None


class OperatorChange(Record, frozen=True):
    """An op of A, of B, or of both. A time is the op's share of its side's median."""

    name: str
    a_index: int | None
    b_index: int | None
    a_ns: float | None
    b_ns: float | None
    change_ns: float


class Agreement(Record, frozen=True):
    """Outputs agree if within one quantization step, or 0.1% of a float output's largest value.

    `agree` is null if they could not be compared, and `note` says why. `max_error` is in real
    units, and null where that has no meaning.
    """

    agree: bool | None
    identical: bool = False
    max_error: float | None = None
    cases: int = 0
    note: str | None = None


class CompareResult(Result, frozen=True, kw_only=True):
    """`ratio` is B's time over A's. `confidence` is null if the interval is only an allowance."""

    ratio: float
    ratio_low: float
    ratio_high: float
    verdict: Verdict
    confidence: float | None
    interleaved: bool
    regression: bool  # B is surely slower, and by more than `fail_if_slower`.
    a: Side
    b: Side
    outputs: Agreement
    operators: list[OperatorChange] | None

    @property
    def exit_code(self) -> int:
        return int(self.regression)
