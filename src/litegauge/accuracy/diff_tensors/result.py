"""What `diff_tensors` returns."""

from litegauge.numerics.metrics import Errors
from litegauge.numerics.verdicts import Verdict
from litegauge.results.records import Result
from litegauge.results.table import MainTable

_COLUMNS = (
    "name",
    "errors.shape",
    "verdict",
    "errors.unit",
    "errors.max_error",
    "errors.mean_error",
    "errors.differing_share",
    "errors.cosine",
    "errors.snr_db",
    "errors.non_finite",
    "finding",
)


class TensorDiff(Errors, frozen=True, kw_only=True):
    """A tensor that both files hold, taken as a single case. `finding` describes a mismatch."""

    name: str
    shape: list[int]
    verdict: Verdict
    finding: str | None


class DiffTensorsResult(Result, frozen=True, kw_only=True):
    """Whether two tensor files agree.

    Attributes:
        base: The file with the trusted values.
        test: The file that was compared with it.
        verdict: The worst verdict of the tensors. One that only one file holds, or whose sizes
            differ, is a mismatch.
        passing_atol: With this as --atol there would be no mismatch. None if no value would do.
        tensors: The errors of each tensor that both files hold.
        only_in_base: The names of the tensors that `test` lacks.
        only_in_test: The names of the tensors that `base` lacks.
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
        """1 for a mismatch, else 0."""
        return 1 if self.verdict == "mismatch" else 0

    def _table(self) -> MainTable:
        items: list[dict[str, object]] = [
            {"name": each.name, "verdict": each.verdict, "finding": each.finding, "errors": each}
            for each in self.tensors
        ]
        for file, names in ((self.base, self.only_in_base), (self.test, self.only_in_test)):
            finding = f"only in {file}"
            items += [{"name": name, "verdict": "mismatch", "finding": finding} for name in names]
        return MainTable(items, _COLUMNS)
