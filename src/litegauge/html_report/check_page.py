"""The page of a report that holds only results of `check`."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from litegauge.catalog.report import Answer, Detail
from litegauge.checking.result import CheckResult
from litegauge.html_report.cards.reply import machine_name
from litegauge.html_report.warnings import TIMING_CODES
from litegauge.render import html
from litegauge.render.blocks import Table, printable
from litegauge.render.views import check
from litegauge.results.records import Machine, Result
from litegauge.units import counted, duration, listed, size

_TONES = {"passed": "good", "undecided": "quiet", "failed": "bad", "error": "bad"}
_MAX_REASONS = 3
_CELL = Markup('<{0} class="{1}">{2}</{0}>')


def only_checks(results: Sequence[Result]) -> list[CheckResult]:
    """The results, if all are of `check`, and otherwise none."""
    checks = [result for result in results if isinstance(result, CheckResult)]
    return checks if len(checks) == len(results) else []


def check_answers(checks: Sequence[CheckResult], here: Machine) -> Iterator[Answer]:
    """Answer for the worst of the checks: did it pass, what changed, and what needs the most?"""
    result = max(checks, key=lambda each: each.exit_code)
    rows = result.models
    verdict = check.verdict(result)
    passed = sum(row.outcome == "passed" for row in rows)
    headline = f"{passed:,} of {len(rows):,} passed"
    tone = verdict.tone if verdict.tone in ("good", "bad") else "plain"
    of_timing = tuple(each.message for each in result.warnings if each.code in TIMING_CODES)
    others = tuple(each.message for each in result.warnings if each.code not in TIMING_CODES)
    reasons = tuple(_reasons(result))
    yield Answer("check", "Do they pass?", headline, verdict.text, tone, "", reasons, others)
    if counts := check.change_counts(result):
        sentence = f"Against the baseline: {counts}."
        yield Answer("changes", "What changed?", counts.split(", ")[0], sentence, "plain")
    if medians := [(row.median_ns, row.name) for row in rows if row.median_ns]:
        median, name = max(medians)
        sentence = f"The slowest is {name}, with a median of {duration(median)}."
        machines = [machine_name(row.timing_host, here) for row in rows if row.timing_host]
        scope = f"measured on {listed(dict.fromkeys(machines))}" if machines else ""
        headline = f"Up to {duration(median)}"
        yield Answer("check", "How fast?", headline, sentence, "plain", scope, (), of_timing)
    if arenas := [(row.arena_bytes, row.name) for row in rows if row.arena_bytes]:
        arena, name = max(arenas)
        sentence = f"The largest known arena is that of {name}: {arena:,} bytes."
        scope = f"on {listed(dict.fromkeys(row.hardware for row in rows if row.hardware))}"
        yield Answer("check", "How much RAM?", f"Up to {size(arena)}", sentence, "plain", scope)


def _reasons(result: CheckResult) -> Iterator[Detail]:
    """Yield the main problem of each of the first models that have any."""
    rows = [row for row in result.models if row.problems]
    for row in rows[:_MAX_REASONS]:
        _, cause = row.problems[0]
        yield Detail(row.name, cause)
    if len(rows) > _MAX_REASONS:
        yield Detail("Also", counted(len(rows) - _MAX_REASONS, "more model"))


def check_sections(checks: Sequence[CheckResult]) -> dict[str, list[Markup]]:
    """Make the content of each section that has any, by its topic."""
    sections: dict[str, list[Markup]] = {key: [] for key in ("check", "problems", "changes")}
    for result in checks:
        parts = check.sections(result)
        sections["check"] += [
            _model_table(check.model_table(result)),
            Markup(html.text(parts.basis)),
        ]
        for key, blocks in (("problems", parts.problems), ("changes", parts.changes)):
            if blocks:
                sections[key].append(Markup(html.text(blocks)))
    return {key: content for key, content in sections.items() if content}


def _model_table(table: Table) -> Markup:
    """Unlike a plain table, this one has each model's outcome in colour."""
    classes = ["figure" if letter == "r" else "words" for letter in table.align]
    rows = [_row("th", table.headers, classes)]
    for cells in table.rows:
        rows.append(_row("td", cells, ["name", f"words {_TONES[cells[1]]}", *classes[2:]]))
    frame = Markup('<div class="scroll"><table class="grid models">{}</table></div>')
    return frame.format(Markup().join(rows))


def _row(tag: str, cells: Sequence[str], classes: Sequence[str]) -> Markup:
    pairs = zip(classes, cells, strict=True)
    elements = (_CELL.format(tag, css_class, printable(cell)) for css_class, cell in pairs)
    return Markup("<tr>{}</tr>").format(Markup().join(elements))
