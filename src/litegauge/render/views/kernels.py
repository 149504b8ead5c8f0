"""The view of `kernels`: a row for each op and a column for each backend, then each failure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from litegauge.accuracy.kernels.result import ON_THE_BASE, Finding, KernelCounts, KernelsResult
from litegauge.render.blocks import Block, Cut, Details, Fact, Facts, Part, Table, Text
from litegauge.render.words import describe_machine
from litegauge.units import counted, listed

_MAX_MISSING_TYPES = 24
_LEGEND = (
    "identical and rounding are passes. A fraction counts the cases that ran, or, after a failure, "
    "those that failed."
)


def view(result: KernelsResult) -> Iterator[Part]:
    """Yield the verdict, each failure, the table of outcomes, and the missing kernels."""
    settings = result.settings
    ops = list(dict.fromkeys(kernel.op for kernel in result.kernels))
    backends = list(dict.fromkeys(kernel.backend for kernel in result.kernels))
    scope = f"{counted(result.cases, 'case')} of {counted(len(ops), 'op')}"
    yield _verdict(result, f"{scope} against {result.base} (seed {settings['seed']})")
    for finding in result.findings:
        yield from _failure(finding, settings["cases"])
    if result.findings and not settings["reproducer"]:
        yield Text("Add --reproducer DIR to get each failure as files.")
    yield _outcome_table(result, ops, backends)
    yield Text(_LEGEND, "quiet")

    missing_types = list(_missing_types(result.kernels, backends))
    if missing_types:
        heading = Text("No kernel, which is not a failure", "heading")
        yield Details("the types that have no kernel", [heading, Facts(missing_types)])
    yield Text(describe_machine(result.runtime_host, *settings["backend"]), "quiet")


def _outcome_table(result: KernelsResult, ops: Sequence[str], backends: Sequence[str]) -> Table:
    kernels = defaultdict(list)
    for kernel in result.kernels:
        kernels[kernel.op, kernel.backend].append(kernel)
    faults: defaultdict[tuple[str | None, str], set[str]] = defaultdict(set)
    for finding in result.findings:
        faults[finding.op, finding.backend].add(finding.fault)

    rows = []
    for op in ops:
        outcomes = [_outcome(kernels[op, backend], faults[op, backend]) for backend in backends]
        rows.append((op, *outcomes))
    headers = ("op", *backends)
    weights = [sum(len(faults[op, backend]) for backend in backends) for op in ops]
    return Table(headers, "w" * len(headers), rows, Cut("op", weights=weights, names=ops))


def _outcome(kernels: Sequence[KernelCounts], faults: set[str]) -> str:
    """Word the worst outcome of one op on one backend, over all its types.

    It comes with how many cases failed, or else with how many ran if that is not all of them.
    """
    compared = sum(kernel.compared for kernel in kernels)
    failed = sum(kernel.failed for kernel in kernels)
    unsupported = sum(kernel.unsupported for kernel in kernels)
    skipped = sum(kernel.skipped for kernel in kernels)
    if failed:
        fault = next(iter(faults)) if len(faults) == 1 else "failed"
        return f"{fault.upper()} {failed}/{compared}"
    if not compared:
        if unsupported:
            return "no kernel"
        lacks_base = all((kernel.reason or "").startswith(ON_THE_BASE) for kernel in kernels)
        return "no base" if lacks_base else "not run"
    verdict = "rounding" if any(kernel.rounding for kernel in kernels) else "identical"
    if unsupported or skipped:
        return f"{verdict} {compared}/{compared + unsupported + skipped}"
    return verdict


def _missing_types(kernels: Sequence[KernelCounts], backends: Sequence[str]) -> Iterator[Fact]:
    """Say what the table cannot show: which types are missing from an op that a backend has."""
    for backend in backends:
        own_kernels = [kernel for kernel in kernels if kernel.backend == backend]
        supported_ops = {kernel.op for kernel in own_kernels if kernel.compared}
        names = []
        for kernel in own_kernels:
            if kernel.unsupported and kernel.op in supported_ops:
                extent = "some " if kernel.compared else ""
                names.append(f"{extent}{kernel.type} {kernel.op}")
        if names:
            yield backend, listed(names, _MAX_MISSING_TYPES)


def _failure(finding: Finding, cases: int) -> Iterator[Block]:
    """Yield one failure, with the smallest case that shows it."""
    if finding.op is None:
        yield Text(f"A {finding.fault} on {finding.backend}", "heading")
    else:
        kernel = f"{finding.type} {finding.op} on {finding.backend}"
        yield Text(f"{kernel}: {finding.fault} in {finding.count:,} of {cases:,}", "heading")
    facts = {
        "smallest case": finding.description,
        "result": finding.message,
        "files": finding.reproducer,
    }
    yield Facts([(label, value) for label, value in facts.items() if value])


def _verdict(result: KernelsResult, scope: str) -> Text:
    if result.findings:
        return Text(f"{counted(len(result.findings), 'failure')} in {scope}.", "bad")
    if not any(kernel.compared for kernel in result.kernels):
        return Text(f"Undecided: nothing could be compared in {scope}.", "bad")
    if any(kernel.rounding for kernel in result.kernels):
        return Text(f"Agree: only rounding differs wherever a kernel ran, in {scope}.", "good")
    return Text(f"Identical: nothing differs wherever a kernel ran, in {scope}.", "good")
