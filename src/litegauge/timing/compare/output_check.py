"""A quick check that the two sides of a comparison compute the same thing."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.model.quantize import to_real, to_stored
from litegauge.numerics.distance import distance
from litegauge.numerics.mismatch import find_mismatch
from litegauge.numerics.output_tolerances import between_models
from litegauge.session.opening import open_session
from litegauge.timing.compare.pairs import Contestant
from litegauge.timing.compare.result import Agreement

CASES = 3


def agreement(a: Contestant, b: Contestant) -> Agreement:
    cases = [_shared_case(a, b, number) for number in range(min(a.feed.count, b.feed.count, CASES))]
    shared = [case for case in cases if case]
    if not shared:
        return Agreement(None, note="the two sides take different inputs")
    outputs = []
    with ExitStack() as stack:
        sessions = [stack.enter_context(open_session(side.config)) for side in (a, b)]
        for side, session, inputs in zip((a, b), sessions, zip(*shared, strict=True), strict=True):
            with side.blamed():
                outputs.append(session.load(side.feed.entry, side.feed.shapes).run(inputs))
                session.close()
    shapes = [[[values.shape for values in case] for case in side] for side in outputs]
    if shapes[0] != shapes[1]:
        return Agreement(None, note="the outputs differ in number or shape")
    tensors = [[port.tensor for port in side.feed.entry.outputs] for side in (a, b)]
    gaps = [
        _gap(*each)
        for case in zip(*outputs, strict=True)
        for each in zip(*case, *tensors, strict=True)
    ]
    largest = max((error for error, _ in gaps), default=0.0)
    agree = all(passes for _, passes in gaps)
    return Agreement(agree, largest == 0, largest if np.isfinite(largest) else None, len(shared))


def _shared_case(a: Contestant, b: Contestant, number: int) -> Sequence[list[Array]] | None:
    """The same real values for both sides, each in its own type, or None if there are none."""
    if a.feed.shapes != b.feed.shapes:
        return None
    cases = [a.feed.case(number), b.feed.case(number)]
    for place, ports in enumerate(zip(a.feed.entry.inputs, b.feed.entry.inputs, strict=True)):
        # Start from a quantized side, since the other can then hold its values.
        source, twin = (0, 1) if ports[0].tensor.quantized else (1, 0)
        giver, taker = ports[source].tensor, ports[twin].tensor
        if giver.quantized and (taker.quantized or taker.type.startswith("float")):
            real = to_real(cases[source][place], giver)
            kind = cases[twin][place].dtype
            cases[twin][place] = to_stored(real, taker) if taker.quantized else real.astype(kind)
        elif not np.array_equal(cases[0][place], cases[1][place], giver.type.startswith("float")):
            return None
    return cases


def _gap(a: Array, b: Array, *tensors: Tensor) -> tuple[float, bool]:
    """The largest difference between two outputs, and whether they agree."""
    if object in (a.dtype, b.dtype):
        return (0.0, True) if np.array_equal(a, b) else (np.inf, False)
    x, y = (to_real(v, t) if t.quantized else v for v, t in zip((a, b), tensors, strict=True))
    gaps = distance(x, y)
    mismatch = find_mismatch(x, y, between_models(tensors, x), gaps)
    return float(gaps.max(initial=0)), mismatch is None
