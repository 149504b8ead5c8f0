"""The values of a self-test: its inputs, the outputs to expect, and how far those may differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from litegauge.micro.export.result import SelfTest
from litegauge.micro.export.scripts import Script
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.numerics.output_tolerances import on_device

_SPREAD_FACTOR = 2  # A device may differ by this many times what the backends here differ by.


@dataclass(frozen=True, eq=False)
class SelfTestValues:
    """A script for a model's entry, and the outputs that `backend` gave after each of its steps.

    An expected output is flat. It holds only the values to check, which are its first: as a rule
    all of them, but it may be empty. `others` are the same outputs from backends that round
    differently, which widen the tolerances.
    """

    entry: Entry
    backend: str
    script: Script
    expected: list[list[Array]]
    others: Sequence[list[list[Array]]] = ()

    @cached_property
    def tolerances(self) -> list[float]:
        """How far each output may be from what is expected, in its stored values."""
        tolerances = []
        for port in self.entry.outputs:
            values = np.concatenate([outputs[port.position] for outputs in self.expected])
            rounding = on_device(self.entry.subgraph, port.index, values).atol
            spreads = [self._spread(step, port.position) for step in range(len(self.expected))]
            tolerances.append(float(rounding + _SPREAD_FACTOR * max(spreads)))
        return tolerances

    @cached_property
    def cases(self) -> list[list[Array]]:
        """The script's cases, each once, however many steps hold it."""
        return list({id(case): case for case in self.script.cases}.values())

    @property
    def case_numbers(self) -> list[int]:
        """For each step, where its case is in `cases`."""
        numbers = {id(case): number for number, case in enumerate(self.cases)}
        return [numbers[id(case)] for case in self.script.cases]

    @property
    def checks_values(self) -> bool:
        """Whether any step expects anything."""
        return any(values.size for outputs in self.expected for values in outputs)

    @property
    def summary(self) -> SelfTest:
        """The self-test as the result describes it."""
        names = [port.name for port in self.entry.outputs]
        stored = [values for arrays in (*self.cases, *self.expected) for values in arrays]
        return SelfTest(
            backend=self.backend,
            tolerances=dict(zip(names, self.tolerances, strict=True)),
            size_bytes=sum(values.nbytes for values in stored),
            invokes=self.script.total_invokes,
        )

    def distance(self, step: int, outputs: Sequence[Array]) -> float:
        """How many tolerances these outputs are from those of a step. Up to 1, they pass."""
        worst = 0.0
        triples = zip(self.expected[step], outputs, self.tolerances, strict=True)
        for expected, got, tolerance in triples:
            count = min(expected.size, got.size)
            differences = np.abs(_finite_floats(expected[:count]) - _finite_floats(got[:count]))
            difference = float(differences.max(initial=0))
            if difference > 0:
                worst = max(worst, difference / tolerance if tolerance else np.inf)
        return worst

    def followed_by(self, other: "SelfTestValues") -> "SelfTestValues":
        """A test with the steps of both, which holds for a model without state."""
        script = replace(self.script, cases=self.script.cases + other.script.cases)
        return replace(self, script=script, expected=self.expected + other.expected)

    def ending_at(self, last: int) -> "SelfTestValues":
        """A test that ends with the step `last`, and checks only that step and the first."""
        expected = [
            outputs if step in (0, last) else [values[:0] for values in outputs]
            for step, outputs in enumerate(self.expected[: last + 1])
        ]
        script = replace(self.script, cases=self.script.cases[: last + 1])
        return replace(self, script=script, expected=expected)

    def _spread(self, step: int, position: int) -> float:
        versions = [steps[step][position] for steps in (self.expected, *self.others)]
        count = min(values.size for values in versions)
        floats = [_finite_floats(values[:count]) for values in versions]
        return float(np.ptp(floats, axis=0).max(initial=0))


def _finite_floats(values: Array) -> Array:
    return np.nan_to_num(values.real.astype(np.float64), nan=0, posinf=0, neginf=0)
