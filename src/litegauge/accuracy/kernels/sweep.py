"""Run one kernel's cases on every backend, keeping only counts and the first failures."""

import sys
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from litegauge.accuracy.kernels.backends import Runners
from litegauge.accuracy.kernels.case import KernelCase, build
from litegauge.accuracy.kernels.judge import BackendPair
from litegauge.accuracy.kernels.minimize import FailedCase
from litegauge.accuracy.kernels.result import FAULTS, ON_THE_BASE, KernelCounts
from litegauge.accuracy.kernels.runner import CaseOutcome
from litegauge.numerics.tolerance import Tolerance

MAX_CRASHES = 3  # Of one kernel on one backend. One timeout counts as all of them.
_GAVE_UP = CaseOutcome("skipped", "an earlier case crashed or hung")


class OutcomeCounts:
    """The outcomes so far of one kernel's cases on the test backend of `comparison`."""

    def __init__(self, comparison: BackendPair) -> None:
        self.comparison = comparison
        self.by_kind: Counter[str] = Counter()
        self.first_failures: dict[str, FailedCase] = {}  # For each kind of fault.
        self._max_error = 0.0
        self._reason: str | None = None

    @property
    def gave_up(self) -> bool:
        """Whether the kernel has crashed or hung too often to be given more cases."""
        return self.by_kind["crash"] >= MAX_CRASHES or self.by_kind["timeout"] > 0

    def add(self, case: KernelCase, outcome: CaseOutcome) -> None:
        """Count one case."""
        self.by_kind[outcome.kind] += 1
        # Leave out a difference that overflowed, or comes from a NaN or an infinity.
        if outcome.max_error < sys.float_info.max:
            self._max_error = max(self._max_error, outcome.max_error)
        if outcome.is_fault:
            self.first_failures.setdefault(outcome.kind, FailedCase(case, outcome))
        elif outcome.kind in ("unsupported", "skipped") and not self._reason:
            self._reason = outcome.message

    def record(self, op: str, type: str) -> KernelCounts:
        """The counts as a result holds them."""
        return KernelCounts(
            op=op,
            type=type,
            backend=self.comparison.test.config.label,
            identical=self.by_kind["identical"],
            rounding=self.by_kind["rounding"],
            failed=sum(self.by_kind[fault] for fault in FAULTS),
            unsupported=self.by_kind["unsupported"],
            skipped=self.by_kind["skipped"],
            max_error=self._max_error,
            reason=self._reason,
        )


class SweptKernel(NamedTuple):
    """One kernel's outcomes on the base, which can fail too, and on each backend under test."""

    base: OutcomeCounts
    tests: list[OutcomeCounts]


def sweep(
    cases: Iterable[KernelCase], runners: Runners, tolerance: Tolerance | None
) -> SweptKernel:
    """Run the cases of one kernel. `tolerance`, if there is one, replaces the defaults."""
    base = OutcomeCounts(BackendPair(runners.base, runners.base, tolerance))
    tests = [OutcomeCounts(BackendPair(runners.base, test, tolerance)) for test in runners.tests]
    for case in cases:
        base_outcome = _GAVE_UP if base.gave_up else runners.base.run(build(case))
        base.add(case, base_outcome)
        for test in tests:
            test.add(case, _test_outcome(test, case, base_outcome))
    return SweptKernel(base, tests)


def _test_outcome(test: OutcomeCounts, case: KernelCase, base_outcome: CaseOutcome) -> CaseOutcome:
    if base_outcome.kind != "ran":
        return CaseOutcome("skipped", ON_THE_BASE + base_outcome.message)
    if test.gave_up:
        return _GAVE_UP
    return test.comparison.run_against(build(case), base_outcome.outputs)
