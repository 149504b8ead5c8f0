"""A row for each op and a column for each backend, then each failure at its smallest."""

from collections.abc import Iterator, Sequence

from litegauge.accuracy.kernels.result import Finding, Kernel, KernelsResult
from litegauge.render.blocks import Block, Facts, Table, Text
from litegauge.render.words import machine
from litegauge.units import counted, listed


def view(result: KernelsResult) -> Iterator[Block]:
    cells: dict[str, dict[str, list[Kernel]]] = {}
    for each in result.kernels:
        cells.setdefault(each.op, {}).setdefault(each.backend, []).append(each)
    backends = list(dict.fromkeys(each.backend for each in result.kernels))
    settings, cases = result.settings, counted(result.cases, "case")
    title = f"{cases} of {counted(len(cells), 'op')} against {result.base}"
    yield Text(f"{title} (seed {settings['seed']})", "heading")
    yield Text(machine(result.runtime_host, *settings["backend"]), "quiet")
    rows = [
        (op, *(_cell(row[backend], result.findings) for backend in backends))
        for op, row in cells.items()
    ]
    yield Table(("op", *backends), "w" * (1 + len(backends)), rows)
    if gaps := list(_gaps(result.kernels, backends)):
        yield Text("No kernel, which is not a failure", "heading")
        yield Facts(gaps)
    for finding in result.findings:
        yield from _finding(finding, settings["cases"])
    if not result.findings:
        yield Text(f"Every case that ran agrees with {result.base}.", "good")
        return
    advice = "" if settings["reproducer"] else " Add --reproducer DIR to get each as files."
    yield Text(f"{counted(len(result.findings), 'failure')}.{advice}", "bad")


def _cell(kernels: Sequence[Kernel], findings: Sequence[Finding]) -> str:
    """The worst outcome, with how many cases ran or failed if that is not all of them."""
    first, compared = kernels[0], sum(each.compared for each in kernels)
    total = compared + sum(each.unsupported + each.skipped for each in kernels)
    if failed := sum(each.failed for each in kernels):
        faults = {f.fault for f in findings if (f.op, f.backend) == (first.op, first.backend)}
        return f"{min(faults).upper() if len(faults) == 1 else 'FAILED'} {failed}/{compared}"
    if not compared:
        return "no kernel" if any(each.unsupported for each in kernels) else "no base"
    word = "rounding" if any(each.rounding for each in kernels) else "identical"
    return word if compared == total else f"{word} {compared}/{total}"


def _gaps(kernels: Sequence[Kernel], backends: Sequence[str]) -> Iterator[tuple[str, str]]:
    """What the table cannot show: which types are missing from an op that a backend has."""
    for backend in backends:
        own = [each for each in kernels if each.backend == backend]
        known = {each.op for each in own if each.compared}
        names = [
            f"{'some ' if each.compared else ''}{each.type} {each.op}"
            for each in own
            if each.unsupported and each.op in known
        ]
        if names:
            yield backend, listed(names, 24)


def _finding(finding: Finding, cases: int) -> Iterator[Block]:
    if finding.op is None:
        yield Text(f"A {finding.fault} on {finding.backend}", "heading")
    else:
        where = f"{finding.type} {finding.op} on {finding.backend}"
        yield Text(f"{where}: {finding.fault} in {finding.count:,} of {cases:,}", "heading")
    rows = {"smallest": finding.description, "result": finding.message, "files": finding.reproducer}
    yield Facts([(name, text) for name, text in rows.items() if text])
