"""What a report shows of a result of `fit`."""

from collections.abc import Iterator

from markupsafe import Markup

from litegauge.html_report.charts import arena
from litegauge.micro.fit.result import FitResult
from litegauge.render import html
from litegauge.render.views import fit, fit_layout

_FOLDED = Markup("<details><summary>The map and the tables for {}</summary>{}{}</details>")


def memory(result: FitResult) -> Iterator[Markup]:
    """Yield the figures, and then each judged target's map with that target's own tables."""
    sections = fit.sections(result)
    figures = (
        sections.blockers + sections.answer + sections.arenas + sections.costs + sections.needs
    )
    yield Markup(html.text(figures))
    largest = fit.largest_target(result)
    # The map takes the place of `sections.usage_chart`.
    yield _map(result, largest)
    yield Markup(html.text(sections.uses + sections.buffers + sections.peak))
    for target in result.judged:
        layout = result.targets[target].layout
        if layout and target != largest:
            tables = html.text(fit_layout.breakdown(target, layout, result.operators))
            yield _FOLDED.format(target, _map(result, target), Markup(tables))
    yield Markup(html.text(sections.basis))


def _map(result: FitResult, target: str) -> Markup:
    layout = result.targets[target].layout
    if not layout or not layout.head_bytes or not result.operators:
        return Markup()
    return Markup(arena.arena_map(target, layout, result.operators))
