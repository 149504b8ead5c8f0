"""The cycle estimates by which `shrink` judges how much slower a rewrite is."""

from dataclasses import dataclass, replace

from litegauge.hardware.cycles import op_cycles, subgraph_cycles, timed_builds
from litegauge.hardware.targets import TARGETS, Target
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Graph

_COPYING_OPS = ("STRIDED_SLICE", "PAD", "PADV2", "CONCATENATION")


@dataclass(frozen=True)
class Timing:
    """The column of the cycle table that stands for a target."""

    target: Target
    build: str

    @staticmethod
    def of(target: Target, build: str) -> "Timing":
        """The target's own column. Without one, that of a Cortex-M4 with kernels of its kind."""
        if build in timed_builds(target):
            return Timing(target, build)
        if timed_builds(target):
            return Timing(target, "default")
        is_optimized = target.kernels.is_cmsis_nn or target.kernels.esp_nn
        return Timing.of(TARGETS["cortex-m4-cmsis" if is_optimized else "cortex-m4"], build)

    def total(self, graph: Graph) -> int:
        """The cycles of those ops of subgraph 0 that the table has."""
        return sum(filter(None, subgraph_cycles(graph.subgraphs[0], self.target, self.build)))

    def at_most(self, op: BoundOp) -> int | None:
        """An op's cycles, or None if they are unknown.

        An int16 copy that the table lacks is charged as a float32 one, which moves more bytes.
        """
        cycles = op_cycles(op, self.target, self.build)
        if cycles is None and op.name in _COPYING_OPS and op.input(0).type == "int16":
            wider = replace(op.input(0), type="float32")
            return self.at_most(replace(op, inputs=(wider, *op.inputs[1:])))
        return cycles
