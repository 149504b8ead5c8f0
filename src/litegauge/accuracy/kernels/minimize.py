"""Make a failing case simpler: lower its choices for as long as it fails in the same way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from litegauge.accuracy.kernels.case import KernelCase, build
from litegauge.accuracy.kernels.judge import BackendPair
from litegauge.accuracy.kernels.runner import CaseOutcome

# How many more cases may be run. Each that crashes costs a new worker, and a hang the timeout.
_MAX_ATTEMPTS = {"mismatch": 1000, "error": 300, "crash": 120, "timeout": 0}
# On a board each case crosses the line, and a crash costs a reset.
_MAX_BOARD_ATTEMPTS = {"mismatch": 100, "error": 50, "crash": 20, "timeout": 0}
# Smaller tensors hold other values, of which only some may mismatch, so each is drawn a few times.
_DRAWS_FOR_MISMATCH = 4


class FailedCase(NamedTuple):
    """A case, and an outcome of it that is a fault."""

    case: KernelCase
    outcome: CaseOutcome


def minimize(failure: FailedCase, comparison: BackendPair) -> FailedCase:
    """Return the simplest failure found of the same kind, or `failure` itself if there is none."""
    return _Search(failure, comparison).run()


class _Search:
    """A greedy search, which keeps each simpler case that still fails."""

    def __init__(self, failure: FailedCase, comparison: BackendPair) -> None:
        self._comparison = comparison
        self._fault = failure.outcome.kind
        self._simplest = failure
        self._choices = build(failure.case).choices  # Those of the simplest failure.
        attempts = _MAX_BOARD_ATTEMPTS if comparison.test.config.port else _MAX_ATTEMPTS
        self._attempts_left = attempts[self._fault]
        self._tried: set[tuple[tuple[str, int], ...]] = set()

    def run(self) -> FailedCase:
        # A choice that the case did not make replays as 0. So this is the simplest case of all,
        # and each later success lowers the sum of the choices.
        if self._keep_if_failing({}):
            return self._simplest
        while self._attempts_left:
            before = self._choices
            for name in before:
                while self._lower(name):
                    pass
            if self._choices == before:
                break
        return self._simplest

    def _lower(self, name: str) -> bool:
        """Try a few lower values for one choice, and say whether one was kept."""
        current = self._choices.get(name, 0)
        for value in (0, 1, current // 2, current - 1):
            if 0 <= value < current and self._keep_if_failing({**self._choices, name: value}):
                return True
        return False

    def _keep_if_failing(self, choices: Mapping[str, int]) -> bool:
        """Run the case of these choices, unless that was done before, and say whether it failed."""
        nonzero = tuple(sorted((name, value) for name, value in choices.items() if value))
        if nonzero in self._tried:
            return False
        self._tried.add(nonzero)
        draws = _DRAWS_FOR_MISMATCH if self._fault == "mismatch" else 1
        for salt in range(min(draws, self._attempts_left)):
            self._attempts_left -= 1
            case = replace(self._simplest.case, _choices=nonzero, _salt=salt)
            built = build(case)
            outcome = self._comparison.run(built)
            if outcome is not None and outcome.kind == self._fault:
                self._simplest = FailedCase(case, outcome)
                self._choices = built.choices
                return True
        return False
