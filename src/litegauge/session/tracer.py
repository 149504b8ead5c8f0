"""Read every activation of a model, to feed its slices."""

from collections.abc import Sequence

from litegauge.model.dtypes import Array
from litegauge.model.slices import Slicer
from litegauge.session.worker import Worker


class Tracer:
    """A model loaded with each op's output exposed."""

    def __init__(
        self, worker: Worker, slicer: Slicer, shapes: Sequence[Sequence[int]] | None = None
    ) -> None:
        self._exposed = slicer.exposed()
        self.loaded = worker.load(self._exposed.entry, shapes)

    def trace(
        self, cases: Sequence[Sequence[Array]], *, reset: bool = True
    ) -> list[dict[int, Array]]:
        """For each case, the inputs and every op's outputs, by tensor index."""
        return [
            dict(zip(self._exposed.outputs, outputs, strict=True))
            | dict(zip(self._exposed.inputs, inputs, strict=True))
            for inputs, outputs in zip(cases, self.loaded.run(cases, reset=reset), strict=True)
        ]
