"""The cases of `litegauge kernels` as test parameters, and the assertion that checks one."""

import atexit
import io
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any
from unittest import SkipTest

from litegauge.accuracy.diff.command import diff
from litegauge.accuracy.kernels.case import KernelCase, Selection, build
from litegauge.accuracy.kernels.judge import FAULTS, Runner, attempt, judge
from litegauge.accuracy.kernels.minimize import shrink
from litegauge.accuracy.kernels.runners import available, configs
from litegauge.errors import check_keywords
from litegauge.model.file import ModelLike
from litegauge.numerics.tolerance import user_tolerance
from litegauge.options.keywords import ManyBackendOptions

_OWN = ("base", "strict", "atol", "rtol")
_MAX_SETS = 4
# The base and the runners under test for each set of options, oldest first. They outlive a test,
# because starting a worker takes as long as a hundred cases.
_sets: dict[str, list[Runner]] = {}


def kernel_cases(
    op: str | Iterable[str] | None = None,
    type: str | Iterable[str] | None = None,
    *,
    cases: int | None = None,
    seed: int | None = None,
) -> list[KernelCase]:
    """The cases that `kernels` runs with these options, for `pytest.mark.parametrize`.

    Their order and names are the same in every process, as pytest-xdist requires.
    """
    selection = Selection(op, type, cases, seed)
    return [case for kernel in selection.kernels for case in selection.of(*kernel)]


def assert_backends_agree(model: KernelCase | ModelLike, **options: Any) -> None:
    """Fail if a backend disagrees with the base beyond rounding, or crashes.

    A KernelCase takes the options of `kernels` that choose runtimes and tolerances, and skips the
    test if no backend has a kernel for it. Any other model takes the options of `diff`.
    """
    __tracebackhide__ = True
    problem = _case(model, options) if isinstance(model, KernelCase) else _model(model, options)
    if problem:
        raise AssertionError(problem)


def _model(model: ModelLike, options: Mapping[str, Any]) -> str:
    from litegauge.render import terminal
    from litegauge.render.views import view

    result = diff(model, **options)
    if not result.exit_code:
        return ""
    terminal.show(view(result), report := io.StringIO())
    return f"the backends do not agree\n{report.getvalue()}"


def _case(case: KernelCase, options: Mapping[str, Any]) -> str:
    __tracebackhide__ = True
    check_keywords("assert_backends_agree", options, [*ManyBackendOptions.__annotations__, *_OWN])
    fixed = user_tolerance(options.get("strict"), options.get("atol"), options.get("rtol"))
    base, *tests = _runners(options)
    built = build(case)
    outcomes = {base: (expected := base.run(built))}
    if expected.kind == "ran":
        outcomes = {test: judge(built, expected, test.run(built), fixed) for test in tests}
    if all(outcome.kind == "unsupported" for outcome in outcomes.values()):
        reasons = (f"{runner.config.label}: {each.message}" for runner, each in outcomes.items())
        raise SkipTest("; ".join(reasons))
    lines = []
    for runner, outcome in outcomes.items():
        if outcome.kind in FAULTS:
            again = partial(attempt, base=base, test=runner, fixed=fixed)
            small, last = shrink(case, outcome, again)
            lines += [
                f"{case} (seed {case.seed}) on {runner.config.label}: {outcome.message}",
                f"  case:     {case.description}",
                f"  smallest: {small.description}",
                f"  there:    {last.message}",
            ]
    return "\n".join(lines)


def _runners(options: Mapping[str, Any]) -> list[Runner]:
    first, others, required = configs(options.get("base"), options)
    if (key := repr((first, others, required))) not in _sets:
        _close(keep=_MAX_SETS - 1)
        with ExitStack() as stack:
            base, *tests = (stack.enter_context(Runner(each)) for each in (first, *others))
            base.check()
            _sets[key] = [base, *available(tests, required, [])]
            stack.pop_all()
    return _sets[key]


@atexit.register
def _close(keep: int = 0) -> None:
    while len(_sets) > keep:
        with ExitStack() as stack:
            for runner in _sets.pop(next(iter(_sets))):
                stack.enter_context(runner.session)  # Its exit raises if the worker then crashes.
