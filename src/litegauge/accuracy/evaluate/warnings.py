"""Warnings that a low accuracy may be the fault of the labels or the inputs, not of the model."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from litegauge.accuracy.evaluate.result import ModelScore
from litegauge.accuracy.evaluate.side import Outcome, Side
from litegauge.model.dtypes import Array
from litegauge.results.records import Notice
from litegauge.session.feeds import model_warnings
from litegauge.session.state_warnings import lost_state_warnings, partial_run_warnings
from litegauge.tensors.input_shapes import open_shape
from litegauge.units import counted, listed

_MIN_CLASS_CASES = 5
_MOSTLY = 2 / 3
_MIN_CASES_FOR_CHANCE = 20
_MIN_DISPLACED_SHARE = 0.05  # Among a thousand classes, any model mistakes a few for their like.
_MAX_LISTED = 3


def run_warnings(side: Side, outcome: Outcome, own_files: Sequence[object]) -> Iterator[Notice]:
    """Yield the warnings that `run` would give, but for those that mean nothing here.

    `own_files` are the values of --labels and --classes, which may well lie among the inputs.
    """
    feed = side.feed
    silent = set()
    if all(-1 not in open_shape(port)[1:] for port in feed.entry.inputs):
        silent.add("dynamic-shape")  # Only the first dimension is open, and each case runs alone.
    known = {os.path.realpath(path) for path in own_files if isinstance(path, str | os.PathLike)}
    if known.issuperset(map(os.path.realpath, feed.skipped)):
        silent.add("skipped-files")
    yield from (warning for warning in model_warnings(feed) if warning.code not in silent)
    generated = [f"'{each.name}'" for each in feed.inputs if each.source != "given"]
    if generated:
        message = f"Input {listed(generated)} got random values. Give it with --input NAME=FILE."
        yield Notice("generated-inputs", message)
    yield from partial_run_warnings(outcome.cut_short, feed.count, side.stateful)
    may_be_stream = feed.count > 1 and feed.file_of(0) == feed.file_of(1)
    if may_be_stream:
        yield from lost_state_warnings(feed, side.stateful)


def merged(by_side: Sequence[Sequence[Notice]]) -> Iterator[Notice]:
    """Yield the sides' warnings. One that both have comes once, and any other names its side."""
    shared = [warning for warning in by_side[0] if warning in by_side[-1]]
    yield from shared
    for name, warnings in zip("AB", by_side, strict=False):
        for warning in warnings:
            if warning not in shared:
                yield Notice(warning.code, f"{name}: {warning.message}")


def score_warnings(score: ModelScore, class_count: int | None) -> Iterator[Notice]:
    """Yield the warnings about a side's answers. `class_count` is None for real values."""
    if score.unanswered:
        cases = f"{score.unanswered:,} of {counted(score.count, 'case')}"
        message = f"The output holds NaN or no usable answer in {cases}. None of those is right."
        yield Notice("non-finite", message)
    displaced = _displaced_classes(score)
    if displaced:
        message = (
            f"Whole classes get another's answer: {listed(displaced, _MAX_LISTED)}. "
            "If the outputs are in another order, give it with --classes FILE."
        )
        yield Notice("class-order", message)
    elif class_count and _is_chance(score, class_count):
        message = (
            f"{score.accuracy:.1%} right is no better than guessing. Check how the inputs are "
            "scaled, and the order of the classes: some models have a background class first."
        )
        yield Notice("chance", message)


def subset_warnings(ran: Array, given: Array) -> Iterator[Notice]:
    """Yield a warning if --cases kept only some of the classes, as it does of sorted folders."""
    kept = len(np.unique(ran, axis=0))
    held = len(np.unique(given, axis=0))
    are_classes = held <= len(given) / 2  # Real values hardly repeat.
    if are_classes and kept < held:
        message = (
            f"The first {counted(len(ran), 'case')} have only {kept:,} of the {held:,} classes "
            "in the labels. Leave out --cases for a figure of the whole set."
        )
        yield Notice("some-classes", message)


def _displaced_classes(score: ModelScore) -> list[str]:
    """Describe the classes that mostly get one other answer, unless that is the same for all."""
    counts = {each.name: each.count for each in score.classes or ()}
    displaced = [
        each
        for each in score.confused or ()
        if each.count >= _MIN_CLASS_CASES and each.count > counts[each.label] * _MOSTLY
    ]
    are_few = sum(each.count for each in displaced) < _MIN_DISPLACED_SHARE * score.count
    if are_few or len({each.answer for each in displaced}) < 2:
        return []
    return [f"'{each.label}' as '{each.answer}'" for each in displaced]


def _is_chance(score: ModelScore, class_count: int) -> bool:
    if score.accuracy_low is None or score.count < _MIN_CASES_FOR_CHANCE:
        return False
    return score.accuracy_low <= 1 / class_count
