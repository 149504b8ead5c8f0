"""Search for a self-test that faulty devices fail, and that one with other rounding passes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from litegauge.backends import BUILTIN, REFERENCE, XNNPACK
from litegauge.errors import RunError, UsageError
from litegauge.micro.export.climb import climb
from litegauge.micro.export.faulty_devices import FaultyDevices
from litegauge.micro.export.player import Player
from litegauge.micro.export.scripts import (
    CANDIDATE_CASES,
    MIN_STATEFUL_INVOKES,
    Script,
    given_sequence,
    has_given_values,
    held_scripts,
    keeps_state,
)
from litegauge.micro.export.self_test_values import SelfTestValues
from litegauge.micro.streaming import circular_buffers, repeat_until_settled
from litegauge.model.analysis.costs import macs, moved_bytes
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.tensors.feed import Feed

# Each of the two stages of the search ends after so many multiply-accumulates and moved bytes.
# A limit on its time would make the exported files differ from run to run.
_MAX_WORK = 4 * 10**9
_MAX_INVOKES = 4_000
_MAX_SECOND_CASE_BYTES = 64 * 2**10


class Found(NamedTuple):
    """The best self-test, and the faults that even it misses, as `FaultyDevices` words them."""

    values: SelfTestValues
    missed_faults: list[str]


def find_self_test(config: RuntimeConfig, feed: Feed, *, is_micro: bool) -> Found:
    """Find the best test, with outputs from the config's backend.

    A device differs from TFLite Micro here only by its rounding, so there the feed's first case,
    or a given one, is taken if it is good enough. Rounding matters most on cases that move an
    output, so any other gets a tolerance that covers LiteRT's backends too.

    Raises:
        RunError: The backend fails on the first case.
    """
    with RestartingSession(config) as sessions:
        player = Player(sessions, feed.entry)
        devices = FaultyDevices(player, feed)
        tests = []
        for test in _candidates(sessions, player, devices, feed):
            tests.append(test)
            needs_no_comparison = is_micro and (len(tests) == 1 or has_given_values(feed))
            if needs_no_comparison and not any(devices.flaws(test)):
                break
        tests += _further_tests(tests, player, devices, feed)
        shortlist = sorted(tests, key=devices.flaws)[:CANDIDATE_CASES]
        best = shortlist[0]
        is_own_choice = best is not tests[0] and not has_given_values(feed)
        if is_own_choice or not is_micro:
            widened = _with_other_backends(shortlist, config)
            best = min(widened, key=lambda test: (devices.flaws(test), sum(test.tolerances)))
        found = Found(best, devices.passing(best))
        sessions.current().close()  # A corrupted heap often shows no earlier.
    return found


def _candidates(
    sessions: RestartingSession, player: Player, devices: FaultyDevices, feed: Feed
) -> Iterator[SelfTestValues]:
    """Yield at least one test. The first starts with the feed's first case."""
    backend = sessions.current().config.backend

    def played(script: Script) -> SelfTestValues:
        return SelfTestValues(feed.entry, backend, script, player.play(script))

    streaming_invokes = None
    if circular_buffers(feed.entry.subgraph):
        last = repeat_until_settled(sessions.current().load(feed.entry), feed.case(0))
        streaming_invokes = last.number + 1
    sequence = given_sequence(feed)
    if sequence and streaming_invokes is None:
        yield _up_to_clearest_step(played(sequence), devices)
        return

    scripts = held_scripts(feed, streaming_invokes)
    first = played(next(scripts))
    yield first
    if streaming_invokes and not first.checks_values:
        return  # A buffer is overwritten, and on another case that could go unnoticed.
    invokes_left = _affordable_invokes(feed)
    for script in scripts:
        invokes_left -= script.total_invokes
        if invokes_left < 0:
            return
        try:
            yield played(script)
        except RunError as error:
            if error.kind == "timeout":
                return


def _affordable_invokes(feed: Feed) -> int:
    subgraph = feed.entry.subgraph
    work = sum((macs(subgraph, op) or 0) + moved_bytes(subgraph, op) for op in subgraph.operators)
    return min(_MAX_WORK // max(work, 1), _MAX_INVOKES)


def _up_to_clearest_step(test: SelfTestValues, devices: FaultyDevices) -> SelfTestValues:
    """End a sequence at the step that is farthest from what any faulty device gives."""
    distances = devices.nearest_by_step(test)
    earliest = min(MIN_STATEFUL_INVOKES, len(distances)) - 1
    last = max(range(earliest, len(distances)), key=distances.__getitem__)
    return test.ending_at(last)


def _further_tests(
    tests: list[SelfTestValues], player: Player, devices: FaultyDevices, feed: Feed
) -> list[SelfTestValues]:
    """Make more tests from the best one, if a faulty device passes even that."""
    best = min(tests, key=devices.flaws)
    if not (best.checks_values and devices.passing(best)):
        return []
    further = []
    is_small = best.summary.size_bytes <= _MAX_SECOND_CASE_BYTES
    if is_small and not keeps_state(feed.entry.model.graph):
        # An output of true or false takes two cases: one is zero, and one may be a blank input's.
        further = [best.followed_by(other) for other in tests]
    if all(map(devices.passing, further)):
        start = max(tests, key=lambda test: sum(devices.distances(test)))
        further.append(climb(start, feed, player, devices, _affordable_invokes(feed)))
    return further


def _with_other_backends(
    tests: list[SelfTestValues], config: RuntimeConfig
) -> list[SelfTestValues]:
    """Add what LiteRT's backends give. How far they are apart shows how much rounding matters."""
    runs = []
    for backend in (REFERENCE, BUILTIN, XNNPACK):
        if backend.name == config.backend:
            continue
        # Each refuses some models that TFLite Micro or the reference kernels run.
        other_config = replace(config, backend=backend.name)
        with suppress(RunError, UsageError), RestartingSession(other_config) as sessions:
            player = Player(sessions, tests[0].entry)
            runs.append([player.play(test.script) for test in tests])
    return [
        replace(test, others=[run[number] for run in runs]) for number, test in enumerate(tests)
    ]
