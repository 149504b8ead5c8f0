"""What diff reports."""

from typing import Literal

from msgspec import field

from litegauge.numerics.check import Gap
from litegauge.numerics.metrics import Errors
from litegauge.numerics.verdicts import Verdict
from litegauge.results.records import Machine, ModelInfo, Record, Result
from litegauge.tensors.input_info import InputInfo

UNMATCHED = "no op of the other model matches it"


class OpRef(Record, frozen=True):
    index: int
    name: str


class OpDiff(Record, frozen=True, kw_only=True):
    """One op of MODEL. `tensor`, `type` and `unit` ('steps' or 'real') are its first output's.

    `own` is the difference when both sides get the same inputs, and `inherited` is what the
    differences in its inputs do to its output. `tolerance` is the absolute one that applied to
    the worst case. An op with the verdict 'unchecked' has no own error, and `note` says why.
    `other_index`, `snr_db` (of the own error) and `clipped_share` are for two models.
    """

    index: int
    name: str
    tensor: str
    type: str
    unit: str
    verdict: Literal["identical", "rounding", "mismatch", "unchecked"]
    own: Gap | None
    inherited: Gap | None
    tolerance: float | None
    note: str | None
    other_index: int | None = None
    snr_db: float | None = None
    clipped_share: float | None = None


class OutputDiff(Errors, frozen=True, kw_only=True):
    """One output, end to end. `cases` leaves out those in which the two sizes differ."""

    name: str
    type: str
    shape: list[int]
    cases: int


class GraphDiff(Record, frozen=True):
    """One output of the unchanged model, against the same runtime's ops run one by one."""

    name: str
    unit: str
    verdict: Verdict
    max_error: float


class Comparison(Record, frozen=True, kw_only=True):
    """The base against one backend, one other model or one dump.

    `finding` describes the first mismatch. With `passing_atol` as --atol there would be none; it
    is None if no tolerance would do. `ranking` orders the indices of the ops that two models
    quantize differently, worst first. `equals` names the backends that match a dump bit for bit.
    """

    label: str
    backend: str | None
    runtime_host: Machine | None
    verdict: Verdict
    first_mismatch: OpRef | None
    finding: str | None
    crashed: bool
    passing_atol: float | None
    outputs: list[OutputDiff]
    operators: list[OpDiff]
    graph: list[GraphDiff]
    ranking: list[int] = field(default_factory=list)
    unmatched_other: list[OpRef] = field(default_factory=list)
    equals: list[str] = field(default_factory=list)


class Skipped(Record, frozen=True):
    """A backend that cannot run the model. It is `required` if it was asked for by name."""

    label: str
    reason: str
    required: bool


class DiffResult(Result, frozen=True, kw_only=True):
    """`first_mismatch` is the earliest op at fault, or None if no single op is.

    `base` is the runtime that everything is compared with. It has a comparison of its own only
    if it is at fault itself. `reproducer` is the folder that was written, if any.
    """

    mode: Literal["backends", "models", "expected"]
    verdict: Verdict
    first_mismatch: OpRef | None
    passing_atol: float | None
    base: str
    other: ModelInfo | None
    cases: int
    inputs: list[InputInfo]
    comparisons: list[Comparison]
    skipped: list[Skipped]
    reproducer: str | None

    @property
    def exit_code(self) -> int:
        if self.verdict == "mismatch":
            return 1
        return 3 if any(each.required for each in self.skipped) else 0
