"""What `report` returns. It can hold a result of every other kind."""

from typing import Literal, TypeAlias

from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.diff_tensors.result import DiffTensorsResult
from litegauge.accuracy.evaluate.result import EvaluateResult
from litegauge.accuracy.kernels.result import KernelsResult
from litegauge.checking.result import CheckResult
from litegauge.execution.inputs.result import InputsResult
from litegauge.execution.run.result import RunResult
from litegauge.inspection.result import InspectResult
from litegauge.micro.boards.result import BoardsResult
from litegauge.micro.export.result import ExportResult
from litegauge.micro.firmware.result import FirmwareResult
from litegauge.micro.fit.result import FitResult
from litegauge.micro.shrink.result import ShrinkResult
from litegauge.results.records import Record, Result
from litegauge.results.table import MainTable
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.compare.result import CompareResult
from litegauge.timing.profile.result import ProfileResult

Tone: TypeAlias = Literal["plain", "good", "bad", "quiet"]

# A result that a report can hold: that of any command but `report` itself.
ReportedResult: TypeAlias = (
    InspectResult
    | BenchResult
    | ProfileResult
    | DiffResult
    | FitResult
    | CompareResult
    | InputsResult
    | RunResult
    | EvaluateResult
    | DiffTensorsResult
    | KernelsResult
    | BoardsResult
    | ShrinkResult
    | ExportResult
    | FirmwareResult
    | CheckResult
)


class Detail(Record, frozen=True):
    """A figure or a reason behind an answer. `share` is the part of a budget that it takes."""

    label: str
    text: str
    share: float | None = None


class Answer(Record, frozen=True):
    """The answer to one of a report's three questions: how fast, is it right, will it fit.

    `kind` is that of the result which gives the answer. `headline` is the answer in a few words,
    and `sentence` the answer in full. `tone` is 'good' or 'bad' for a check that passed or failed,
    'plain' for a mere figure, and 'quiet' if the answer is not known. `scope` follows the
    headline, and says where it holds. `warnings` are the messages of those that qualify it.
    """

    kind: str
    question: str
    headline: str
    sentence: str
    tone: Tone
    scope: str = ""
    details: tuple[Detail, ...] = ()
    warnings: tuple[str, ...] = ()


class Missing(Record, frozen=True):
    """A kind of result that a report lacks, because it was not given or its command failed.

    `reason` says which. `hint` is the next step, and may be empty.
    """

    kind: str
    reason: str
    hint: str

    @classmethod
    def not_given(cls, kind: str) -> "Missing":
        """For a report of saved results, which measures nothing."""
        return cls(kind, f"No {kind} result was given", hint="")

    @property
    def has_failed(self) -> bool:
        """Whether the command was tried."""
        return self != Missing.not_given(self.kind)


class ReportResult(Result, frozen=True, kw_only=True):
    """All that the HTML page in `file` shows. Saved, it renders again without measuring.

    `results` holds the results that were given, and then those that were measured. `date`
    is when the report was first made, in ISO 8601.
    """

    file: str
    answers: list[Answer]
    results: list[ReportedResult]
    missing: list[Missing]
    date: str | None = None

    def _table(self) -> MainTable:
        return MainTable(
            self.answers, ("kind", "question", "headline", "sentence", "tone", "scope")
        )
