"""A check as JUnit XML, which CI servers show as a list of tests: one for each model."""

from collections import Counter
from xml.etree import ElementTree

from litegauge.checking.result import CheckedModel, CheckResult

_ELEMENTS = {"error": "error", "failed": "failure", "undecided": "skipped"}


def junit_xml(result: CheckResult) -> bytes:
    """Make the file's contents. A model with an undecided gate, but no failure, is skipped."""
    counts = Counter(row.outcome for row in result.models)
    totals = {
        "name": "litegauge check",
        "tests": str(len(result.models)),
        "failures": str(counts["failed"]),
        "errors": str(counts["error"]),
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals, skipped=str(counts["undecided"]))
    for row in result.models:
        _add_case(suite, row)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _add_case(suite: ElementTree.Element, row: CheckedModel) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname="litegauge", name=_valid(row.name))
    problems = [_valid(cause) for _, cause in row.problems]
    if problems:
        element = ElementTree.SubElement(case, _ELEMENTS[row.outcome], message=problems[0])
        element.text = "\n".join(problems)
    notes = [gate.reason for gate in row.gates if gate.status == "passed"]
    notes += [f"Warning: {warning.message}" for warning in row.warnings]
    ElementTree.SubElement(case, "system-out").text = "\n".join(map(_valid, notes))


def _valid(text: str) -> str:
    """Spell out control characters, which XML cannot hold even when they are escaped."""
    return "".join(each if each.isprintable() else ascii(each).strip("'") for each in text)
