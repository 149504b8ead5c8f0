"""What `check` returns."""

from typing import Any, Literal, TypeAlias

from msgspec import field, structs

from litegauge.numerics.verdicts import Verdict
from litegauge.results.records import Gate, Machine, Notice, Record, Result
from litegauge.results.table import MainTable

Status: TypeAlias = Literal["passed", "failed", "error"]
OutputChange: TypeAlias = Literal["identical", "rounding", "changed", "unknown"]

_COLUMNS = (
    "name",
    "status",
    "outcome",
    "runs",
    "agreement",
    "size_bytes",
    "macs",
    "backend",
    "median_ns",
    "hardware",
    "arena_bytes",
    "flash_bytes",
    "estimated_ns",
    "accuracy",
    "change.model as change",
    "change.outputs",
    "change.ratio",
    "change.size_bytes as baseline_size_bytes",
    "change.arena_bytes as baseline_arena_bytes",
    "sha256",
)


class ModelGate(Record, frozen=True):
    """One thing that was judged of a model. `reason` gives its figures in a sentence.

    `name` is "backends", "blockers", "outputs", or the keyword of a budget. A gate that is
    undecided fails the model, unless it `may_be_unsure`.
    """

    name: str
    status: Gate
    reason: str
    may_be_unsure: bool = False

    @property
    def fails(self) -> bool:
        """Whether it fails its model."""
        return self.status == "failed" or (self.status == "undecided" and not self.may_be_unsure)


class ModelError(Record, frozen=True):
    """Why some of the work on a model could not be done."""

    message: str
    hint: str
    exit_code: int

    def __str__(self) -> str:
        return " ".join([f"{self.message.rstrip('.')}.", *self.hint.splitlines()])


class OutputFingerprint(Record, frozen=True, kw_only=True):
    """One output over all cases, in little space.

    `sums` are of consecutive blocks of its stored values, each value with a fixed sign. For a small
    output, a block is one value. `peak` is the largest magnitude.
    """

    name: str
    type: str
    shape: list[int]
    scale: float | None
    zero_point: int | None
    sha256: str
    count: int
    non_finite: int
    peak: float
    sums: list[float]


class Fingerprint(Record, frozen=True, kw_only=True):
    """What a model computed for some inputs. It `is_flat` if that was the same in every case."""

    cases: int
    inputs_sha256: str
    is_flat: bool
    outputs: list[OutputFingerprint]


class BaselineChange(Record, frozen=True, kw_only=True):
    """How a model differs from the baseline's model of its name.

    Attributes:
        model: "same" or "changed", by the hash; or "new" if the baseline lacks it.
        outputs: How the outputs compare. It is null if the baseline is a folder with the same file.
        accepted: Changed outputs do not fail this model.
        size_bytes: The baseline's figure, as are the next three. Each is null if it is not known.
        ratio: The time over the baseline's, from `ratio_low` to `ratio_high`. It is null where
            there is no evidence for one.
    """

    model: Literal["same", "changed", "new"]
    outputs: OutputChange | None = None
    accepted: bool = False
    size_bytes: int | None = None
    arena_bytes: int | None = None
    estimated_ns: float | None = None
    accuracy: float | None = None
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None


class CheckedModel(Record, frozen=True, kw_only=True):
    """One model's row. A figure that was not asked for, or could not be had, is null.

    Attributes:
        name: Its path within the folder that was given.
        status: "error" if it has `errors`, else "failed" if one of its `gates` fails it.
        runs: Whether it ran on `backend`, on the machine `host`.
        agreement: The verdict of `diff` between the backends. It is null if only one runs it.
        median_ns: Its latency on `backend`, measured on `timing_host`.
        hardware: The board or the target that the next three figures are for. For the default
            targets, they are the largest.
        estimated_ns: The estimated latency there.
        accuracy: On `labelled_cases` cases.
        change: Null without a baseline.
    """

    name: str
    status: Status = "passed"
    sha256: str | None = None
    size_bytes: int | None = None
    macs: int | None = None
    runs: bool = False
    backend: str | None = None
    host: Machine | None = None
    agreement: Verdict | None = None
    median_ns: float | None = None
    process_medians_ns: list[float] = field(default_factory=list)
    timing_host: Machine | None = None
    hardware: str | None = None
    arena_bytes: int | None = None
    flash_bytes: int | None = None
    estimated_ns: float | None = None
    accuracy: float | None = None
    labelled_cases: int | None = None
    change: BaselineChange | None = None
    gates: list[ModelGate] = field(default_factory=list)
    errors: list[ModelError] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    fingerprint: Fingerprint | None = None

    @property
    def outcome(self) -> str:
        """The status in a word for people: "undecided" in place of "passed", if a gate is."""
        is_unsure = any(gate.status == "undecided" for gate in self.gates)
        return "undecided" if self.status == "passed" and is_unsure else self.status

    @property
    def problems(self) -> list[tuple[str, str]]:
        """Each error, and each gate that did not pass: a word for which it is, and the cause."""
        errors = [("error", str(error)) for error in self.errors]
        gates = [(gate.status, gate.reason) for gate in self.gates if gate.status != "passed"]
        return [*errors, *sorted(gates)]

    @property
    def exit_code(self) -> int:
        """The highest exit code of its errors, or 1 if it failed."""
        return max([int(self.status == "failed"), *(error.exit_code for error in self.errors)])


class CheckResult(Result, frozen=True, kw_only=True):
    """A row for each model, in the order of their paths.

    `missing` names the baseline's models that are gone. `warnings` has one for each code among the
    rows' own.
    """

    models: list[CheckedModel]
    missing: list[str]

    @property
    def exit_code(self) -> int:
        """The highest of the models' exit codes."""
        return max((model.exit_code for model in self.models), default=2)

    def _table(self) -> MainTable:
        items = [
            {"row": row, "problems": [cause for _, cause in row.problems] or None}
            for row in self.models
        ]
        return MainTable(items, [*(f"row.{column}" for column in _COLUMNS), "problems"])


def updated(
    row: CheckedModel, *added: ModelGate | ModelError | Notice, **fields: Any
) -> CheckedModel:
    """Copy a row with more gates, errors and warnings, and other fields. Its status follows."""
    gates = [*row.gates, *(each for each in added if isinstance(each, ModelGate))]
    errors = [*row.errors, *(each for each in added if isinstance(each, ModelError))]
    warnings = [*row.warnings, *(each for each in added if isinstance(each, Notice))]
    status = "failed" if any(gate.fails for gate in gates) else "passed"
    return structs.replace(
        row,
        status="error" if errors else status,
        gates=gates,
        errors=list(dict.fromkeys(errors)),  # Several commands meet the same fact.
        warnings=list(dict.fromkeys(warnings)),
        **fields,
    )


def with_change(row: CheckedModel, **fields: Any) -> CheckedModel:
    """Copy a row that has a `change`, with other fields in that."""
    assert row.change is not None
    return structs.replace(row, change=structs.replace(row.change, **fields))
