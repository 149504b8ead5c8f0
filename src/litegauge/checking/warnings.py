"""A check's warnings: one for each code, however many models have it."""

from collections.abc import Iterator, Sequence

from litegauge.checking.result import CheckedModel
from litegauge.results.records import Notice
from litegauge.units import listed

_MAX_NAMED = 3


def grouped_warnings(rows: Sequence[CheckedModel]) -> Iterator[Notice]:
    """Yield the first message of each code, with the models that have that code."""
    messages: dict[str, dict[str, str]] = {}
    for row in rows:
        for warning in row.warnings:
            messages.setdefault(warning.code, {}).setdefault(row.name, warning.message)
    for code, by_name in messages.items():
        first, *others = by_name
        message = f"{first}: {by_name[first]}"
        if others:
            message += f" Likewise {listed(others, _MAX_NAMED)}."
        yield Notice(code, message)
