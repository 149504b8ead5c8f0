"""kernels: check each op's kernels against a base's, on generated one-op models."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from litegauge.accuracy.kernels.case import KernelCase, Selection
from litegauge.accuracy.kernels.judge import Runner
from litegauge.accuracy.kernels.result import Finding, Kernel, KernelsResult
from litegauge.accuracy.kernels.runners import available, configs
from litegauge.accuracy.kernels.sweep import Sweep
from litegauge.accuracy.reproducer import check_folder
from litegauge.errors import RunError
from litegauge.files import PathLike, path_text
from litegauge.numerics.tolerance import user_tolerance
from litegauge.options.keywords import ManyBackendOptions
from litegauge.options.signature import shared_options
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.machine import local_machine

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(ManyBackendOptions)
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
    **options: "Unpack[ManyBackendOptions]",
) -> KernelsResult:
    """Compare backends with `base` on `cases` one-op models of each op and type.

    The options that choose a runtime apply to the backends under test. The base runs here, on
    one thread. `strict`, `atol` and `rtol` replace the default tolerances.
    """
    selection, tolerance = Selection(op, type, cases, seed), user_tolerance(strict, atol, rtol)
    first, others, required = configs(base, options)
    if reproducer is not None:
        check_folder(reproducer)
    warnings: list[Notice] = []
    with ExitStack() as stack:
        runners = [stack.enter_context(Runner(each)) for each in (first, *others)]
        runners[0].check()
        tests = available(runners[1:], required, warnings)
        runtime_host = tests[0].session.machine()
        sweep = Sweep(
            runners[0], tests, tolerance, None if reproducer is None else Path(reproducer)
        )
        for place, kernel in enumerate(selection.kernels):
            sweep.check(*kernel, _tracked(selection, place))
        findings = sweep.findings + list(_at_exit([runners[0], *tests]))
    warnings += _idle(sweep.kernels, findings)
    settings = RuntimeConfig.of({**options, "backend": others[0].backend}).settings | {
        "backend": [each.config.backend for each in tests],
        "base": first.backend,
        "op": selection.ops,
        "type": selection.types,
        "cases": selection.cases,
        "seed": selection.seed,
        "strict": strict,
        "atol": tolerance and tolerance.atol,
        "rtol": tolerance and tolerance.rtol,
        "reproducer": None if reproducer is None else path_text(reproducer),
    }
    return KernelsResult(
        model=None,
        settings=settings,
        host=local_machine(),
        warnings=warnings,
        base=first.label,
        runtime_host=runtime_host,
        cases=len(selection.kernels) * selection.cases,
        kernels=sweep.kernels,
        findings=findings,
    )


def _tracked(selection: Selection, place: int) -> Iterator[KernelCase]:
    op, type = selection.kernels[place]
    for case in selection.of(op, type):
        progress(f"{op} {type}", place + case.number / selection.cases, len(selection.kernels))
        yield case


def _at_exit(runners: Iterable[Runner]) -> Iterator[Finding]:
    """A kernel that wrote out of bounds may bring its worker down only now."""
    for runner in runners:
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


def _idle(results: Sequence[Kernel], findings: Sequence[Finding]) -> Iterator[Notice]:
    """A backend that ran no case has passed nothing."""
    busy = {each.backend for each in results if each.compared}
    idle = {each.backend: each.reason for each in reversed(results) if each.backend not in busy}
    for backend, reason in idle.items():
        message = f"compared on {backend}: {reason}"
        if not busy and not findings:
            raise RunError(f"nothing was {message}", "Choose other ops, types or backends.")
        yield Notice("nothing-compared", f"Nothing was {message.rstrip('.')}.")
