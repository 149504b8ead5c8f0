"""Run a model's ops one at a time, each as a slice on the model's real activations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.model.slices import Slice, Slicer
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Session

MAX_OPERATORS = 10_000  # In a model whose slices are all loaded at once.


class SliceRunner:
    """Loads and runs one model's slices in one session, and remembers the ops that fail alone.

    Args:
        session: Where the slices run.
        slicer: Cuts them from the model.
        shapes: The shapes of the model's inputs, if they are not the stored ones.
        whole: The unchanged model in the same session. It tells which ops a delegate takes.
    """

    def __init__(
        self,
        session: Session,
        slicer: Slicer,
        shapes: Sequence[Sequence[int]] | None = None,
        whole: LoadedModel | None = None,
    ) -> None:
        self.session = session
        self.slicer = slicer
        self.whole = whole
        # By op index: why the op's slice was turned down, or how it ended the session.
        self.refused: dict[int, RunError] = {}
        self.fatal: dict[int, RunError] = {}
        self._shapes = shapes
        self._constants: dict[int, Array] | None = None
        self._exposed: tuple[Slice, LoadedModel] | None = None

    def load(self, ops: Sequence[int], piece: Slice) -> LoadedModel:
        """Load the slice of these ops, on the kernels that run them in the whole model."""
        return self.session.load(piece.entry, delegated=self._needs_delegate(ops))

    @contextmanager
    def attempt(self, ops: Sequence[int]) -> Iterator[None]:
        """Blame these ops for a RunError in the block. It is raised only if the session ended."""
        try:
            yield
        except RunError as error:
            if not self.session.alive:
                self.fatal.update(dict.fromkeys(ops, error))
                raise
            self.refused.update(dict.fromkeys(ops, error))

    def activations(self, case: Sequence[Array], *, reset: bool = True) -> dict[int, Array]:
        """Run the whole model on one case, and return its inputs and every op's outputs.

        The keys are tensor indices. Without `reset`, the state of the last such run carries over.
        """
        constants = self.constants()
        if self._exposed is None:
            exposed = self.slicer.with_all_outputs()
            self._exposed = (exposed, self.session.load(exposed.entry, self._shapes))
        exposed, loaded = self._exposed
        outputs = run_slice(loaded, exposed, case, reset=reset)
        inputs = dict(zip(exposed.inputs, case, strict=True))
        return outputs | inputs | constants

    def constants(self) -> dict[int, Array]:
        """The tensors that follow from constants alone, such as weights behind a DEQUANTIZE."""
        if self._constants is None:
            self._constants = self._compute_constants() if self.slicer.folded else {}
        return self._constants

    def _compute_constants(self) -> dict[int, Array]:
        # No delegate may run these ops: XNNPACK unpacks such weights for itself, and leaves the
        # tensors unwritten.
        piece = self.slicer.slice_of(self.slicer.folded_ops, {})
        config = self.session.config
        if not config.undelegated.has_delegate:
            return _run_undelegated(self.session, piece)
        with open_session(config.with_builtin_kernels) as session:
            return _run_undelegated(session, piece)

    def _needs_delegate(self, ops: Sequence[int]) -> bool:
        """Whether a delegate runs any of these ops in the whole model.

        Alone, a delegate might take an op that it left there. But it also works inside the
        subgraphs of an op that it left.
        """
        delegated = self.whole.delegated_ops if self.whole else None
        if delegated is None:
            return True
        operators = self.slicer.entry.subgraph.operators
        return any(index in delegated or operators[index].subgraphs for index in ops)


def run_slice(
    loaded: LoadedModel, piece: Slice, case: Sequence[Array], *, reset: bool = True
) -> dict[int, Array]:
    """Run a loaded slice once, and return its outputs by their tensor indices in the model."""
    (outputs,) = loaded.run([case], reset=reset)
    return dict(zip(piece.outputs, outputs, strict=True))


def _run_undelegated(session: Session, piece: Slice) -> dict[int, Array]:
    loaded = session.load(piece.entry, delegated=False)
    values = run_slice(loaded, piece, [])
    loaded.unload()
    return values
