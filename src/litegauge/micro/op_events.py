"""The time of each op in one run, as `MicroRunner` gives it to a profiler."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.session.protocol import LoadedModel
from litegauge.session.slice_timing import SliceTimer

# Only a slice's last run counts, so an earlier one warms it up, unless that takes too long.
_RUNS = 2
_SECONDS = 0.002


class OpEvent(NamedTuple):
    """One op of one run.

    Ops that share a resource are timed together: the first has the time of them all, and the
    others have None, as has an op that cannot run alone.
    """

    index: int  # type: ignore[assignment]
    name: str
    duration_ns: int | None


def op_events(entry: Entry, durations_ns: Mapping[int, int]) -> list[OpEvent]:
    """Make an event for every op, from the durations of those that have one, by op index."""
    operators = entry.subgraph.operators
    return [OpEvent(index, op.name, durations_ns.get(index)) for index, op in enumerate(operators)]


class SliceProfiler:
    """Times a loaded model's ops as slices, for a runtime that has no profiler of its own."""

    def __init__(self, loaded: LoadedModel) -> None:
        self._loaded = loaded
        self._timer: SliceTimer | None = None
        self._has_old_inputs = False

    def expect_new_inputs(self) -> None:
        """Note that the inputs differ from those that the slices were last given."""
        self._has_old_inputs = True

    def durations_ns(self, inputs: Sequence[Array]) -> dict[int, int]:
        """Time each slice once, and return the times by the index of its first op.

        The slices are loaded on the first call. Later they follow `inputs` only if told to expect
        new ones.
        """
        if self._timer is None:
            self._timer = SliceTimer(self._loaded)
            self._timer.load(inputs)
        elif self._has_old_inputs:
            self._timer.set_inputs(inputs)
        self._has_old_inputs = False
        *slice_times, empty_times = self._timer.time(_RUNS, _SECONDS, with_whole=False)
        call_floor = int(empty_times.own_ns[-1])
        return {
            piece.indices[0]: max(int(times.own_ns[-1]) - call_floor, 0)
            for piece, times in zip(self._timer.slices, slice_times, strict=True)
        }
