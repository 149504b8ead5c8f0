"""Fill the template `page.html`, to make one page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Collection, Iterator
from importlib import resources
from pathlib import PurePath

import jinja2
from markupsafe import Markup

from litegauge.catalog.report import Answer, ReportResult
from litegauge.html_report import check_page
from litegauge.html_report.answers import deciding, leads_with_estimate
from litegauge.html_report.cards.reply import machine_name
from litegauge.html_report.content import Element, missing_content, result_content
from litegauge.html_report.op_table import op_columns
from litegauge.html_report.topics import DEVICE_FIRST, ESTIMATE, HEADINGS, Heading, topic_of
from litegauge.html_report.warnings import warnings_by_topic
from litegauge.inspection.result import InspectResult
from litegauge.render.blocks import printable
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import counted, listed, magnitude, size

_SHORT_HASH_LENGTH = 12


def page(report: ReportResult) -> str:
    """Make the HTML of a report."""
    script = _resource("page.js")
    # The page's security policy lets only the script with this hash run.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    sections = _sections(report)
    warnings = _warnings_off_the_cards(report)
    return _template().render(
        report=report,
        name=PurePath(report.model.name).name if report.model else "Results",
        facts=list(_facts(report)),
        cards=list(_cards(report, sections)),
        headings={topic: _heading(report, topic) for topic in sections},
        sections=sections,
        warnings=warnings,
        general_warnings=[
            message for topic in warnings if topic not in sections for message in warnings[topic]
        ],
        not_given=[each.reason for each in report.missing if not each.has_failed],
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
    """Make the content of each section that has any, by its topic."""
    checks = check_page.only_checks(report.results)
    if checks:
        return {key: list(each) for key, each in check_page.check_sections(checks).items()}
    first_topics = DEVICE_FIRST if leads_with_estimate(report.results) else ()
    sections: dict[str, list[Element]] = {topic: [] for topic in (*first_topics, *HEADINGS)}
    for result in report.results:
        sections.setdefault(topic_of(result), []).extend(result_content(result))
    for missing in report.missing:
        if missing.has_failed:
            sections[missing.kind].append(missing_content(missing))
    return {topic: elements for topic, elements in sections.items() if elements}


def _heading(report: ReportResult, topic: str) -> Heading:
    """Head a section. The title of measured times says where they were measured."""
    heading = HEADINGS.get(topic, Heading(topic.capitalize()))
    machines = []
    for result in report.results:
        if topic == "bench" and isinstance(result, BenchResult):
            machines += [benchmark.host for benchmark in result.benchmarks]
        elif topic == "profile" and isinstance(result, ProfileResult) and result.runtime_host:
            machines.append(result.runtime_host)
    places = listed(dict.fromkeys(machine_name(machine, report.host) for machine in machines))
    return heading._replace(title=f"{heading.title} on {places}") if places else heading


def _cards(report: ReportResult, topics: Collection[str]) -> Iterator[tuple[Answer, str | None]]:
    """Yield each answer that has something to say, with the topic of the section behind it."""
    is_estimated = leads_with_estimate(report.results)
    answers = report.answers
    if is_estimated:  # The board's time, RAM and flash stand together.
        answers = sorted(answers, key=lambda answer: answer.kind not in ("bench", "fit"))
    for answer in answers:
        if answer.kind == "bench" and is_estimated:
            yield answer, ESTIMATE if ESTIMATE in topics else None
        elif answer.kind in topics:
            yield answer, answer.kind
        elif answer.tone != "quiet" or answer.warnings:
            yield answer, None


def _warnings_off_the_cards(report: ReportResult) -> dict[str, list[str]]:
    """List by topic the warnings that qualify no answer."""
    on_cards = {message for answer in report.answers for message in answer.warnings}
    return {
        topic: [message for message in messages if message not in on_cards]
        for topic, messages in warnings_by_topic(report.results).items()
    }


def _facts(report: ReportResult) -> Iterator[str]:
    """Yield what stands under the page's title."""
    if report.model:
        yield size(report.model.size_bytes)
        inspection = deciding(InspectResult, report.results)
        if inspection:
            yield counted(len(inspection.operators), "op")
        if inspection and inspection.macs:
            bound = "" if inspection.macs_complete else "at least "
            yield f"{bound}{magnitude(inspection.macs)} multiply-adds (MACs)"
        yield f"SHA-256 {report.model.sha256[:_SHORT_HASH_LENGTH]}"
    if report.date:
        yield f"report of {report.date.partition('T')[0]}"
