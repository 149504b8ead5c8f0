"""Compare a backend's outputs for a generated case with the base's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from litegauge.accuracy.kernels.case import BuiltCase
from litegauge.accuracy.kernels.runner import CaseOutcome, Runner
from litegauge.model.dtypes import Array
from litegauge.numerics import float16
from litegauge.numerics.distance import distance
from litegauge.numerics.mismatch import describe_difference
from litegauge.numerics.op_tolerances import for_op
from litegauge.numerics.tolerance import Tolerance


@dataclass(frozen=True)
class BackendPair:
    """A backend under test and its base. To study a failure of the base, `test` is the base."""

    base: Runner
    test: Runner
    tolerance: Tolerance | None  # The user's, which replaces every default.

    def run(self, case: BuiltCase) -> CaseOutcome | None:
        """Run a case on both, and return the test's outcome, or None if the base has no outputs."""
        base_outcome = self.base.run(case)
        if self.test is self.base:
            return base_outcome
        if base_outcome.kind != "ran":
            return None
        return self.run_against(case, base_outcome.outputs)

    def run_against(self, case: BuiltCase, base_outputs: Sequence[Array]) -> CaseOutcome:
        """Run a case on the backend under test alone, and judge its outputs if it gives any."""
        if self.test.config.is_float16:
            case = self.at_precision(case)
            base_outcome = self.base.run(case)
            if base_outcome.kind != "ran":
                return CaseOutcome("skipped", f"on the base: {base_outcome.message}")
            base_outputs = base_outcome.outputs
        outcome = self.test.run(case)
        if outcome.kind != "ran":
            return outcome
        return self._judge(case, base_outputs, outcome.outputs)

    def at_precision(self, case: BuiltCase) -> BuiltCase:
        """The case with inputs that the test can hold, lest it be blamed for rounding them."""
        if not self.test.config.is_float16:
            return case
        return replace(case, inputs=[float16.rounded(values) for values in case.inputs])

    def tolerances(self, case: BuiltCase, base_outputs: Sequence[Array]) -> list[Tolerance]:
        """The tolerance for each of a case's outputs."""
        entry = case.entry
        if self.tolerance is not None:
            return [self.tolerance] * len(entry.outputs)
        ports = (*entry.inputs, *entry.outputs)
        arrays = (*case.inputs, *base_outputs)
        values = {port.index: array for port, array in zip(ports, arrays, strict=True)}
        (op,) = entry.subgraph.operators
        in_float16 = self.test.config.is_float16
        return [
            for_op(entry.subgraph, op, port.index, values, in_float16=in_float16)
            for port in entry.outputs
        ]

    def _judge(
        self, case: BuiltCase, base_outputs: Sequence[Array], test_outputs: Sequence[Array]
    ) -> CaseOutcome:
        pairs = list(zip(base_outputs, test_outputs, strict=True))
        if all(_are_same_bits(base, test) for base, test in pairs):
            return CaseOutcome("identical")
        max_error = max(_max_error(base, test) for base, test in pairs)
        tolerances = self.tolerances(case, base_outputs)
        for position, (base, test) in enumerate(pairs):
            mismatch = _describe_mismatch(base, test, tolerances[position])
            if mismatch:
                name = f"output {position}" if len(pairs) > 1 else "the output"
                return CaseOutcome("mismatch", f"{name} {mismatch}", max_error=max_error)
        # Values can be equal without the same bits, as 0.0 and -0.0 are.
        return CaseOutcome("rounding" if max_error else "identical", max_error=max_error)


def _are_comparable(base: Array, test: Array) -> bool:
    return base.shape == test.shape and base.dtype == test.dtype


def _are_same_bits(base: Array, test: Array) -> bool:
    return _are_comparable(base, test) and base.tobytes() == test.tobytes()


def _max_error(base: Array, test: Array) -> float:
    if not _are_comparable(base, test):
        return 0.0
    return float(distance(base, test).max(initial=0))


def _describe_mismatch(base: Array, test: Array, tolerance: Tolerance) -> str | None:
    if base.dtype != test.dtype:
        return f"is {test.dtype}, not {base.dtype}"
    return describe_difference(base, test, tolerance)
