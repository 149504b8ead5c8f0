"""Look for inputs on which a model runs, after it failed or never ended on the generated ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from litegauge.micro.firmware_feed import firmware_feed
from litegauge.micro.fit.local.arena_search import Prober
from litegauge.model.dtypes import Array
from litegauge.options.keywords import InputOptions
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.tensors.feed import Feed

# Together these bound the time that a loop without an end can take.
_MAX_SECONDS_A_TRY = 5.0
_MAX_TIMEOUTS = 3

_OTHER_GENERATED_CASES = 4


class OtherInputs(NamedTuple):
    """A case, and its name in a message."""

    words: str
    case: list[Array]


def find_inputs_that_run(
    config: RuntimeConfig, feed: Feed, options: InputOptions
) -> OtherInputs | None:
    """Try the user's inputs, a few plain ones and more of the feed's. Return the first that run."""
    hasty_config = replace(config, timeout=min(config.timeout, _MAX_SECONDS_A_TRY))
    timeouts = 0
    with RestartingSession(hasty_config) as sessions:
        prober = Prober(sessions)
        for candidate in _candidates(feed, options):
            error = prober.failure_or_timeout(feed.entry, candidate.case)
            if error is None:
                return candidate
            if error.kind == "timeout":
                timeouts += 1
            if timeouts == _MAX_TIMEOUTS:
                break
    return None


def _candidates(feed: Feed, options: InputOptions) -> Iterator[OtherInputs]:
    if any(options.get(name) is not None for name in ("inputs", "input", "range")):
        yield OtherInputs("your inputs", firmware_feed(feed.entry.model, options, 1).case(0))
    # Ones end most loops that count or multiply, and zeros are valid as any index.
    like = feed.case(0)
    yield OtherInputs("inputs that are all 1", [np.ones_like(values) for values in like])
    yield OtherInputs("inputs that are all 0", [np.zeros_like(values) for values in like])
    for number in range(1, _OTHER_GENERATED_CASES + 1):
        yield OtherInputs("other inputs", feed.case(number))
