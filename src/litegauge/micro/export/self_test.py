"""A self-test vector: one input, what the model makes of it, and how far a device may differ."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from litegauge.errors import RunError
from litegauge.micro import invokes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.numerics.output_tolerances import on_device
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed

CANDIDATES = 16  # Generated cases, of which the steadiest is taken where there is no micro wheel.
_SPREAD_FACTOR = 2


@dataclass(frozen=True)
class Vector:
    backend: str
    inputs: list[Array]
    expected: list[Array]
    tolerances: list[float]  # Absolute, in each output's stored values.
    invokes: int = 1

    @property
    def is_weak(self) -> bool:
        """Whether a device that wrote one value all over each output could pass."""
        return not any(
            values.size == 1 or float(np.ptp(_numbers(values))) > 2 * tolerance
            for values, tolerance in zip(self.expected, self.tolerances, strict=True)
            if values.size
        )


def on_micro(config: RuntimeConfig, feed: Feed) -> Vector:
    case = feed.case(0)
    with open_session(config) as session:
        ((count, values),) = invokes.outputs(session.load(feed.entry), [case])
    pairs = zip(feed.entry.outputs, values, strict=True)
    return Vector("micro", case, values, [_rounding(feed.entry, *pair) for pair in pairs], count)


def on_litert(config: RuntimeConfig, feed: Feed) -> Vector:
    """No LiteRT backend rounds as micro does. How far they are from one another on an input
    shows how much rounding matters for it, so that sets the tolerance."""
    cases = list(islice(feed, CANDIDATES if not feed.files else 1))

    def run(backend: str) -> list[list[Array]]:
        with open_session(replace(config, backend=backend)) as session:
            return session.load(feed.entry).run(cases)

    runs = [run("reference")]
    for backend in ("builtin", "xnnpack"):
        with suppress(RunError):  # Each refuses some models that the reference kernels run.
            runs.append(run(backend))
    vectors = []
    for case, *results in zip(cases, *runs, strict=True):
        tolerances = []
        for port, *values in zip(feed.entry.outputs, *results, strict=True):
            spread = np.ptp([_numbers(each) for each in values], axis=0).max(initial=0)
            tolerances.append(_rounding(feed.entry, port, values[0]) + _SPREAD_FACTOR * spread)
        vectors.append(Vector("reference", case, results[0], list(map(float, tolerances))))
    return min(vectors, key=lambda vector: (vector.is_weak, sum(vector.tolerances)))


def _rounding(entry: Entry, port: Port, values: Array) -> float:
    return on_device(entry.subgraph, port.index, values).atol


def _numbers(values: Array) -> Array:
    return np.nan_to_num(values.real.astype(np.float64).ravel(), nan=0, posinf=0, neginf=0)
