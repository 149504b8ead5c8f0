"""What the three kinds of diff share: the question, the base's cases, and the answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from litegauge.accuracy.findings import Comparison, Skipped
from litegauge.accuracy.ledger import Evidence, Ledger
from litegauge.accuracy.metrics import numbers
from litegauge.accuracy.stepper import Cuts, Stepper
from litegauge.accuracy.tolerances import Tolerance
from litegauge.errors import LitegaugeError, RunError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.quantize import to_real
from litegauge.records import Notice
from litegauge.session.progress import progress
from litegauge.session.target import Target
from litegauge.tensors.feed import Feed
from litegauge.units import counted

_FLAT = 0.01  # Outputs barely vary if they move by less than this share of their largest value.


class BaseFailed(Exception):
    """The base gave no answer. It `refused` if it turned the model down without crashing."""

    def __init__(self, error: RunError, *, refused: bool) -> None:
        self.error, self.refused = error, refused


@dataclass
class Job:
    """`tolerance` is the user's, if any. The targets are `required` if the user named them."""

    feed: Feed
    cuts: Cuts
    base: Target
    targets: Sequence[Target]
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
        explained = self.feed.explain(RunError(place + error.message, error.hint))
        return BaseFailed(explained, refused=base.worker.alive and not number)

    def skip(self, stepper: Stepper, error: LitegaugeError) -> None:
        stepper.worker.kill()
        self.skipped.append(Skipped(stepper.label, error.message, self.required))

    def close(self, ledger: Ledger, stepper: Stepper | None, **more: object) -> None:
        """Add a finished comparison."""
        target, host = (stepper.target, stepper.host) if stepper else (None, None)
        self.comparisons.append(ledger.comparison(target, runtime_host=host, **more))
        self.evidence.append(ledger.evidence)


class Variety:
    """Watches whether the base's outputs respond to the inputs, as a test needs them to."""

    def __init__(self, ports: Sequence[Port]) -> None:
        self._ports = ports
        self._first: list[Array] = []
        self._moved = [0.0] * len(ports)
        self._peaks = [0.0] * len(ports)
        self._cases = self._non_finite = self._elements = 0

    def add(self, outputs: Sequence[Array]) -> None:
        self._cases += 1
        reals = [numbers(to_real(v, p.tensor)) for p, v in zip(self._ports, outputs, strict=True)]
        self._first = self._first or reals
        for position, (first, real) in enumerate(zip(self._first, reals, strict=True)):
            finite = np.isfinite(real)
            self._elements += real.size
            self._non_finite += real.size - int(finite.sum())
            if first.size != real.size or outputs[position].dtype == object:
                self._moved[position] = np.inf
                continue
            finite &= np.isfinite(first)
            self._moved[position] += float(np.abs(real[finite] - first[finite]).max(initial=0))
            size = float(np.abs(real[finite]).max(initial=0))
            self._peaks[position] = max(self._peaks[position], size)

    def warnings(self, feed: Feed) -> list[Notice]:
        generated = any(each.source != "given" for each in feed.inputs)
        advice = "Give real data with --inputs." if generated else "Give more varied inputs."
        found = []
        if self._non_finite:
            message = (
                f"{self._non_finite:,} of the base's {counted(self._elements, 'output value')} are "
                f"NaN or infinite, which proves little. {advice}"
            )
            found.append(Notice("non-finite", message))
        pairs = zip(self._moved, self._peaks, strict=True)
        is_flat = all(moved <= _FLAT * size * (self._cases - 1) for moved, size in pairs)
        if is_flat and self._cases > 1 and feed.inputs:
            message = (
                f"The outputs barely vary over the {self._cases:,} cases (by under {_FLAT:.0%} on "
                f"average), so their agreement proves little. {advice}"
            )
            found.append(Notice("flat-outputs", message))
        return found
