"""Attribute the change in time between two sides to their ops."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from litegauge.model.graph import Subgraph
from litegauge.results.records import Notice
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.result import OperatorChange
from litegauge.timing.profile.op_timing import time_operators
from litegauge.timing.profile.timings import Timings
from litegauge.units import listed

_PROFILE_SECONDS = 0.5


class _OpKey(NamedTuple):
    """What an op of A and an op of B have in common if they do the same job."""

    name: str
    output_shapes: tuple[tuple[int, ...], ...]


class _Match(NamedTuple):
    """An op's type, and its indices in A and in B. One is None if that side lacks the op."""

    name: str
    a_index: int | None
    b_index: int | None


def changes_by_op(
    a: LiveSide, b: LiveSide, a_total_ns: float, b_total_ns: float
) -> tuple[list[OperatorChange], list[Notice]]:
    """Profile both sides, and return the change of each op together with any warnings.

    The ops' shares hold steady from process to process, though their times do not. So each side's
    profile is scaled to its total, and the changes add up to the difference of the totals.
    """
    a_timings = _profile(a)
    b_timings = _profile(b)
    a_times = _scaled_times(a_timings, a_total_ns)
    b_times = _scaled_times(b_timings, b_total_ns)
    changes = op_changes(a.feed.entry.subgraph, b.feed.entry.subgraph, a_times, b_times)
    return changes, [*_untimed_warnings(a, a_timings), *_untimed_warnings(b, b_timings)]


def op_changes(
    a: Subgraph, b: Subgraph, a_times: Mapping[int, float], b_times: Mapping[int, float]
) -> list[OperatorChange]:
    """Match the ops of two subgraphs, and set their times, which are by op index, side by side."""
    changes = []
    for name, a_index, b_index in _matches(_op_keys(a), _op_keys(b)):
        a_ns = None if a_index is None else a_times.get(a_index)
        b_ns = None if b_index is None else b_times.get(b_index)
        change_ns = (b_ns or 0) - (a_ns or 0)
        changes.append(OperatorChange(name, a_index, b_index, a_ns, b_ns, change_ns))
    return changes


def _profile(side: LiveSide) -> Timings:
    with side.naming_errors():
        return time_operators(side.feed, side.config, min_time=_PROFILE_SECONDS)


def _scaled_times(timings: Timings, total_ns: float) -> dict[int, float]:
    """Share out `total_ns` by op index. Ops that were timed together count as the first of them."""
    times = {group.indices[0]: timings.median(group) for group in timings.groups}
    sum_ns = sum(times.values()) or 1
    return {index: total_ns * ns / sum_ns for index, ns in times.items()}


def _untimed_warnings(side: LiveSide, timings: Timings) -> Iterator[Notice]:
    if timings.refused:
        yield Notice(
            "not-timed",
            f"Op {listed(timings.refused)} of {side.name} could not run alone, so its time is "
            "spread over the others.",
        )


def _op_keys(subgraph: Subgraph) -> list[_OpKey]:
    keys = []
    for op in subgraph.operators:
        output_shapes = tuple(tensor.shape for tensor in subgraph.present(op.outputs))
        keys.append(_OpKey(op.name, output_shapes))
    return keys


def _matches(a_keys: Sequence[_OpKey], b_keys: Sequence[_OpKey]) -> Iterator[_Match]:
    """Match ops in order: by type and output shapes, and what is left between those by type."""
    a_names = [key.name for key in a_keys]
    b_names = [key.name for key in b_keys]
    if a_names == b_names:
        for index, name in enumerate(a_names):
            yield _Match(name, index, index)
        return
    for _, a_start, a_end, b_start, b_end in SequenceMatcher(None, a_keys, b_keys).get_opcodes():
        yield from _matches_by_name(
            a_names[a_start:a_end], b_names[b_start:b_end], a_start, b_start
        )


def _matches_by_name(
    a_names: Sequence[str], b_names: Sequence[str], a_first: int, b_first: int
) -> Iterator[_Match]:
    """Match two stretches of ops, which begin at the op indices `a_first` and `b_first`."""
    opcodes = SequenceMatcher(None, a_names, b_names).get_opcodes()
    for tag, a_start, a_end, b_start, b_end in opcodes:
        a_places = range(a_start, a_end)
        b_places = range(b_start, b_end)
        if tag == "equal":
            for a_place, b_place in zip(a_places, b_places, strict=True):
                yield _Match(a_names[a_place], a_first + a_place, b_first + b_place)
            continue
        for place in a_places:
            yield _Match(a_names[place], a_first + place, None)
        for place in b_places:
            yield _Match(b_names[place], None, b_first + place)
