"""A model's ops, each loaded as a slice that holds its real activations, ready to be timed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from litegauge.errors import RunError, UsageError
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import Graph, Subgraph, Tensor
from litegauge.model.slices import Slice, Slicer
from litegauge.session.progress import progress
from litegauge.session.tracer import Tracer
from litegauge.session.worker import Loaded, Worker

MAX_OPERATORS = 10_000


@cache
def _empty_model() -> Entry:
    graph = Graph((Subgraph((Tensor("x", "float32", (1,)),), (), (0,), (0,)),))
    return select(Model.from_graph(graph, "a model with no ops"))


def load_empty(worker: Worker) -> Loaded:
    """A model with no ops. Its time is the call floor: what a call from Python costs."""
    loaded = worker.load(_empty_model(), delegated=False)
    loaded.hold([np.zeros(1, np.float32)])
    return loaded


@dataclass(frozen=True)
class Part:
    """One op, or all the ops that share resources and so can only run together."""

    indices: tuple[int, ...]
    slice: Slice
    loaded: Loaded


class Parts:
    """`refused` gains the reason for each op that cannot run as a slice, even if that ends the
    worker, so that a caller can try again in another. Ops already in it are left out."""

    def __init__(
        self,
        whole: Loaded,
        shapes: Sequence[Sequence[int]] | None,
        inputs: Sequence[Array],
        refused: dict[int, str],
    ) -> None:
        count = len(whole.entry.subgraph.operators)
        if count > MAX_OPERATORS:
            raise UsageError(f"the model has {count:,} ops; a profile's limit is {MAX_OPERATORS:,}")
        self._whole, self._slicer = whole, Slicer(whole.entry)
        self._tracer = Tracer(whole.worker, self._slicer, shapes)
        (values,) = self._tracer.trace([inputs])
        tied = {index: None for index in range(count) if self._slicer.obstacle(index)}
        groups = [(index,) for index in range(count) if index not in tied]
        self.parts: list[Part] = []
        for group in sorted([*groups, tuple(tied)] if tied else groups):
            progress("Cutting out the ops", group[0], count)
            try:
                if group[0] not in refused:
                    self.parts.append(self._load(group, values))
            except RunError as error:
                refused.update(dict.fromkeys(group, error.message))
                if not whole.worker.alive:
                    raise
        self._empty = load_empty(whole.worker)

    def _load(self, group: tuple[int, ...], values: Mapping[int, Array]) -> Part:
        cut = self._slicer.cut(group, values)
        loaded = self._whole.worker.load(cut.entry, delegated=self._whole.delegates(group))
        loaded.hold(cut.case(values))
        loaded.time(1)
        return Part(group, cut, loaded)

    def hold(self, inputs: Sequence[Array]) -> None:
        """Give each part the activations that follow from other inputs of the same shapes."""
        (values,) = self._tracer.trace([inputs])
        for part in self.parts:
            part.loaded.hold(part.slice.case(values))

    def sweep(self, runs: int, seconds: float, *, whole: bool, rounds: int = 1) -> list[Array]:
        """Samples of each part in turn, then of the empty model and, if asked, the whole one.

        Each gets `runs` runs, or fewer if `seconds` pass. Further rounds follow in the same list.
        """
        models = [*(part.loaded for part in self.parts), self._empty, *[self._whole] * whole]
        worker, slots = self._whole.worker, [each.slot for each in models] * rounds
        slack = 3 * worker.config.timeout + seconds * len(slots)
        graph, request = self._whole.entry.model.graph, {"runs": runs, "seconds": seconds}
        return list(worker.call("sweep", "timing the ops", graph, slack, slots=slots, **request))
