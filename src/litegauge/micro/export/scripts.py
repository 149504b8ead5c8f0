"""What a self-test could do with a model: which inputs it gives, and for how many invokes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from litegauge.model.analysis.state import has_variable_tensors, resource_variables
from litegauge.model.dtypes import Array
from litegauge.model.graph import Graph
from litegauge.tensors.feed import Feed
from litegauge.tensors.input_info import InputInfo

CANDIDATE_CASES = 16  # So many of a feed's cases are tried.
MIN_STATEFUL_INVOKES = 4  # In all the steps of a test, so that a device which loses state fails.

# For how many invokes a step of a stateful model may hold its case. Some models react to an input
# only at first, and others only once it has filled their state.
_HOLDS = (4, 1, 32)
_MAX_SEQUENCE_BYTES = 32 * 2**10
_MAX_SEQUENCE_STEPS = 1_000
# Noise saturates many classifiers. So it is also squeezed to these shares of its range, at these
# places in that range.
_WIDTHS = (0.25, 0.0)
_PLACES = (0.0, 1.0, 0.25, 0.75, 0.5)
_FREE_TYPES = ("bool", "int8", "uint8", "int16", "int32", "float32")


@dataclass(frozen=True, eq=False)
class Script:
    """The steps of a self-test. Each gives the model its case for `invokes` invokes in a row."""

    cases: list[list[Array]]
    invokes: int = 1

    @property
    def total_invokes(self) -> int:
        """The invokes of all steps."""
        return len(self.cases) * self.invokes


def keeps_state(graph: Graph) -> bool:
    """Whether the model has state that TFLite Micro initializes, and keeps between invokes."""
    has_signal_ops = any(op.name.startswith("Signal") for _, _, op in graph.operators())
    return has_signal_ops or has_variable_tensors(graph) or resource_variables(graph) > 0


def has_given_values(feed: Feed) -> bool:
    """Whether the user gave the values of any input."""
    return any(info.source == "given" for info in feed.inputs)


def given_sequence(feed: Feed) -> Script | None:
    """A step for each of the user's first cases, if the model takes them as a sequence."""
    if not has_given_values(feed) or feed.count == 1 or not keeps_state(feed.entry.model.graph):
        return None
    case_bytes = sum(info.size_bytes for info in feed.inputs)
    steps = min(_MAX_SEQUENCE_BYTES // max(case_bytes, 1), _MAX_SEQUENCE_STEPS)
    return Script(list(islice(feed, max(steps, 1))))


def held_scripts(feed: Feed, streaming_invokes: int | None) -> Iterator[Script]:
    """Yield scripts that each use one case, starting with the feed's first.

    `streaming_invokes` is how many a step takes if the model has streaming ops, and else None.
    """
    if streaming_invokes is not None or not keeps_state(feed.entry.model.graph):
        for case in _candidate_cases(feed):
            yield Script([case], streaming_invokes or 1)
        return
    for invokes in _HOLDS:
        steps = max(MIN_STATEFUL_INVOKES // invokes, 1)
        for case in _candidate_cases(feed):
            yield Script([case] * steps, invokes)


def blank_cases(feed: Feed) -> list[list[Array]]:
    """The cases that a device may compute with if it ignores its input: zeros, and zero points.

    An input whose values must be valid, such as an index, keeps those of the first case.
    """
    ports = [port for port in feed.entry.inputs if _may_be_blank(feed, port.position)]
    if not ports or _has_loop(feed):
        return []
    zeros = feed.case(0)
    zero_points = feed.case(0)
    for port in ports:
        zeros[port.position] = np.zeros_like(zeros[port.position])
        zero_points[port.position] = np.full_like(zeros[port.position], port.tensor.zero_point)
    if any(port.tensor.zero_point for port in ports):
        return [zeros, zero_points]
    return [zeros]


def unrelated_case(feed: Feed) -> list[Array] | None:
    """A generated case that no script uses, to stand for whatever else an arena may hold."""
    return None if has_given_values(feed) or not feed.inputs else feed.case(CANDIDATE_CASES)


def free_inputs(feed: Feed) -> list[int]:
    """The positions of the generated inputs for which any values within their bounds will do."""
    if _has_loop(feed):
        return []
    return [
        position
        for position, info in enumerate(feed.inputs)
        if info.source in ("default", "range") and info.type in _FREE_TYPES
    ]


def squeezed(values: Array, info: InputInfo, *, width: float, place: float) -> Array:
    """Move a free input's values into the share `width` of its range, at `place` from 0 to 1."""
    if info.low is None or info.high is None:
        return values
    anchor = info.low * (1 - place) + info.high * place
    moved = values.astype(np.float64) * width + anchor * (1 - width)
    if values.dtype.kind != "f":
        moved = np.round(moved)
    return np.asarray(moved).astype(values.dtype)


def _candidate_cases(feed: Feed) -> Iterator[list[Array]]:
    yield from islice(feed, CANDIDATE_CASES if feed.inputs else 1)
    free = free_inputs(feed)
    if not free:
        return
    for width, place in product(_WIDTHS, _PLACES):
        case = feed.case(0)
        for position in free:
            info = feed.inputs[position]
            case[position] = squeezed(case[position], info, width=width, place=place)
        yield case


def _may_be_blank(feed: Feed, position: int) -> bool:
    source = feed.inputs[position].source
    tensor = feed.entry.inputs[position].tensor
    if source in ("default", "inferred"):
        return source == "default"
    return tensor.quantized or tensor.type == "float32"


def _has_loop(feed: Feed) -> bool:
    """A loop may never end on values as special as all zeros."""
    return any(op.name == "WHILE" for _, _, op in feed.entry.model.graph.operators())
