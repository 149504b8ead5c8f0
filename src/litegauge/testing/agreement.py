"""The cases of `litegauge kernels` as test parameters, and the assertion that backends agree."""

import atexit
import io
from collections.abc import Iterable
from typing import Any
from unittest import SkipTest

from litegauge.accuracy.diff.command import diff
from litegauge.accuracy.kernels.backends import Configs, Runners, choose_configs
from litegauge.accuracy.kernels.case import KernelCase, build
from litegauge.accuracy.kernels.judge import BackendPair
from litegauge.accuracy.kernels.minimize import FailedCase, minimize
from litegauge.accuracy.kernels.runner import CaseOutcome
from litegauge.accuracy.kernels.selection import Selection
from litegauge.errors import check_keywords
from litegauge.model.file import ModelLike
from litegauge.numerics.tolerance import Tolerance, user_tolerance
from litegauge.options.keywords import ManyRunOptions
from litegauge.options.signature import shared_options
from litegauge.options.table import RUNTIME_OPTIONS

_CASE_KEYWORDS = ("base", "strict", "atol", "rtol", *(option.name for option in RUNTIME_OPTIONS))
_MAX_KEPT_RUNNERS = 4
# The runners for each set of configs, oldest first. They outlive a test, because starting a worker
# takes as long as a hundred cases.
_kept_runners: dict[str, Runners] = {}


def kernel_cases(
    op: str | Iterable[str] | None = None,
    type: str | Iterable[str] | None = None,
    *,
    cases: int | None = None,
    seed: int | None = None,
) -> list[KernelCase]:
    """List the cases that `kernels` runs with these options, for `pytest.mark.parametrize`.

    Args:
        op: The op or ops, such as "conv_2d" (default: all that have cases).
        type: "float32", "int8" or "int16", or several of them (default: all).
        cases: How many cases for each op and type (default: 20).
        seed: The seed of the cases (default: 0).

    Returns:
        The cases. Their order and names are the same in every process, as pytest-xdist requires.

    Raises:
        UsageError: There are no cases for these ops and types, or a number is out of range.
    """
    selection = Selection(op, type, cases, seed)
    chosen: list[KernelCase] = []
    for op_name, type_name in selection.kernels:
        chosen.extend(selection.cases_of(op_name, type_name))
    return chosen


@shared_options(ManyRunOptions, takes_others=True)
def assert_backends_agree(
    model: KernelCase | ModelLike,
    *,
    base: str | None = None,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    **options: Any,
) -> None:
    """Fail if a backend disagrees with the base beyond rounding, or crashes.

    Args:
        model: A case from `kernel_cases`, which is checked as `kernels` does, or any model, which
            is checked with `diff`.
        base: The backend to trust (default: reference).
        strict: Call any difference a mismatch.
        atol: Allow this difference, in stored values, in place of the default tolerances.
        rtol: Allow this share of each base value, in place of the default tolerances.
        **options: A KernelCase has its own inputs, so of the keywords below it takes only those
            that choose runtimes. Any other model takes them all, and the rest of `diff`'s too:
            `other`, `expected`, `cases`, `stateful` and `reproducer`.

    Raises:
        AssertionError: A backend disagrees or crashes. The message says where.
        unittest.SkipTest: No backend has a kernel for the KernelCase. pytest then skips the test.
        UsageError: An option is bad, or the model is unusable.
        RunError: A runtime cannot start, or nothing could be compared.
    """
    __tracebackhide__ = True
    if isinstance(model, KernelCase):
        check_keywords("assert_backends_agree", options, _CASE_KEYWORDS)
        tolerance = user_tolerance(strict, atol, rtol)
        report = _check_case(model, _runners_for(choose_configs(base, options)), tolerance)
    else:
        report = _check_model(model, base=base, strict=strict, atol=atol, rtol=rtol, **options)
    if report:
        raise AssertionError(report)


def _check_model(model: ModelLike, **options: Any) -> str:
    """Return what `diff` prints if it finds a mismatch, and otherwise an empty text."""
    from litegauge.render import terminal
    from litegauge.render.views import view

    result = diff(model, **options)
    if not result.exit_code:
        return ""
    printed = io.StringIO()
    terminal.show(view(result), printed)
    return f"the backends do not agree\n{printed.getvalue()}"


def _check_case(case: KernelCase, runners: Runners, tolerance: Tolerance | None) -> str:
    """Describe each failure of a case, or skip the test if no backend has a kernel for it."""
    __tracebackhide__ = True
    outcomes = _run_case(case, runners, tolerance)
    if all(outcome.kind == "unsupported" for _, outcome in outcomes):
        reasons = [f"{each.test.config.label}: {outcome.message}" for each, outcome in outcomes]
        raise SkipTest("; ".join(reasons))
    reports = [
        _describe_failure(FailedCase(case, outcome), comparison)
        for comparison, outcome in outcomes
        if outcome.is_fault
    ]
    return "\n".join(reports)


def _run_case(
    case: KernelCase, runners: Runners, tolerance: Tolerance | None
) -> list[tuple[BackendPair, CaseOutcome]]:
    """Return the outcome on each backend under test, or the base's alone if it has no outputs."""
    built = build(case)
    base_outcome = runners.base.run(built)
    if base_outcome.kind != "ran":
        return [(BackendPair(runners.base, runners.base, tolerance), base_outcome)]
    comparisons = [BackendPair(runners.base, test, tolerance) for test in runners.tests]
    return [(each, each.run_against(built, base_outcome.outputs)) for each in comparisons]


def _describe_failure(failure: FailedCase, comparison: BackendPair) -> str:
    case, outcome = failure
    smallest = minimize(failure, comparison)
    return (
        f"{case} (seed {case.seed}) on {comparison.test.config.label}: {outcome.message}\n"
        f"  case:     {case.description}\n"
        f"  smallest: {smallest.case.description}\n"
        f"  there:    {smallest.outcome.message}"
    )


def _runners_for(configs: Configs) -> Runners:
    key = repr(configs)  # A config holds dicts, so it has no hash.
    if key not in _kept_runners:
        _close_runners(keep=_MAX_KEPT_RUNNERS - 1)
        _kept_runners[key] = Runners(configs)
    return _kept_runners[key]


@atexit.register
def _close_runners(keep: int = 0) -> None:
    """Close all but the `keep` newest. This raises if a runtime then crashes."""
    while len(_kept_runners) > keep:
        oldest = next(iter(_kept_runners))
        _kept_runners.pop(oldest).close()
