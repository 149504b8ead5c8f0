"""A report's warnings: those of its results, each said once, and one for each missing result."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from litegauge.catalog.report import Missing
from litegauge.results.records import Notice, Result
from litegauge.timing.bench.result import BenchResult

MISSING_PART = "missing-part"


def report_warnings(results: Sequence[Result], missing: Sequence[Missing]) -> list[Notice]:
    """Collect the warnings of a report that holds these results and lacks those."""
    warnings = list(_without_repeats(results))
    for each in missing:
        warnings.append(Notice(MISSING_PART, f"The report has no {each.kind}: {each.reason}"))
    return warnings


def _without_repeats(results: Sequence[Result]) -> Iterator[Notice]:
    """Yield the results' warnings, but not one that an earlier result gave too.

    Several commands meet the same fact about a model. The code does not identify that fact, since
    one code has several meanings. So two warnings are the same only if their messages are too, or
    if one is the other with a name that bench has put in front.
    """
    said: set[Notice] = set()
    said_without_name: set[Notice] = set()
    for result in results:
        prefixes = _name_prefixes(result)
        new = [
            warning
            for warning in result.warnings
            if warning not in said
            and warning not in said_without_name
            and _without_prefix(warning, prefixes) not in said
        ]
        yield from new
        said.update(new)
        said_without_name.update(_without_prefix(warning, prefixes) for warning in new)


def _name_prefixes(result: Result) -> set[str]:
    """List what a bench of several rows may put before a warning, to say which rows it is about."""
    if not isinstance(result, BenchResult):
        return set()
    rows = [(benchmark.model.name, benchmark.label) for benchmark in result.benchmarks]
    rows += [(failure.model, failure.label) for failure in result.failures]
    prefixes = set()
    for path, label in rows:
        model = PurePath(path).name
        prefixes |= {f"{model}: ", f"{label}: ", f"{model} on {label}: "}
    return prefixes


def _without_prefix(warning: Notice, prefixes: set[str]) -> Notice:
    matching = [prefix for prefix in prefixes if warning.message.startswith(prefix)]
    longest = max(matching, key=len, default="")
    return Notice(warning.code, warning.message.removeprefix(longest))
