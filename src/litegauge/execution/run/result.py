"""What `run` returns."""

from msgspec import field

from litegauge.execution.cases_result import CasesResult
from litegauge.results.records import Machine, Record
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


class RunResult(CasesResult, frozen=True, kw_only=True):
    """The inputs that a model ran on, and a summary of its outputs.

    The outputs' values, `cases` sets of them, are in `file`. If no file was written, the result
    that Python returns has them in `arrays`. `label` names the backend and its settings, and
    `runtime_host` is the machine that ran the model. `tensors` are those of --tensor, whose values
    follow the outputs'.
    """

    label: str
    runtime_host: Machine
    inputs: list[InputInfo]
    outputs: list[OutputInfo]
    tensors: list[OutputInfo] = field(default_factory=list)
