"""What `diff` returns."""

from typing import Literal, TypeAlias

from msgspec import field

from litegauge.numerics.check import Gap
from litegauge.numerics.metrics import Errors
from litegauge.numerics.verdicts import Verdict
from litegauge.results.records import Machine, ModelInfo, Record, Result
from litegauge.results.table import MainTable
from litegauge.tensors.input_info import InputInfo

ModeName: TypeAlias = Literal["backends", "models", "expected"]

UNMATCHED = "no op of the other model matches it"  # An `OpDiff.note`.

_COLUMNS = (
    "of.label",
    "op.index",
    "op.name",
    "op.tensor",
    "op.type",
    "op.verdict",
    "op.unit",
    "op.own.max_error",
    "op.own.mean_error",
    "op.own.differing_share",
    "op.inherited.max_error as inherited_max_error",
    "op.tolerance",
    "op.other_index",
    "op.snr_db",
    "op.clipped_share",
    "op.note",
)


class OpRef(Record, frozen=True):
    """An op, by its index in the subgraph that ran and the name of its type."""

    index: int
    name: str


class OpDiff(Record, frozen=True, kw_only=True):
    """The errors of one op of the first model.

    Attributes:
        index: The op's index in its subgraph.
        name: The op's type, such as CONV_2D.
        tensor: The name of its first output.
        type: The type of that output.
        unit: The unit of its errors: 'steps' if that output is quantized, else 'real'.
        verdict: The verdict on its own error. If it is 'unchecked', `note` says why.
        own: The difference in its outputs when both sides get the same inputs.
        inherited: What the differences in its inputs do to its outputs.
        tolerance: The absolute tolerance that applied to the worst case.
        note: Why the op was not checked, or not checked alone.
        other_index: For two models: the index of the matching op in the second.
        snr_db: For two models: the signal-to-noise ratio of the own error.
        clipped_share: For two models: the share of the values that quantization clips.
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
    """One output of the model, end to end. `cases` leaves out those in which the sizes differ."""

    name: str
    type: str
    shape: list[int]
    cases: int


class GraphDiff(Record, frozen=True):
    """One output of the unchanged model, against the same backend's ops run one by one."""

    name: str
    unit: str
    verdict: Verdict
    max_error: float


class Comparison(Record, frozen=True, kw_only=True):
    """The base against one backend, one other model or one dump of a device's tensors.

    Attributes:
        label: Names what was compared with the base.
        backend: The backend that ran it. A dump has none.
        runtime_host: The machine on which that backend ran. For a dump, the base's if it is a GPU.
        verdict: 'identical', 'rounding' or 'mismatch'.
        first_mismatch: The earliest op at fault, or None if no single op is.
        finding: Describes the first mismatch.
        crashed: Whether the runtime crashed, hung or failed where another did not.
        passing_atol: With this as --atol there would be no mismatch. None if no value would do.
        outputs: The errors of the model's outputs, end to end.
        operators: The errors of each op.
        graph: The check of the whole model against its own ops.
        ranking: For two models: the indices of the ops that they quantize differently, worst first.
        unmatched_other: For two models: the ops of the second that match none of the first.
        equals: For a dump: the backends that give its values bit for bit.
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
    """A backend that cannot run the model. It is `required` if it was asked for by name.

    A board is also listed if its outputs differ by more than the ops that it could run explain.
    """

    label: str
    reason: str
    required: bool


class DiffResult(Result, frozen=True, kw_only=True):
    """Whether backends, two models or a device agree, and at which op they first do not.

    Attributes:
        mode: What the model was compared with: other 'backends', a second of two 'models', or
            the 'expected' tensors of a device.
        verdict: The worst verdict of the comparisons.
        first_mismatch: The earliest op at fault, or None if no single op is.
        passing_atol: With this as --atol there would be no mismatch. None if no value would do.
        base: The backend that everything is compared with. It has a comparison of its own only
            if it is at fault itself.
        other: The second model, if there is one.
        cases: The number of cases.
        inputs: The model's inputs, and where their values came from.
        comparisons: One for each backend, or one for the dump.
        skipped: The backends that cannot run the model.
        reproducer: The folder to which a reproducer was written, if any.
    """

    mode: ModeName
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
    def is_undecided(self) -> bool:
        """Whether no op is at fault, but one that went unchecked may be."""
        compared = {comparison.label for comparison in self.comparisons}
        return self.verdict != "mismatch" and any(each.label in compared for each in self.skipped)

    @property
    def exit_code(self) -> int:
        """1 for a mismatch, else 3 if a backend that was asked for was skipped, else 0."""
        if self.verdict == "mismatch":
            return 1
        return 3 if any(each.required for each in self.skipped) else 0

    def _table(self) -> MainTable:
        items = [{"of": each, "op": op} for each in self.comparisons for op in each.operators]
        return MainTable(items, _COLUMNS)
