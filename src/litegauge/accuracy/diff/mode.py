"""What each mode of diff is given, and what it returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from litegauge.accuracy.backend_choice import DEFAULT_BACKENDS, base_config
from litegauge.accuracy.diff.recorder import Recording
from litegauge.accuracy.diff.result import ModeName, Skipped
from litegauge.accuracy.diff.sliced_model import OpGroup, SlicedModel
from litegauge.model.dtypes import Array
from litegauge.model.slices import Activations
from litegauge.numerics.tolerance import Tolerance
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed


@dataclass(frozen=True)
class Setup:
    """The model to compare, its cases, and the user's tolerance, which replaces every default."""

    model: SlicedModel
    feed: Feed
    user_tolerance: Tolerance | None

    def case(self, number: int) -> list[Array]:
        """Begin a case: return its inputs, and report that the work has come this far."""
        self.model.resets = self.feed.resets(number, self.model.stateful)
        progress("Comparing", number, self.feed.count)
        return self.feed.case(number)

    def cases(self) -> Iterator[tuple[int, list[Array]]]:
        """Yield the number and the inputs of each case."""
        for number in range(self.feed.count):
            yield number, self.case(number)

    def in_case(self, number: int) -> str:
        """The words " in case 3" for a finding, or none if there is only one case."""
        return f" in case {number + 1:,}" if self.feed.count > 1 else ""

    def tolerance(
        self, ops: OpGroup, output: int, values: Activations, *, in_float16: bool = False
    ) -> Tolerance:
        """The tolerance for the tensor `output`, which these ops of the model compute."""
        return self.user_tolerance or self.model.default_tolerance(
            ops, output, values, in_float16=in_float16
        )


@dataclass(frozen=True)
class BackendRequest:
    """What the user asked for about backends. Each mode fills in the rest in its own way."""

    options: Mapping[str, Any]
    base: RuntimeConfig | None  # From --base.
    named: Sequence[RuntimeConfig]  # From --backend, --delegate and the like. It may be empty.

    def usual_bases(self) -> list[RuntimeConfig]:
        """The usual backends on this machine, with the most trusted one first."""
        return [base_config(backend, self.options) for backend in DEFAULT_BACKENDS]


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a mode found with one base."""

    mode: ModeName
    base: RuntimeConfig
    configs: Sequence[RuntimeConfig]  # The others that it ran, or tried to run.
    case_count: int
    recordings: list[Recording]
    skipped: list[Skipped]
    warnings: list[Notice]
