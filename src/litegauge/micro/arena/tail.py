"""The arena's tail, on which AllocateTensors stacks all that persists."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from litegauge.hardware.struct_sizes import (
    ARENA_ALIGNMENT,
    POINTER_BYTES,
    RECORD_ALIGNMENT,
    align_up,
)
from litegauge.hardware.targets import Target
from litegauge.micro.arena.offline_plan import Plan
from litegauge.micro.arena.op_memory import OpMemory, tflite_tensor_bytes
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.arena.variables import variable_tensor_sizes
from litegauge.model.analysis.state import resource_variables
from litegauge.model.graph import Graph

_MAX_SCRATCH_BUFFERS_PER_OP = 12  # kMaxScratchBuffersPerOp


class PreparingPeak(NamedTuple):
    """The most arena bytes that are in use while an op prepares, and that op."""

    size: int
    op: PlacedOp | None


class Tail:
    """The tail of one target's arena. Call its methods in the order in which they stand here.

    `size` is its bytes so far, and `by_kind` splits them by what they hold.
    """

    def __init__(self, graph: Graph, target: Target, memory: Mapping[PlacedOp, OpMemory]) -> None:
        self.size = 0
        self.by_kind = Counter[str]()
        self._graph = graph
        self._target = target
        self._memory = memory
        self._tensor_count = sum(len(subgraph.tensors) for subgraph in graph.subgraphs)
        self._scratch_count = 0

    def add_allocator(self) -> None:
        """Add the allocator's own objects."""
        self._add_records("interpreter", "SingleArenaBufferAllocator")
        self._add_records("interpreter", "GreedyMemoryPlanner")
        self._add_records("interpreter", "MicroAllocator")

    def add_variable_table(self) -> None:
        """Add the table of resource variables. The application makes it, with no spare slots."""
        variable_count = resource_variables(self._graph)
        if variable_count:
            self._add("variables", self._target.sizeof("MicroResourceVariables"))
            self._add("variables", self._target.sizeof("MicroResourceVariable") * variable_count)

    def add_model_records(self) -> None:
        """Add a record for each subgraph, tensor and op."""
        self._add_records("interpreter", "MicroBuiltinDataAllocator")
        self._add_records("interpreter", "SubgraphAllocations", len(self._graph.subgraphs))
        self._add_records("tensors", "TfLiteEvalTensor", self._tensor_count)
        self._add_records("operators", "NodeAndRegistration", len(self._memory))

    def initialize_ops(self) -> None:
        """Add the parsed options of all ops, and then what each kernel's Init allocates."""
        for memory in self._memory.values():
            if memory.options:
                self._add("operators", memory.options.size, memory.options.alignment)
        for memory in self._memory.values():
            for size in memory.init_buffers:
                self._add("kernels", size)

    def prepare_ops(self, variable_bytes: Mapping[PlacedOp, int]) -> PreparingPeak:
        """Add what each kernel's Prepare allocates, and return the peak that this reaches.

        `variable_bytes` has the ops that also allocate a resource variable.
        """
        peak = PreparingPeak(0, None)
        for op, memory in self._memory.items():
            for size in memory.buffers:
                self._add("kernels", size)
            if op in variable_bytes:
                self._add("variables", variable_bytes[op])
            in_use = align_up(self.size + self._scratch_request_bytes() + memory.temp_bytes)
            if in_use > peak.size:
                peak = PreparingPeak(in_use, op)
            self._scratch_count += len(memory.scratch)
        if self._scratch_count:
            self._add_records("interpreter", "ScratchBufferHandle", self._scratch_count)
        return peak

    def add_variable_tensors(self, plan: Plan) -> None:
        """Add the variable tensors that the plan does not put in the head."""
        for size in variable_tensor_sizes(self._graph, plan):
            self._add("variables", size)

    def planning_peak(self, buffer_count: int) -> int:
        """The arena bytes in use while the planner places this many buffers in the head."""
        sizeof = self._target.sizeof
        subgraph_offsets = POINTER_BYTES * len(self._graph.subgraphs)
        allocation_infos = sizeof("AllocationInfo") * (self._tensor_count + self._scratch_count)
        records = self._scratch_request_bytes() + subgraph_offsets + allocation_infos
        planner_bytes = sizeof("GreedyMemoryPlanner::per_buffer_size()") * buffer_count
        return align_up(self.size) + align_up(records) + align_up(planner_bytes)

    def add_ports(self) -> None:
        """Add a pointer and a TfLiteTensor for each input of subgraph 0, and for each output."""
        main = self._graph.subgraphs[0]
        for indices in (main.inputs, main.outputs):
            self._add("tensors", POINTER_BYTES * len(indices))
            for tensor in main.present(indices):
                self._add("tensors", tflite_tensor_bytes(tensor, self._target), RECORD_ALIGNMENT)

    def _scratch_request_bytes(self) -> int:
        """Until it is planned, the head holds the requests so far, and room for one more op's."""
        count = self._scratch_count + _MAX_SCRATCH_BUFFERS_PER_OP
        return self._target.sizeof("ScratchBufferRequest") * count

    def _add_records(self, kind: str, type_name: str, count: int = 1) -> None:
        self._add(kind, self._target.sizeof(type_name) * count, RECORD_ALIGNMENT)

    def _add(self, kind: str, size: int, alignment: int = ARENA_ALIGNMENT) -> None:
        # Even an allocation of no bytes aligns the tail.
        new_size = align_up(self.size + size, alignment)
        self.by_kind[kind] += new_size - self.size
        self.size = new_size
