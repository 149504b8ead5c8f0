"""Turn failures into the findings of a result, each with its smallest case and a reproducer."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np

from litegauge.accuracy.kernels.backends import Runners
from litegauge.accuracy.kernels.case import build
from litegauge.accuracy.kernels.judge import BackendPair
from litegauge.accuracy.kernels.minimize import FailedCase, minimize
from litegauge.accuracy.kernels.result import Fault, Finding
from litegauge.accuracy.kernels.sweep import OutcomeCounts
from litegauge.accuracy.reproducer import write_reproducer
from litegauge.errors import RunError
from litegauge.files import PathLike, path_text
from litegauge.model import dtypes
from litegauge.numerics.tolerance import Tolerance


def findings_of(counts: OutcomeCounts, reproducers: PathLike | None) -> Iterator[Finding]:
    """Yield a finding for each way in which a kernel failed on a backend.

    If `reproducers` names a folder, each finding gets a folder of files in it.
    """
    comparison = counts.comparison
    for fault, first in counts.first_failures.items():
        smallest = minimize(first, comparison)
        message = smallest.outcome.message
        # To repeat a hang would cost another timeout.
        can_repeat = fault != "timeout" and not comparison.test.lost
        if smallest is first and can_repeat and not _recurs(first, comparison):
            victim = "board's memory" if comparison.test.config.port else "worker"
            message += f"; it did not recur, so an earlier case may have damaged the {victim}"
        reproducer = None
        if reproducers is not None:
            reproducer = _write_reproducer(Path(reproducers), smallest, comparison)
        yield Finding(
            op=first.case.op,
            type=first.case.type,
            backend=comparison.test.config.label,
            fault=cast(Fault, fault),
            count=counts.by_kind[fault],
            case=first.case.number,
            description=smallest.case.description,
            message=message,
            reproducer=reproducer,
        )


def close_and_find_crashes(runners: Runners) -> Iterator[Finding]:
    """End each session. A kernel that wrote out of bounds may crash its runtime only then."""
    for runner in (runners.base, *runners.tests):
        try:
            runner.session.close()
        except RunError as error:
            yield Finding(
                op=None,
                type=None,
                backend=runner.config.label,
                fault="crash",
                count=1,
                case=None,
                description=None,
                message=f"{error.message}; narrow it down with --op",
                reproducer=None,
            )


def _recurs(failure: FailedCase, comparison: BackendPair) -> bool:
    outcome = comparison.run(build(failure.case))
    return outcome is not None and outcome.kind == failure.outcome.kind


def _write_reproducer(parent: Path, failure: FailedCase, comparison: BackendPair) -> str:
    """Write a failure's files to a folder of their own in `parent`, and return its path."""
    case, outcome = failure
    built = comparison.at_precision(build(case))
    config = comparison.test.config
    is_base = comparison.test is comparison.base
    summary = f"{case.op} {case.type} on {config.label}: {outcome.message}"
    expected = () if is_base else comparison.base.run(built).outputs
    if expected:
        tolerances = comparison.tolerances(built, expected)
    else:
        tensors = [port.tensor for port in built.entry.outputs]
        expected = [np.zeros(tensor.shape, dtypes.numpy_type(tensor.type)) for tensor in tensors]
        tolerances = [Tolerance(dtypes.largest("float32"))] * len(tensors)
        summary += ". No outputs are known, so any pass."
    backend = "base" if is_base else config.backend
    folder = parent / f"{case.op}-{case.type}-{backend}-{outcome.kind}".lower()
    write_reproducer(folder, built.entry, built.inputs, expected, tolerances, config, summary)
    return path_text(folder)
