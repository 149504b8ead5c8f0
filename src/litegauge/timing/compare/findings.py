"""What any mode of `compare` finds: timing two models, estimating them, or reading two results."""

from dataclasses import dataclass

from litegauge.results.records import Notice
from litegauge.timing.compare.ratio import Ratio
from litegauge.timing.compare.result import Agreement, OperatorChange, Side


@dataclass(frozen=True, kw_only=True)
class Findings:
    """The fields of a `CompareResult` that remain to be judged by the threshold and the gate."""

    a: Side
    b: Side
    ratio: Ratio
    confidence: float | None  # None if the ratio's interval is a fixed allowance.
    interleaved: bool
    outputs: Agreement
    operators: list[OperatorChange] | None
    warnings: list[Notice]
    is_partial: bool = False  # The ratio leaves out some ops, so it settles nothing.
