"""What `diff_tensors` returns."""

from litegauge.numerics.metrics import Errors
from litegauge.numerics.verdicts import Verdict
from litegauge.results.records import Result


class TensorDiff(Errors, frozen=True, kw_only=True):
    """One tensor of both files, taken as a single case. `finding` describes a mismatch."""

    name: str
    shape: list[int]
    verdict: Verdict
    finding: str | None


class DiffTensorsResult(Result, frozen=True, kw_only=True):
    """A tensor that only one file holds, or whose sizes differ, is a mismatch.

    With `passing_atol` as --atol there would be no mismatch; it is None if no tolerance would do.
    """

    base: str
    test: str
    verdict: Verdict
    passing_atol: float | None
    tensors: list[TensorDiff]
    only_in_base: list[str]
    only_in_test: list[str]

    @property
    def exit_code(self) -> int:
        return int(self.verdict == "mismatch")
