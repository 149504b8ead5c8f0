"""A quick check that the two sides of a comparison compute the same outputs."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import to_real, to_stored
from litegauge.numerics import float16
from litegauge.numerics.distance import distance, peak
from litegauge.numerics.mismatch import find_mismatch
from litegauge.numerics.output_tolerances import between_models
from litegauge.numerics.tolerance import Tolerance
from litegauge.session.protocol import Session
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.result import Agreement

CASES = 3

_Case = list[Array]  # An array for each input, or for each output.


class _SharedCase(NamedTuple):
    """The same real input values for both sides, each in its own model's types."""

    a: _Case
    b: _Case


class _Difference(NamedTuple):
    largest: float
    is_tolerated: bool


class OutputCheck:
    """Runs both sides on the same few cases, if they can take the same."""

    def __init__(self, a: LiveSide, b: LiveSide) -> None:
        self._a = a
        self._b = b
        cases = list(_shared_cases(a, b))
        self._cases = {a: [case.a for case in cases], b: [case.b for case in cases]}
        self._outputs: dict[LiveSide, list[_Case]] = {a: [], b: []}

    def run(self, *sides: LiveSide) -> None:
        """Run these sides, whose sessions start at the same time."""
        if not self._cases[self._a]:
            return
        with ExitStack() as stack:
            sessions = [side.acquire(stack) for side in sides]
            for side, session in zip(sides, sessions, strict=True):
                self._outputs[side] = _run(side, session, self._cases[side])

    def agreement(self) -> Agreement:
        """Compare the outputs, once both sides have run."""
        return _agreement(self._a, self._b, self._outputs[self._a], self._outputs[self._b])


def _agreement(
    a: LiveSide, b: LiveSide, a_outputs: list[_Case], b_outputs: list[_Case]
) -> Agreement:
    if not a_outputs:
        return Agreement(None, note="the two sides take different inputs")
    if _shapes(a_outputs) != _shapes(b_outputs):
        return Agreement(None, note="the outputs differ in number or shape")
    differences: list[_Difference] = []
    ports = zip(a.feed.entry.outputs, b.feed.entry.outputs, strict=True)
    for place, (a_port, b_port) in enumerate(ports):
        extra = _float16_error(a, a_outputs, place) + _float16_error(b, b_outputs, place)
        for a_case, b_case in zip(a_outputs, b_outputs, strict=True):
            pair = (a_case[place], b_case[place], a_port.tensor, b_port.tensor)
            differences.append(_difference(*pair, extra))
    largest = max((difference.largest for difference in differences), default=0.0)
    return Agreement(
        agree=all(difference.is_tolerated for difference in differences),
        identical=largest == 0,
        max_error=largest if np.isfinite(largest) else None,
        cases=len(a_outputs),
    )


def _shared_cases(a: LiveSide, b: LiveSide) -> Iterator[_SharedCase]:
    if a.feed.shapes != b.feed.shapes:
        return
    for number in range(min(a.feed.count, b.feed.count, CASES)):
        case = _shared_case(a, b, number)
        if case is not None:
            yield case


def _shared_case(a: LiveSide, b: LiveSide, number: int) -> _SharedCase | None:
    """Make the sides' cases of this number alike, or return None if they cannot be."""
    a_case = a.feed.case(number)
    b_case = b.feed.case(number)
    ports = zip(a.feed.entry.inputs, b.feed.entry.inputs, strict=True)
    for place, (a_port, b_port) in enumerate(ports):
        a_tensor = a_port.tensor
        b_tensor = b_port.tensor
        # Start from a quantized side, since the other can then hold its values.
        if a_tensor.quantized and _holds_reals(b_tensor):
            b_case[place] = _converted(a_case[place], a_tensor, b_tensor, b_case[place].dtype)
        elif b_tensor.quantized and _holds_reals(a_tensor):
            a_case[place] = _converted(b_case[place], b_tensor, a_tensor, a_case[place].dtype)
        elif not np.array_equal(a_case[place], b_case[place], equal_nan=_is_float(b_tensor)):
            return None
    return _SharedCase(a_case, b_case)


def _is_float(tensor: Tensor) -> bool:
    return tensor.type.startswith("float")


def _holds_reals(tensor: Tensor) -> bool:
    return tensor.quantized or _is_float(tensor)


def _converted(stored: Array, source: Tensor, destination: Tensor, dtype: np.dtype) -> Array:
    """Turn the quantized values of `source` into the same real values for `destination`."""
    real = to_real(stored, source)
    return to_stored(real, destination) if destination.quantized else real.astype(dtype)


def _run(side: LiveSide, session: Session, cases: list[_Case]) -> list[_Case]:
    with side.naming_errors():
        loaded = session.load(side.feed.entry, side.feed.shapes)
        outputs = loaded.run(cases)
        side.release(session, [loaded])
    return outputs


def _shapes(cases: list[_Case]) -> list[list[tuple[int, ...]]]:
    return [[values.shape for values in case] for case in cases]


def _float16_error(side: LiveSide, outputs: list[_Case], place: int) -> float:
    """How far, in real values, the side's precision may have moved one of its outputs."""
    entry = side.feed.entry
    tensor = entry.outputs[place].tensor
    if not side.config.is_float16 or not _holds_reals(tensor):
        return 0.0
    if tensor.quantized:
        extent = tensor.scale * 2.0 ** (dtypes.bits(tensor.type) or 0)
    else:
        extent = max(peak(case[place]) for case in outputs)
    return float16.model_share(entry.subgraph) * extent


def _difference(
    a_values: Array, b_values: Array, a_tensor: Tensor, b_tensor: Tensor, extra: float
) -> _Difference:
    if object in (a_values.dtype, b_values.dtype):  # Strings are either equal or not.
        is_equal = np.array_equal(a_values, b_values)
        return _Difference(0.0 if is_equal else np.inf, is_equal)
    base = to_real(a_values, a_tensor) if a_tensor.quantized else a_values
    test = to_real(b_values, b_tensor) if b_tensor.quantized else b_values
    distances = distance(base, test)
    tolerance = Tolerance(between_models((a_tensor, b_tensor), base).atol + extra)
    mismatch = find_mismatch(base, test, tolerance, distances)
    return _Difference(float(distances.max(initial=0)), mismatch is None)
