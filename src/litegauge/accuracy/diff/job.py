"""What the three kinds of diff share: the question, the base's cases, and the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from litegauge.accuracy.diff.recorder import Evidence, Ledger
from litegauge.accuracy.diff.result import Comparison, Skipped
from litegauge.accuracy.diff.slice_cache import Cuts
from litegauge.accuracy.diff.stepper import Stepper
from litegauge.errors import LitegaugeError, RunError, reworded
from litegauge.model.dtypes import Array
from litegauge.numerics.tolerance import Tolerance
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed


class BaseFailed(Exception):
    """The base gave no answer. It `refused` if it turned the model down without crashing."""

    def __init__(self, error: RunError, *, refused: bool) -> None:
        self.error, self.refused = error, refused


@dataclass
class Job:
    """`tolerance` is the user's, if any. The targets are `required` if the user named them."""

    feed: Feed
    cuts: Cuts
    base: RuntimeConfig
    configs: Sequence[RuntimeConfig]
    required: bool
    tolerance: Tolerance | None
    comparisons: list[Comparison] = field(default_factory=list)
    evidence: list[Evidence | None] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def case(self, number: int) -> list[Array]:
        progress("Comparing", number, self.feed.count)
        return self.feed.case(number)

    def cases(self) -> Iterator[tuple[int, list[Array]]]:
        return ((number, self.case(number)) for number in range(self.feed.count))

    def place(self, number: int) -> str:
        """Which case a finding is about, as the end of a phrase."""
        return f" in case {number + 1:,}" if self.feed.count > 1 else ""

    def base_failed(self, base: Stepper, error: RunError, number: int) -> BaseFailed:
        place = f"case {number + 1:,} of {self.feed.count:,}: " if number else ""
        explained = self.feed.explain(reworded(error, place + error.message))
        return BaseFailed(explained, refused=base.session.alive and not number)

    def skip(self, stepper: Stepper, error: LitegaugeError) -> None:
        stepper.session.kill()
        self.skipped.append(Skipped(stepper.label, error.message, self.required))

    def close(self, ledger: Ledger, stepper: Stepper | None, **more: object) -> None:
        """Add a finished comparison."""
        config, host = (stepper.config, stepper.host) if stepper else (None, None)
        self.comparisons.append(ledger.comparison(config, runtime_host=host, **more))
        self.evidence.append(ledger.evidence)
