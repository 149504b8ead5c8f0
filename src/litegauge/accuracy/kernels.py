"""kernels: check each op's kernels against a base's, on generated one-op models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from litegauge.accuracy.fuzz.case import KernelCase, Selection
from litegauge.accuracy.fuzz.records import Finding, Kernel
from litegauge.accuracy.fuzz.records import KernelsResult as KernelsResult
from litegauge.accuracy.fuzz.sweep import Sweep
from litegauge.accuracy.fuzz.trial import Runner
from litegauge.accuracy.reproducer import check_folder
from litegauge.accuracy.runtimes import USUAL, BackendOptions, base_target, named_targets
from litegauge.accuracy.tolerances import override
from litegauge.errors import RunError, UsageError, check_keywords
from litegauge.files import PathLike
from litegauge.records import Notice
from litegauge.session.host import local_host
from litegauge.session.progress import progress
from litegauge.session.target import Target, matrix
from litegauge.tensors.read import label

if TYPE_CHECKING:
    from typing_extensions import Unpack

_OWN = ("op", "type", "cases", "seed", "base", "strict", "atol", "rtol", "reproducer")


def kernels(
    *,
    op: str | Iterable[str] | None = None,
    type: str | Iterable[str] | None = None,
    cases: int | None = None,
    seed: int | None = None,
    base: str | None = None,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    reproducer: PathLike | None = None,
    **options: "Unpack[BackendOptions]",
) -> KernelsResult:
    """Compare backends with `base` on `cases` one-op models of each op and type.

    The options that choose a runtime apply to the backends under test. The base runs here, on
    one thread. `strict`, `atol` and `rtol` replace the default tolerances.
    """
    check_keywords("kernels", options, [*BackendOptions.__annotations__, *_OWN])
    selection, tolerance = Selection(op, type, cases, seed), override(strict, atol, rtol)
    first, others, required = targets(base, options)
    if reproducer is not None:
        check_folder(reproducer)
    warnings: list[Notice] = []
    with ExitStack() as stack:
        runners = [stack.enter_context(Runner(each)) for each in (first, *others)]
        runners[0].check()
        tests = available(runners[1:], required, warnings)
        runtime_host = tests[0].worker.host()
        sweep = Sweep(
            runners[0], tests, tolerance, None if reproducer is None else Path(reproducer)
        )
        for place, kernel in enumerate(selection.kernels):
            sweep.check(*kernel, _tracked(selection, place))
        findings = sweep.findings + list(_at_exit([runners[0], *tests]))
    warnings += _idle(sweep.kernels, findings)
    settings = Target.of({**options, "backend": others[0].backend}).settings | {
        "backend": [each.target.backend for each in tests],
        "base": first.backend,
        "op": selection.ops,
        "type": selection.types,
        "cases": selection.cases,
        "seed": selection.seed,
        "strict": strict,
        "atol": tolerance and tolerance.atol,
        "rtol": tolerance and tolerance.rtol,
        "reproducer": None if reproducer is None else label(reproducer),
    }
    return KernelsResult(
        model=None,
        settings=settings,
        host=local_host(),
        warnings=warnings,
        base=first.label,
        runtime_host=runtime_host,
        cases=len(selection.kernels) * selection.cases,
        kernels=sweep.kernels,
        findings=findings,
    )


def targets(base: str | None, options: Mapping[str, Any]) -> tuple[Target, list[Target], bool]:
    """The base, the runtimes under test, and whether the options single those out."""
    first, named = base_target(base, options), named_targets(options)
    found = named or matrix({**options, "backend": USUAL})
    if not (others := [each for each in found if each != first]):
        raise UsageError(f"{first.label} is the base too", "Choose another --backend or --base.")
    return first, others, bool(named)


def available(runners: Sequence[Runner], required: bool, warnings: list[Notice]) -> list[Runner]:
    """The runners that start. Only micro's wheel may be missing, unless it was asked for."""
    found = []
    for runner in runners:
        try:
            runner.check()
            found.append(runner)
        except UsageError as error:
            if required or runner.target.backend != "micro":
                raise
            warnings.append(Notice("backend-skipped", f"Left out: {error.message}."))
    return found


def _tracked(selection: Selection, place: int) -> Iterator[KernelCase]:
    op, type = selection.kernels[place]
    for case in selection.of(op, type):
        progress(f"{op} {type}", place + case.number / selection.cases, len(selection.kernels))
        yield case


def _at_exit(runners: Iterable[Runner]) -> Iterator[Finding]:
    """A kernel that wrote out of bounds may bring its worker down only now."""
    for runner in runners:
        try:
            runner.worker.close()
        except RunError as error:
            yield Finding(
                op=None,
                type=None,
                backend=runner.target.label,
                fault="crash",
                count=1,
                case=None,
                description=None,
                message=f"{error.message}; narrow it down with --op",
                reproducer=None,
            )


def _idle(results: Sequence[Kernel], findings: Sequence[Finding]) -> Iterator[Notice]:
    """A backend that ran no case has passed nothing."""
    busy = {each.backend for each in results if each.compared}
    idle = {each.backend: each.reason for each in reversed(results) if each.backend not in busy}
    for backend, reason in idle.items():
        message = f"compared on {backend}: {reason}"
        if not busy and not findings:
            raise RunError(f"nothing was {message}", "Choose other ops, types or backends.")
        yield Notice("nothing-compared", f"Nothing was {message.rstrip('.')}.")
