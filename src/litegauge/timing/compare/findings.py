"""What any mode of `compare` finds: timing two models, estimating them, or reading two results."""

from collections.abc import Iterator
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
    is_cpu_time: bool = False
    shared_process: bool = False
    is_partial: bool = False  # The ratio leaves out some ops, so it settles nothing.


def placement_warnings(a: Side, b: Side) -> Iterator[Notice]:
    """Warn if one side's board reads its weights from flash, and the other's from RAM."""
    if not a.host.board or not b.host.board:
        return
    is_a_in_flash = a.host.board.has_in_flash(a.model)
    if is_a_in_flash != b.host.board.has_in_flash(b.model):
        in_flash, in_ram = "AB" if is_a_in_flash else "BA"
        yield Notice(
            "flash-and-ram",
            f"{in_flash} is in flash and {in_ram} in RAM, which is faster on many chips. "
            "The ratio includes that.",
        )
