"""Read every activation of a model, to feed its slices."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from litegauge.model.dtypes import Array
from litegauge.model.slices import Slicer
from litegauge.session.worker import Worker


def folded_values(worker: Worker, slicer: Slicer) -> dict[int, Array]:
    """The tensors that follow from constants alone, such as weights behind a DEQUANTIZE.

    No delegate runs their ops: XNNPACK unpacks such weights for itself and leaves them unwritten.
    """
    if not slicer.folded:
        return {}
    cut = slicer.cut(slicer.folded_ops, {})
    plain = replace(worker.config, backend="builtin", accelerator="cpu")
    with Worker(plain) if worker.config.backend == "compiled" else nullcontext(worker) as runner:
        loaded = runner.load(cut.entry, delegated=False)
        (outputs,) = loaded.run([[]])
        loaded.unload()
    return dict(zip(cut.outputs, outputs, strict=True))


class Tracer:
    """A model loaded with each op's output exposed."""

    def __init__(
        self, worker: Worker, slicer: Slicer, shapes: Sequence[Sequence[int]] | None = None
    ) -> None:
        self._exposed = slicer.exposed()
        self._folded = folded_values(worker, slicer)
        self.loaded = worker.load(self._exposed.entry, shapes)

    def trace(
        self, cases: Sequence[Sequence[Array]], *, reset: bool = True
    ) -> list[dict[int, Array]]:
        """For each case, the inputs and every op's outputs, by tensor index."""
        return [
            dict(zip(self._exposed.outputs, outputs, strict=True))
            | dict(zip(self._exposed.inputs, inputs, strict=True))
            | self._folded
            for inputs, outputs in zip(cases, self.loaded.run(cases, reset=reset), strict=True)
        ]
