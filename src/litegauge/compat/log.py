"""Upstream's log lines: INFO and WARN on standard output, ERROR on standard error."""

import re
from collections.abc import Iterable

import click

from litegauge.errors import LitegaugeError
from litegauge.render.blocks import printable
from litegauge.results.records import Notice

# The library's advice may name an option of litegauge's own commands, which these tools lack.
_FOREIGN = re.compile(
    r"--(backend|cases|delegate|inputs?|python|quantize|range|shape|signature|threads|timeout"
    r"|verbose)\b(?!=)"
)


def plain(text: str = "", *, err: bool = False) -> None:
    click.echo("\t".join(map(printable, text.split("\t"))), err=err)


def info(text: str) -> None:
    plain(f"INFO: {text}")


def warn(text: str, *, err: bool = False) -> None:
    plain(f"WARN: {text}", err=err)


def error(text: str) -> None:
    plain(f"ERROR: {text}", err=True)


def notices(found: Iterable[Notice], *, err: bool = False) -> None:
    for notice in found:
        if text := _applicable(notice.message):
            warn(text, err=err)


def failure(cause: LitegaugeError) -> None:
    error(cause.message)
    if hint := _applicable(cause.hint):
        error(hint)


def _applicable(advice: str) -> str:
    sentences = re.split(r"(?<=\.)\s+", advice)
    return " ".join(each for each in sentences if not _FOREIGN.search(each))
