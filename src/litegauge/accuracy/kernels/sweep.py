"""Run each kernel's cases on every backend, keeping only counts and the first failures."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from litegauge.accuracy.kernels.case import KernelCase, build
from litegauge.accuracy.kernels.judge import (
    FAULTS,
    Fault,
    Outcome,
    Runner,
    attempt,
    judge,
    tolerances,
)
from litegauge.accuracy.kernels.minimize import shrink
from litegauge.accuracy.kernels.result import Finding, Kernel
from litegauge.accuracy.reproducer import write_reproducer
from litegauge.files import path_text
from litegauge.model import dtypes
from litegauge.numerics.tolerance import Tolerance

MAX_CRASHES = 3  # Of one kernel on one backend. One timeout counts as all of them.
_GAVE_UP = Outcome("skipped", "an earlier case crashed or hung")


@dataclass
class _Tally:
    runner: Runner
    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, tuple[KernelCase, Outcome]] = field(default_factory=dict)
    max_error: float = 0.0
    reason: str | None = None

    @property
    def gave_up(self) -> bool:
        return self.counts["crash"] >= MAX_CRASHES or self.counts["timeout"] > 0

    def add(self, case: KernelCase, outcome: Outcome) -> None:
        self.counts[outcome.kind] += 1
        if outcome.error < sys.float_info.max:
            self.max_error = max(self.max_error, outcome.error)
        if outcome.kind in FAULTS:
            self.first.setdefault(outcome.kind, (case, outcome))
        elif outcome.kind in ("unsupported", "skipped"):
            self.reason = self.reason or outcome.message

    def record(self, op: str, type: str) -> Kernel:
        plain = {k: self.counts[k] for k in ("identical", "rounding", "unsupported", "skipped")}
        return Kernel(
            op=op,
            type=type,
            backend=self.runner.config.label,
            failed=sum(self.counts[fault] for fault in FAULTS),
            max_error=self.max_error,
            reason=self.reason,
            **plain,
        )


@dataclass
class Sweep:
    """`tolerance` replaces the defaults. Each finding gets a reproducer under `folder`."""

    base: Runner
    tests: Sequence[Runner]
    tolerance: Tolerance | None
    folder: Path | None
    kernels: list[Kernel] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def check(self, op: str, type: str, cases: Iterable[KernelCase]) -> None:
        own, tallies = _Tally(self.base), [_Tally(runner) for runner in self.tests]
        for case in cases:
            expected = _GAVE_UP if own.gave_up else self.base.run(build(case))
            own.add(case, expected)
            for tally in tallies:
                if expected.kind != "ran":
                    outcome = Outcome("skipped", f"on the base: {expected.message}")
                elif tally.gave_up:
                    outcome = _GAVE_UP
                else:
                    actual = tally.runner.run(build(case))
                    outcome = judge(build(case), expected, actual, self.tolerance)
                tally.add(case, outcome)
        self.kernels += [tally.record(op, type) for tally in tallies]
        for tally in (own, *tallies):
            self.findings += [self._finding(tally, *first) for first in tally.first.values()]

    def _finding(self, tally: _Tally, case: KernelCase, outcome: Outcome) -> Finding:
        runner = tally.runner
        again = partial(attempt, base=self.base, test=runner, fixed=self.tolerance)
        small, last = shrink(case, outcome, again)
        message = last.message
        if small is case and last.kind != "timeout":
            repeated = again(build(case))
            if not repeated or repeated.kind != last.kind:
                message += "; it did not recur, so an earlier case may have damaged the worker"
        return Finding(
            op=case.op,
            type=case.type,
            backend=runner.config.label,
            fault=cast(Fault, outcome.kind),
            count=tally.counts[outcome.kind],
            case=case.number,
            description=small.description,
            message=message,
            reproducer=self._reproduce(small, runner, last),
        )

    def _reproduce(self, case: KernelCase, runner: Runner, outcome: Outcome) -> str | None:
        if self.folder is None:
            return None
        built, config = build(case), runner.config
        summary = f"{case.op} {case.type} on {config.label}: {outcome.message}"
        if expected := () if runner is self.base else self.base.run(built).outputs:
            limits = tolerances(built, expected, self.tolerance)
        else:
            tensors = [port.tensor for port in built.entry.outputs]
            expected = [np.zeros(each.shape, dtypes.numpy_type(each.type)) for each in tensors]
            limits = [Tolerance(dtypes.largest("float32"))] * len(tensors)
            summary += ". No outputs are known, so any pass."
        backend = "base" if runner is self.base else config.backend
        folder = self.folder / f"{case.op}-{case.type}-{backend}-{outcome.kind}".lower()
        write_reproducer(folder, built.entry, built.inputs, expected, limits, config, summary)
        return path_text(folder)
