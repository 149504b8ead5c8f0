"""Fill the template `page.html`, to make one page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Iterator
from importlib import resources
from pathlib import PurePath

import jinja2
from markupsafe import Markup

from litegauge.catalog.report import ReportResult
from litegauge.html_report import check_page
from litegauge.html_report.content import Element, missing_content, result_content
from litegauge.html_report.op_table import op_columns
from litegauge.html_report.warnings import MISSING_PART
from litegauge.inspection.result import InspectResult
from litegauge.render.blocks import printable
from litegauge.units import counted, magnitude, size

# The sections that every page has, by kind of result. Any other kind gets one after these.
_SECTION_TITLES = {
    "bench": "Latency",
    "profile": "Time by op",
    "diff": "Accuracy",
    "fit": "Memory",
    "inspect": "Model",
}
_SHORT_HASH_LENGTH = 12


def page(report: ReportResult) -> str:
    """Make the HTML of a report."""
    script = _resource("page.js")
    # The page's security policy lets only the script with this hash run.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # A missing result's reason stands in its section instead.
    warnings = [warning for warning in report.warnings if warning.code != MISSING_PART]
    return _template().render(
        report=report,
        name=PurePath(report.model.name).name if report.model else "Results",
        facts=list(_model_facts(report)),
        warnings=warnings,
        titles={**_SECTION_TITLES, "evaluate": "On labelled data", **check_page.TITLES},
        sections=_sections(report),
        columns=op_columns(report.results),
        style=Markup(_resource("page.css")),
        script=Markup(script),
        script_hash=script_hash,
    )


def _resource(name: str) -> str:
    return (resources.files(__package__) / name).read_text("utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_without_control_characters,
    )
    return environment.from_string(_resource("page.html"))


def _without_control_characters(value: object) -> object:
    # Markup is a subclass of str. It is finished HTML, and must keep its line breaks.
    return printable(value) if type(value) is str else value


def _sections(report: ReportResult) -> dict[str, list[Element]]:
    """Make the content of each section, by kind of result."""
    checks = check_page.only_checks(report.results)
    if checks:
        return {key: list(each) for key, each in check_page.check_sections(checks).items()}
    sections: dict[str, list[Element]] = {kind: [] for kind in _SECTION_TITLES}
    for result in report.results:
        sections.setdefault(result.kind, []).extend(result_content(result))
    for missing in report.missing:
        sections[missing.kind].append(missing_content(missing))
    if {result.kind for result in report.results} == {"evaluate"}:
        return {"evaluate": sections.pop("evaluate"), **sections}  # The others are empty.
    return {kind: elements for kind, elements in sections.items() if elements}


def _model_facts(report: ReportResult) -> Iterator[str]:
    """Yield the figures that stand under the page's title."""
    if not report.model:
        return
    yield size(report.model.size_bytes)
    inspections = [result for result in report.results if isinstance(result, InspectResult)]
    if inspections:
        inspection = inspections[0]
        yield counted(len(inspection.operators), "op")
        if inspection.macs:
            bound = "" if inspection.macs_complete else "at least "
            yield f"{bound}{magnitude(inspection.macs)} MACs"
    yield f"SHA-256 {report.model.sha256[:_SHORT_HASH_LENGTH]}"
