"""What `report` returns. It can hold a result of every other kind."""

from typing import Literal, TypeAlias

from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.diff_tensors.result import DiffTensorsResult
from litegauge.accuracy.kernels.result import KernelsResult
from litegauge.execution.inputs.result import InputsResult
from litegauge.execution.run.result import RunResult
from litegauge.inspection.result import InspectResult
from litegauge.micro.export.result import ExportResult
from litegauge.micro.fit.result import FitResult
from litegauge.micro.shrink.result import ShrinkResult
from litegauge.results.records import Record, Result
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.compare.result import CompareResult
from litegauge.timing.profile.result import ProfileResult

Tone = Literal["plain", "good", "bad", "quiet"]


class Answer(Record, frozen=True):
    """`kind` is that of the result which gives the answer."""

    kind: str
    question: str
    headline: str
    sentence: str
    tone: Tone


Part: TypeAlias = (
    InspectResult
    | BenchResult
    | ProfileResult
    | DiffResult
    | FitResult
    | CompareResult
    | InputsResult
    | RunResult
    | DiffTensorsResult
    | KernelsResult
    | ShrinkResult
    | ExportResult
)


class Missing(Record, frozen=True):
    """A part that the page lacks, and why."""

    kind: str
    reason: str
    hint: str


class ReportResult(Result, frozen=True, kw_only=True):
    """All that the page in `file` shows. Saved, it renders again without measuring."""

    file: str
    answers: list[Answer]
    results: list[Part]
    missing: list[Missing]
