"""A model as a board takes it, and the room that it needs there."""

from litegauge.model import dtypes, edit
from litegauge.model.analysis.state import resource_variables
from litegauge.model.entry import Entry
from litegauge.model.file import Model
from litegauge.model.graph import Tensor

TIME_BYTES = 8
_RUNS_PER_REQUEST = 32
# TFLite Micro crashes, rather than fails, in an arena without room for its own allocator.
_ALLOCATOR_BYTES = 512
# More than what kernels keep for each tensor, and ask for as scratch memory.
_BYTES_PER_TENSOR = 512
_SCRATCH_BYTES = 16 * 1024


def stored_bytes(tensor: Tensor) -> int:
    """The size of an input's or an output's array."""
    return tensor.count * dtypes.held_bytes(tensor.type)


class Program:
    """One load of a model. `arena_bytes` is None if the arena may take all the RAM that is left."""

    def __init__(self, entry: Entry, arena_bytes: int | None) -> None:
        self.entry = entry
        self.arena_bytes = arena_bytes
        self.model = entry.model
        if entry.index:  # TFLite Micro invokes only subgraph 0.
            graph = edit.rooted(entry.model.graph, entry.subgraph)
            self.model = Model.from_graph(graph, entry.model.name)
        self.variables = resource_variables(self.model.graph)
        self.input_bytes = sum(stored_bytes(port.tensor) for port in entry.inputs)
        # How many times one request can measure. A profile has the invoke's, and each op's.
        self.time_count = max(_RUNS_PER_REQUEST, 1 + len(entry.subgraph.operators))
        self.has_room_for_inputs = True  # For a second copy of them, until a load shows otherwise.

        # No smaller arena than the first can hold the model, and the second very likely does.
        self.least_arena = arena_bytes or _ALLOCATOR_BYTES + self._largest_activation()
        self.safe_arena = arena_bytes or _SCRATCH_BYTES + self._all_tensors()

    def note_used(self, used_bytes: int) -> None:
        """Learn from a load. Loading takes some memory that the loaded model no longer uses."""
        if not self.arena_bytes:
            self.safe_arena = min(self.safe_arena, used_bytes + _SCRATCH_BYTES)

    def _largest_activation(self) -> int:
        main = self.entry.subgraph
        written = [main.tensors[index] for op in main.operators for index in op.outputs]
        tensors = [*written, *(port.tensor for port in self.entry.inputs)]
        return max((tensor.nbytes for tensor in tensors if not tensor.constant), default=0)

    def _all_tensors(self) -> int:
        tensors = [tensor for subgraph in self.model.graph.subgraphs for tensor in subgraph.tensors]
        activations = sum(abs(tensor.nbytes) for tensor in tensors if not tensor.constant)
        return activations + _BYTES_PER_TENSOR * len(tensors)
