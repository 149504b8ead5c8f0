"""The function `kernels`: check each op's kernels against a base's, on generated one-op models."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from litegauge.accuracy.backend_choice import runtime_settings
from litegauge.accuracy.kernels.backends import Runners, choose_configs
from litegauge.accuracy.kernels.case import KernelCase
from litegauge.accuracy.kernels.findings import close_and_find_crashes, findings_of
from litegauge.accuracy.kernels.result import Finding, KernelCounts, KernelsResult
from litegauge.accuracy.kernels.selection import DEFAULT_BOARD_CASES, Selection
from litegauge.accuracy.kernels.sweep import sweep
from litegauge.accuracy.reproducer import check_folder
from litegauge.errors import RunError
from litegauge.files import PathLike, path_text
from litegauge.numerics.tolerance import Tolerance, tolerance_settings, user_tolerance
from litegauge.options.keywords import ManyBackendOptions
from litegauge.options.signature import shared_options
from litegauge.progress import progress
from litegauge.results.records import Notice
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
    """Compare backends with a base on generated one-op models of each op and type.

    The options that choose a runtime apply to the backends under test, which by default are all
    but compiled. The base runs on this machine, on one thread.

    Args:
        op: The op or ops to check, such as "conv_2d" (default: all that have cases).
        type: "float32", "int8" or "int16", or several of them (default: all).
        cases: How many models to generate for each op and type (default: 20, or 5 on a board).
        seed: The seed of the cases (default: 0).
        base: The backend to trust (default: reference).
        strict: Call any difference a mismatch.
        atol: Allow this difference, in stored values, in place of the default tolerances.
        rtol: Allow this share of each base value, in place of the default tolerances.
        reproducer: A folder in which each failure gets a model, a pytest file and C arrays.

    Returns:
        The counts for each op, type and backend, and a finding for each way in which a kernel
        mismatched, failed, crashed or hung. To have no kernel for a case is not a failure.

    Raises:
        UsageError: An option is bad, or a backend that was asked for is not installed.
        RunError: A runtime or a delegate cannot start, or no backend ran any case.
    """
    configs = choose_configs(base, options)
    if cases is None and any(config.port for config in configs.tests):
        cases = DEFAULT_BOARD_CASES
    selection = Selection(op, type, cases, seed)
    tolerance = user_tolerance(strict, atol, rtol)
    if reproducer is not None:
        check_folder(reproducer)

    with Runners(configs) as runners:
        # All are on one machine, but only a session on the GPU knows its adapter.
        described = max(runners.tests, key=lambda each: each.config.uses_gpu)
        runtime_machine = described.session.current().machine()
        records, findings = _check_kernels(selection, runners, tolerance, reproducer)
        findings.extend(close_and_find_crashes(runners))
    warnings = [
        *runners.warnings,
        *_lost_warnings(runners),
        *_idle_backend_warnings(records, findings),
    ]

    settings = {
        **runtime_settings(options),
        "backend": [runner.config.backend for runner in runners.tests],
        "base": configs.base.backend,
        "op": selection.ops,
        "type": selection.types,
        "cases": selection.cases_per_kernel,
        "seed": selection.seed,
        **tolerance_settings(strict, tolerance),
        "reproducer": None if reproducer is None else path_text(reproducer),
    }
    return KernelsResult(
        model=None,
        settings=settings,
        host=local_machine(),
        warnings=warnings,
        base=configs.base.label,
        runtime_host=runtime_machine,
        cases=len(selection.kernels) * selection.cases_per_kernel,
        kernels=records,
        findings=findings,
    )


def _check_kernels(
    selection: Selection,
    runners: Runners,
    tolerance: Tolerance | None,
    reproducers: PathLike | None,
) -> tuple[list[KernelCounts], list[Finding]]:
    records: list[KernelCounts] = []
    findings: list[Finding] = []
    for position, (op, type) in enumerate(selection.kernels):
        swept = sweep(_cases_with_progress(selection, position), runners, tolerance)
        records.extend(counts.record(op, type) for counts in swept.tests)
        for counts in (swept.base, *swept.tests):
            findings.extend(findings_of(counts, reproducers))
    return records, findings


def _cases_with_progress(selection: Selection, position: int) -> Iterator[KernelCase]:
    """Yield the cases of the kernel at `position`, and report progress before each."""
    op, type = selection.kernels[position]
    for case in selection.cases_of(op, type):
        done = position + case.number / selection.cases_per_kernel
        progress(f"{op} {type}", done, len(selection.kernels))
        yield case


def _lost_warnings(runners: Runners) -> Iterator[Notice]:
    for runner in runners.tests:
        if runner.lost:
            yield Notice(
                "backend-lost",
                f"{runner.config.label} did not come back after a case, so the later ones were "
                f"skipped: {runner.lost.message}.",
            )


def _idle_backend_warnings(
    records: Sequence[KernelCounts], findings: Sequence[Finding]
) -> Iterator[Notice]:
    """Warn of each backend that ran no case, and so passed nothing. Raise if none ran any."""
    busy = {record.backend for record in records if record.compared}
    # Backwards, so that each backend is left with its first reason.
    reasons = {record.backend: record.reason for record in reversed(records)}
    for backend, reason in reasons.items():
        if backend in busy:
            continue
        where_and_why = f"on {backend}: {reason}"
        if not busy and not findings:
            hint = "Choose other ops, types or backends."
            raise RunError(f"nothing was compared {where_and_why}", hint, kind="unsupported")
        yield Notice("nothing-compared", f"Nothing was compared {where_and_why.rstrip('.')}.")
