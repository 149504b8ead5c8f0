"""Read intermediate tensors from a second copy of the model, in which they are outputs.

An output ends a fusion and changes the memory plan, which can change a model's results. So the
unchanged model runs too, and the outputs of `run` are always its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager

import numpy as np

from litegauge.errors import BackendError, RunError, reworded
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.slices import Slicer
from litegauge.results.records import Notice
from litegauge.session.opening import open_session
from litegauge.session.protocol import Session
from litegauge.session.slice_runner import SliceRunner, run_slice
from litegauge.tensors.feed import Feed
from litegauge.units import counted, dims, listed


class TensorReader:
    """Gives the values of some tensors, case by case. Making one loads the copy.

    Args:
        session: Where the copy runs.
        feed: Gives the model and the shapes of its inputs.
        ports: The tensors to read.
        shape_session: Where the copy also runs, if `session` may get the tensors' shapes wrong.
    """

    def __init__(
        self, session: Session, feed: Feed, ports: Sequence[Port], shape_session: Session | None
    ) -> None:
        self._feed = feed
        self._ports = ports
        self._differing_cases = 0
        self._differing_outputs: dict[str, None] = {}  # A set that keeps its order.
        slicer = Slicer(feed.entry)
        wanted = [port.index for port in ports]
        # A delegate may leave unwritten what follows from constants alone, so that runs apart.
        folded = slicer.folded.intersection(wanted)
        elsewhere = folded.union(feed.entry.subgraph.inputs)
        self._copy = slicer.with_outputs([index for index in wanted if index not in elsewhere])
        try:
            self._constants = SliceRunner(session, slicer).constants() if folded else {}
            self._loaded = session.load(self._copy.entry, feed.shapes)
            self._for_shapes = None
            if shape_session:
                self._for_shapes = shape_session.load(self._copy.entry, feed.shapes)
        except RunError as error:
            raise _blaming_copy(error) from None

    def read(self, case: Sequence[Array], outputs: Sequence[Array], *, reset: bool) -> list[Array]:
        """Run the copy on a case for which the unchanged model gave `outputs`."""
        try:
            computed = run_slice(self._loaded, self._copy, case, reset=reset)
            if self._for_shapes:
                trusted = run_slice(self._for_shapes, self._copy, case, reset=reset)
                self._check_shapes(computed, trusted)
        except RunError as error:
            raise _blaming_copy(error) from None
        differing = [
            str(port)
            for port, values in zip(self._feed.entry.outputs, outputs, strict=True)
            if not _are_equal(values, computed[port.index])
        ]
        if differing and not self._loaded.cut_short:
            self._differing_cases += 1
            self._differing_outputs.update(dict.fromkeys(differing))
        inputs = dict(zip(self._copy.inputs, case, strict=True))
        values_by_index = inputs | self._constants | computed
        return [values_by_index[port.index] for port in self._ports]

    def warnings(self) -> Iterator[Notice]:
        """Yield a warning if the copy's outputs were not the model's."""
        if not self._differing_cases:
            return
        message = (
            f"The tensors come from a second run, which gave other values for "
            f"{listed(self._differing_outputs)} in {self._differing_cases:,} of "
            f"{counted(self._feed.count, 'case')}. The outputs are from the unchanged model. "
            "If reading a tensor ended a fusion, --backend reference avoids that."
        )
        yield Notice("tensor-run-differs", message)

    def _check_shapes(self, computed: Mapping[int, Array], trusted: Mapping[int, Array]) -> None:
        backend = self._loaded.session.config.backend
        for port in self._ports:
            if port.index not in computed:
                continue
            shape = trusted[port.index].shape
            if computed[port.index].shape != shape:
                raise BackendError(
                    f"{backend} cannot read {port}, whose shape ({dims(shape)}) "
                    "is known only during a run",
                    "Use another --backend.",
                    backend=backend,
                )


@contextmanager
def open_tensor_reader(
    session: Session, feed: Feed, ports: Sequence[Port]
) -> Iterator[TensorReader | None]:
    """Yield a reader of these tensors, or None if there are none."""
    config = session.config
    has_open_shape = any(port.tensor.dynamic or not port.tensor.shape for port in ports)
    with ExitStack() as stack:
        shape_session = None
        # A signature's buffers get their sizes before the run. An output that outgrows its buffer
        # is then left unwritten, with no error.
        if has_open_shape and config.capabilities.needs_signature:
            builtin = config.with_builtin_kernels
            shape_session = stack.enter_context(open_session(builtin))
        yield TensorReader(session, feed, ports, shape_session) if ports else None


def _are_equal(first: Array, second: Array) -> bool:
    return np.array_equal(first, second, equal_nan=first.dtype.kind in "fc")


def _blaming_copy(error: RunError) -> RunError:
    return reworded(error, f"with the tensors of --tensor as outputs, {error.message}")
