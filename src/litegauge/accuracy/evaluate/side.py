"""Run one model on one backend over all cases, in batches."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from litegauge.accuracy.evaluate.judged_output import JudgedOutput
from litegauge.errors import RunError, UsageError, reworded
from litegauge.model.dtypes import Array
from litegauge.model.quantize import to_real
from litegauge.progress import progress
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.tensors.feed import Feed
from litegauge.units import dims

_MAX_BATCH_CASES = 64
_MAX_BOARD_BATCH_CASES = 4  # A case may take seconds there, and progress shows between batches.
_MAX_BATCH_BYTES = 2 * 2**20


class Batch(NamedTuple):
    """Cases that go to the runtime in one request. `numbers` are their places in the feed."""

    numbers: slice
    cases: list[list[Array]]
    reset: bool


# From a batch and its real outputs, a row for each case, to the little that is kept of them.
Marker: TypeAlias = Callable[[Batch, Array], Array]


class Outcome(NamedTuple):
    """What is kept of a side's run. `cut_short` counts the invokes that a streaming op ended."""

    marks: Array
    machine: Machine
    cut_short: int


@dataclass(frozen=True)
class Side:
    """A model with its cases, its backend and the output that is judged."""

    feed: Feed
    config: RuntimeConfig
    output: JudgedOutput
    stateful: bool

    def run(self, marker: Marker) -> Outcome:
        """Run every case. Each batch is decoded while the runtime works on the one before."""
        marks = []
        with open_session(self.config) as session, ThreadPoolExecutor(1) as reader:
            batches = self._batches()
            coming = reader.submit(next, batches, None)
            loaded = session.load(self.feed.entry, self.feed.shapes)
            while batch := coming.result():
                coming = reader.submit(next, batches, None)
                progress(f"Evaluating on {self.config.label}", batch.numbers.start, self.feed.count)
                marks.append(marker(batch, self._outputs(loaded, batch)))
            machine = session.machine()
        return Outcome(np.concatenate(marks), machine, loaded.cut_short)

    def _batches(self) -> Iterator[Batch]:
        feed = self.feed
        case_bytes = sum(each.size_bytes for each in feed.inputs)
        case_bytes += sum(port.tensor.nbytes for port in feed.entry.outputs)
        limit = _MAX_BOARD_BATCH_CASES if self.config.port else _MAX_BATCH_CASES
        most = min(max(_MAX_BATCH_BYTES // max(case_bytes, 1), 1), limit)
        start = 0
        while start < feed.count:
            reset = feed.resets(start, self.stateful)
            end = min(start + most, feed.count)
            stop = start + 1
            while stop < end and feed.resets(stop, self.stateful) == reset:
                stop += 1
            yield Batch(slice(start, stop), [feed.case(n) for n in range(start, stop)], reset)
            start = stop

    def _outputs(self, loaded: LoadedModel, batch: Batch) -> Array:
        try:
            replies = loaded.run(batch.cases, reset=batch.reset)
        except RunError as error:
            place = f"in cases {batch.numbers.start + 1:,} to {batch.numbers.stop:,}"
            raise self.feed.explain(reworded(error, f"{place}: {error.message}")) from None
        port = self.output.port
        rows = [to_real(outputs[port.position], port.tensor) for outputs in replies]
        for row in rows:
            if row.size != self.output.size:
                raise UsageError(
                    f"{port} came out as {dims(row.shape)}, not as {dims(port.tensor.shape)}",
                    "Only an output of a fixed size can be judged. Write others with run.",
                )
        return np.array([row.ravel() for row in rows], np.float64)
