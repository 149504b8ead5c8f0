"""A report's warnings: each is said once, and belongs to the topic that it qualifies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from litegauge.catalog.report import Missing
from litegauge.html_report.topics import topic_of
from litegauge.results.records import Notice, Result
from litegauge.timing.bench.result import BenchResult
from litegauge.units import listed

_MISSING_PART = "missing-part"
_MODEL = "model"  # The topic of a warning that is about the model, and so about every answer.

_DYNAMIC_SHAPE = "dynamic-shape"
_REPAIRED = "quantized-dimension"  # Some commands give its advice, and others only one line.
_MODEL_CODES = {_DYNAMIC_SHAPE, _REPAIRED, "schema-version", "subgraph-cycle"}
# Whichever command found these, they bear on whether the outputs are right.
_WRONG_OUTPUT_CODES = {
    "bad-quantization",
    "buffer-size",
    "kernel-mismatch",
    "per-channel-fully-connected",
    "plan-overlap",
    "stale-shape",
    "type-mismatch",
    "unplanned-subgraph",
    "unwritten-tensor",
}
# Each timing meets these anew, with a figure of its own.
TIMING_CODES = {"call-floor", "drift", "noisy", "shared-cpu"}


@dataclass
class _Said:
    """A warning, with the other timings that gave one like it."""

    warning: Notice
    topic: str
    subject: str  # The rows of a bench that it names, if any.
    others: list[str] = field(default_factory=list)

    @property
    def message(self) -> str:
        others = listed(dict.fromkeys(self.others))
        return self.warning.message + (f" Likewise for {others}." if others else "")


def report_warnings(results: Sequence[Result], missing: Sequence[Missing]) -> list[Notice]:
    """Collect the warnings of a report that holds these results and lacks those."""
    warnings = [Notice(each.warning.code, each.message) for each in _without_repeats(results)]
    for each in missing:
        if each.has_failed:
            warnings.append(Notice(_MISSING_PART, f"The report has no {each.kind}: {each.reason}"))
    return warnings


def warnings_by_topic(results: Sequence[Result]) -> defaultdict[str, list[str]]:
    """Sort the messages of the results' warnings by what they qualify."""
    messages = defaultdict(list)
    # What may be the cause of wrong outputs comes first.
    said = _without_repeats(results)
    said.sort(key=lambda each: each.warning.code not in _WRONG_OUTPUT_CODES)
    for each in said:
        messages[each.topic].append(each.message)
    return messages


def _without_repeats(results: Sequence[Result]) -> list[_Said]:
    """List the results' warnings, but not one that another result gave too.

    Several commands meet the same fact about a model. Most codes do not identify that fact, since
    one code has several meanings. So two warnings are the same if their messages are, apart from
    a name that bench has put in front of one.
    """
    said: list[_Said] = []
    said_by_key: defaultdict[tuple[str, str], list[_Said]] = defaultdict(list)
    teller = _teller_of_shapes(results)
    has_diff = any(result.kind == "diff" for result in results)
    for result in results:
        subjects = _subjects(result)
        for warning in result.warnings:
            if warning.code == _DYNAMIC_SHAPE and result is not teller:
                continue
            subject, words = _split(warning.message, subjects)
            is_timing = warning.code in TIMING_CODES and result.kind in ("bench", "profile")
            alike = said_by_key[
                warning.code, "" if is_timing or warning.code == _REPAIRED else words
            ]
            same = [each for each in alike if not subject or each.subject in ("", subject)]
            if is_timing and alike:
                if warning != alike[0].warning and result.kind == "profile":
                    alike[0].others.append("the profile")
                elif subject and subject != alike[0].subject:
                    alike[0].others.append(subject)
            elif same and warning.code == _REPAIRED:
                same[0].warning = max(same[0].warning, warning, key=lambda each: len(each.message))
            elif not same:
                alike.append(_Said(warning, _topic(warning, result, has_diff), subject))
                said.append(alike[-1])
    return said


def _teller_of_shapes(results: Sequence[Result]) -> Result | None:
    """Choose the one result that may warn of dynamic shapes, which each words in its own way.

    That of `fit` is the one that matters if the others ran in a shape that TFLite Micro will not.
    """
    tellers = [
        result
        for result in results
        if any(warning.code == _DYNAMIC_SHAPE for warning in result.warnings)
    ]
    is_resized = any(result.settings.get("shape") for result in results)
    ranks = {"inspect": 1, "fit": -1 if is_resized else 2}
    return min(tellers, key=lambda result: ranks.get(result.kind, 0), default=None)


def _topic(warning: Notice, result: Result, has_diff: bool) -> str:
    if warning.code in _WRONG_OUTPUT_CODES and has_diff and result.model:
        return "diff"
    if result.kind == "fit":
        return _MODEL if warning.code in _MODEL_CODES - {_DYNAMIC_SHAPE} else "fit"
    is_about_model = warning.code in {*_MODEL_CODES, *_WRONG_OUTPUT_CODES, "other-signatures"}
    return _MODEL if is_about_model or result.kind == "inspect" else topic_of(result)


def _subjects(result: Result) -> set[str]:
    """List what a bench of several rows may put before a warning, to say which rows it is about."""
    if not isinstance(result, BenchResult):
        return set()
    rows = [(benchmark.model.name, benchmark.label) for benchmark in result.benchmarks]
    rows += [(failure.model, failure.label) for failure in result.failures]
    subjects = set()
    for path, label in rows:
        model = PurePath(path).name
        subjects |= {model, label, f"{model} on {label}"}
    return subjects


def _split(message: str, subjects: set[str]) -> tuple[str, str]:
    """Part a message into the subject that it starts with, which may be empty, and the rest."""
    matching = [subject for subject in subjects if message.startswith(f"{subject}: ")]
    subject = max(matching, key=len, default="")
    return subject, message.removeprefix(f"{subject}: ")
