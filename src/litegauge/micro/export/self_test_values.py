"""The values of a self-test: one input, the outputs it should give, and how far they may differ."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from litegauge.backends import BUILTIN, REFERENCE, XNNPACK, Backend
from litegauge.errors import RunError
from litegauge.micro.export.result import SelfTest
from litegauge.micro.streaming import repeat_until_output
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.numerics.output_tolerances import on_device
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed

CANDIDATE_CASES = 16  # On LiteRT, the steadiest of this many generated cases is taken.
_SPREAD_FACTOR = 2  # A device may differ by this many times what LiteRT's backends differ by.


@dataclass(frozen=True)
class SelfTestValues:
    """One case for a model's entry, and the outputs that `backend` gave for it."""

    entry: Entry
    backend: str
    inputs: list[Array]
    expected: list[Array]
    tolerances: list[float]  # Absolute, in each output's stored values.
    invokes: int = 1  # A streaming model needs several before it gives an output.

    @property
    def is_weak(self) -> bool:
        """Whether a device that wrote one value all over each output could pass."""
        for values, tolerance in zip(self.expected, self.tolerances, strict=True):
            if values.size == 1:
                return False
            if values.size > 1 and np.ptp(_finite_floats(values)) > 2 * tolerance:
                return False
        return True

    @property
    def summary(self) -> SelfTest:
        """The self-test as the result describes it."""
        names = [port.name for port in self.entry.outputs]
        return SelfTest(
            backend=self.backend,
            tolerances=dict(zip(names, self.tolerances, strict=True)),
            size_bytes=sum(values.nbytes for values in (*self.inputs, *self.expected)),
        )


def values_from_micro(config: RuntimeConfig, feed: Feed) -> SelfTestValues:
    """Run the feed's first case on TFLite Micro. A device then differs only by its rounding."""
    case = feed.case(0)
    with open_session(config) as session:
        last = repeat_until_output(session.load(feed.entry), case)
    tolerances = _device_tolerances(feed.entry, last.outputs)
    return SelfTestValues(
        feed.entry, config.backend, case, last.outputs, tolerances, last.number + 1
    )


def values_from_litert(config: RuntimeConfig, feed: Feed) -> SelfTestValues:
    """Take the outputs from LiteRT's reference kernels, for the case that rounding affects least.

    No LiteRT backend rounds as TFLite Micro does. How far they are from one another on a case
    shows how much rounding matters for it, so that sets the tolerance.
    """
    cases = list(islice(feed, 1 if feed.files else CANDIDATE_CASES))

    def run_cases(backend: Backend) -> list[list[Array]]:
        with open_session(replace(config, backend=backend.name)) as session:
            return session.load(feed.entry).run(cases)

    runs = [run_cases(REFERENCE)]
    for backend in (BUILTIN, XNNPACK):
        with suppress(RunError):  # Each refuses some models that the reference kernels run.
            runs.append(run_cases(backend))
    candidates = [
        _estimated(feed.entry, case, [run[number] for run in runs])
        for number, case in enumerate(cases)
    ]
    return min(candidates, key=lambda candidate: (candidate.is_weak, sum(candidate.tolerances)))


def _estimated(
    entry: Entry, case: list[Array], outputs_by_backend: list[list[Array]]
) -> SelfTestValues:
    """Make the values for one case. The outputs of the reference kernels come first."""
    expected = outputs_by_backend[0]
    tolerances = []
    for position, rounding in enumerate(_device_tolerances(entry, expected)):
        versions = [_finite_floats(outputs[position]) for outputs in outputs_by_backend]
        spread = np.ptp(versions, axis=0).max(initial=0)
        tolerances.append(float(rounding + _SPREAD_FACTOR * spread))
    return SelfTestValues(entry, REFERENCE.name, case, expected, tolerances)


def _device_tolerances(entry: Entry, outputs: Sequence[Array]) -> list[float]:
    pairs = zip(entry.outputs, outputs, strict=True)
    return [on_device(entry.subgraph, port.index, values).atol for port, values in pairs]


def _finite_floats(values: Array) -> Array:
    return np.nan_to_num(values.real.astype(np.float64).ravel(), nan=0, posinf=0, neginf=0)
