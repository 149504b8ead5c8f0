"""Improve a self-test by small changes to its case, for a model that hardly reacts to noise."""

import random
from dataclasses import replace

from litegauge.errors import RunError
from litegauge.micro.export.faulty_devices import FaultyDevices
from litegauge.micro.export.player import Player
from litegauge.micro.export.scripts import free_inputs, squeezed
from litegauge.micro.export.self_test_values import SelfTestValues
from litegauge.model.dtypes import Array
from litegauge.tensors.feed import Feed
from litegauge.tensors.input_info import InputInfo

_MAX_ROUNDS = 200
_MAX_CHANGED_SHARE = 1 / 8  # Of an input, in one round.


def climb(
    test: SelfTestValues, feed: Feed, player: Player, devices: FaultyDevices, max_invokes: int
) -> SelfTestValues:
    """Change a test's one case again and again, until every faulty device fails the test.

    A change stays only if it takes those devices farther from passing.
    """
    free = free_inputs(feed)
    chance = random.Random(0)
    for _ in range(min(_MAX_ROUNDS, max_invokes // test.script.total_invokes)):
        if not free or not devices.passing(test):
            break
        case = list(test.cases[0])
        for position in free:
            case[position] = _with_flat_run(case[position], feed.inputs[position], chance)
        script = replace(test.script, cases=[case] * len(test.script.cases))
        try:
            changed = replace(test, script=script, expected=player.play(script))
        except RunError:
            break
        if sum(devices.distances(changed)) > sum(devices.distances(test)):
            test = changed
    return test


def _with_flat_run(values: Array, info: InputInfo, chance: random.Random) -> Array:
    """A copy of an input's values, in which some neighbours all have one random value."""
    start = int(chance.random() * values.size)
    length = 1 + int(chance.random() * values.size * _MAX_CHANGED_SHARE)
    run = slice(start, start + length)
    changed = values.flatten()
    changed[run] = squeezed(changed[run], info, width=0, place=chance.random())
    return changed.reshape(values.shape)
