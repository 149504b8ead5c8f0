"""What `run` returns."""

from msgspec import field

from litegauge.execution.cases_result import CasesResult
from litegauge.results.records import Machine, Record
from litegauge.results.table import MainTable
from litegauge.tensors.input_info import InputInfo


class OutputInfo(Record, frozen=True):
    """A summary of an output or another tensor, as it was written: after --dequantize, if given.

    `shape` and `first_values` are the first case's. In `first_values`, what JSON has no number for
    is text. `min` and `max` span the finite values of all cases, and are null for strings and
    complex numbers. `non_finite` counts the NaN and infinite values of all cases.
    """

    name: str
    type: str
    shape: list[int]
    min: int | float | None
    max: int | float | None
    non_finite: int
    first_values: list[int | float | str]


class ClassScore(Record, frozen=True):
    """A class, by its index among the output's values, with its real value. It may have no name."""

    index: int
    name: str | None
    score: int | float | str


class PreviewRow(Record, frozen=True, kw_only=True):
    """An output in one case, from 0. If the output is a batch of rows, one `row` of it.

    `top` has the five highest classes, best first. It is empty unless the values are one row of
    scores without a NaN. `first_values` has at most 16 of the `value_count` real values.
    """

    case: int
    row: int | None
    file: str | None
    top: list[ClassScore]
    first_values: list[int | float | str]
    value_count: int


class ClassTotal(Record, frozen=True):
    """How many rows had a class on top, and its highest score in any row."""

    index: int
    name: str
    wins: int
    best_score: int | float | str


class Preview(Record, frozen=True, kw_only=True):
    """An output in real values, with or without --dequantize.

    `class_source` says where its classes' names are from, or is null. `min` and `max` span the
    finite values of all cases; `max_case`, from 0, and `max_file` say where `max` first occurs.
    `rows` has the first of the `row_count` rows: at most 1,000 for all outputs together. `totals`
    are of all rows, for each named class that was ever on top, the commonest first.
    """

    name: str
    class_source: str | None
    min: int | float | None
    max: int | float | None
    max_case: int | None
    max_file: str | None
    row_count: int
    rows: list[PreviewRow]
    totals: list[ClassTotal]


class RunResult(CasesResult, frozen=True, kw_only=True):
    """The inputs that a model ran on, and a summary of its outputs.

    The outputs' values, `cases` sets of them, are in `file`. If no file was written, the result
    that Python returns has them in `arrays`. `label` names the backend and its settings, and
    `runtime_host` is the machine that ran the model. `tensors` are those of --tensor, whose values
    follow the outputs'. `previews` has one for each output, unless a file was written without
    --classes.
    """

    label: str
    runtime_host: Machine
    inputs: list[InputInfo]
    outputs: list[OutputInfo]
    tensors: list[OutputInfo] = field(default_factory=list)
    previews: list[Preview] = field(default_factory=list)

    def _table(self) -> MainTable:
        columns = ("name", "type", "shape", "min", "max", "non_finite")
        return MainTable([*self.outputs, *self.tensors], columns)
