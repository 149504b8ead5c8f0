"""Judge a self-test by the faulty devices that would pass it."""

from typing import NamedTuple

import numpy as np

from litegauge.errors import RunError
from litegauge.micro.export.player import Player
from litegauge.micro.export.scripts import Script, blank_cases, unrelated_case
from litegauge.micro.export.self_test_values import SelfTestValues
from litegauge.model.dtypes import Array
from litegauge.tensors.feed import Feed

# A faulty device rounds too, so it is sure to fail only if it is off by this many tolerances.
_SAFE_DISTANCE = 2


class Flaws(NamedTuple):
    """How many faulty devices a test misses. As tuples compare, less is better."""

    passing: int
    nearly_passing: int
    passing_first_step: int  # Which is all that firmware runs if it calls only `_test_fill`.
    unlikely_passing: int


class _Device(NamedTuple):
    fault: str  # It goes on from "a device that".
    steps: list[list[Array]]  # Its outputs after each step.


class FaultyDevices:
    """Works out what faulty devices would answer to the scripts for one feed.

    A device that does nothing is not among them: the exported code spoils the outputs beforehand.
    """

    def __init__(self, player: Player, feed: Feed) -> None:
        self._player = player
        self._blank_cases = blank_cases(feed)
        self._unrelated_case = unrelated_case(feed)
        self._played: dict[tuple[int, int], list[list[Array]]] = {}

    def passing(self, test: SelfTestValues) -> list[str]:
        """The faults that the test would miss, each as words that go on from "a device that"."""
        faults = [device.fault for device in self._likely(test) if _distance(test, device) <= 1]
        return list(dict.fromkeys(faults))

    def distances(self, test: SelfTestValues) -> list[float]:
        """By how many tolerances each faulty device is off, at the step where it is most."""
        return [_distance(test, device) for device in self._likely(test)]

    def flaws(self, test: SelfTestValues) -> Flaws:
        """Count the faulty devices that pass the test, or come close."""
        distances = self.distances(test)
        return Flaws(
            sum(distance <= 1 for distance in distances),
            sum(distance <= _SAFE_DISTANCE for distance in distances),
            sum(test.distance(0, device.steps[0]) <= 1 for device in self._likely(test)),
            sum(_distance(test, device) <= _SAFE_DISTANCE for device in self._unlikely(test)),
        )

    def nearest_by_step(self, test: SelfTestValues) -> list[float]:
        """For each step, by how many tolerances the faulty device that is nearest fails it."""
        devices = self._likely(test)
        steps = range(len(test.expected))
        return [min(test.distance(step, each.steps[step]) for each in devices) for step in steps]

    def _likely(self, test: SelfTestValues) -> list[_Device]:
        zero_points = [port.tensor.zero_point for port in test.entry.outputs]
        devices = [
            _Device("writes only zeros", _filled(test, [0] * len(zero_points))),
            _Device("writes only the zero point", _filled(test, zero_points)),
        ]
        if not any(zero_points):
            devices.pop()
        for case in self._blank_cases:
            devices += self._computing_with(case, test.script)
        return devices

    def _unlikely(self, test: SelfTestValues) -> list[_Device]:
        """Devices whose fault shows only by what else is in the arena."""
        devices = []
        if self._unrelated_case is not None:
            devices += self._computing_with(self._unrelated_case, test.script)
        if test.entry.inputs:
            # Filling an input undoes the spoiling of an output that shares its memory.
            pairs = zip(test.script.cases, test.expected, strict=True)
            steps = [[_read_as(case[0], values) for values in outputs] for case, outputs in pairs]
            devices.append(_Device("does nothing", steps))
        return devices

    def _computing_with(self, case: list[Array], script: Script) -> list[_Device]:
        """The device that takes this case for its input, unless that makes its invoke fail."""
        step_count = len(script.cases)
        key = (id(case), script.invokes)
        steps = self._played.get(key)
        if steps is None or 0 < len(steps) < step_count:
            try:
                steps = self._player.play(Script([case] * step_count, script.invokes))
            except RunError:
                steps = []
            self._played[key] = steps
        return [_Device("ignores its input", steps)] if steps else []


def _distance(test: SelfTestValues, device: _Device) -> float:
    return max(test.distance(step, device.steps[step]) for step in range(len(test.expected)))


def _filled(test: SelfTestValues, numbers: list[int]) -> list[list[Array]]:
    """Outputs for every step that each hold one of the numbers throughout."""
    return [list(map(np.full_like, outputs, numbers)) for outputs in test.expected]


def _read_as(source: Array, like: Array) -> Array:
    """The first bytes of `source`, as at most as many values as `like` has, of its type."""
    count = min(like.size, source.nbytes // like.itemsize)
    values = np.frombuffer(source.tobytes(), like.dtype, count)
    return np.where(np.isfinite(values), values, np.zeros_like(values))
