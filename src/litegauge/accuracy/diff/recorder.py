"""The running totals of one comparison. Their size does not depend on the number of cases."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import asdict

from litegauge.accuracy.diff.result import Comparison, GraphDiff, OpDiff, OpRef, OutputDiff
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import Operator, Subgraph, Tensor, op_label
from litegauge.numerics.check import Check
from litegauge.numerics.metrics import OutputCheck, holds_scores
from litegauge.numerics.tolerance import Tolerance
from litegauge.numerics.verdicts import Verdict, error_unit, worst
from litegauge.results.records import Machine
from litegauge.session.config import RuntimeConfig

_SMALL_INPUT = 64  # Up to this many elements, an input may match the number of classes by chance.


@dataclass(frozen=True)
class FailingCase:
    """A model or slice, and one case on which it shows a mismatch: what a reproducer holds."""

    entry: Entry
    inputs: Sequence[Array]
    expected: Sequence[Array]
    tolerances: Sequence[Tolerance]
    config: RuntimeConfig


class Recording(NamedTuple):
    """A finished comparison, with the case that shows its first mismatch if there is one."""

    comparison: Comparison
    failing_case: FailingCase | None


@dataclass
class OpTotals:
    """One op's errors so far, in the units of `tensor`. The fields become those of `OpDiff`."""

    tensor: Tensor
    own: Check = field(default_factory=Check)
    inherited: Check = field(default_factory=Check)
    note: str | None = None
    other_index: int | None = None
    snr_db: float | None = None
    clipped_share: float | None = None


class _OutputTotals(NamedTuple):
    check: OutputCheck
    shape: list[int]  # In the first case.


class Recorder:
    """Collects the errors of a model's ops and outputs, and keeps the earliest mismatch.

    Args:
        entry: The model whose ops and outputs are listed.
        label: Names what is compared with the base.
        output_units: For each output, the tensor in whose units its errors are, if not its own.
    """

    def __init__(self, entry: Entry, label: str, output_units: Sequence[Tensor] = ()) -> None:
        subgraph = entry.subgraph
        self.label = label
        self.ops = [OpTotals(_first_output(subgraph, op)) for op in subgraph.operators]
        self.graph_checks = [Check() for _ in entry.outputs]  # A `GraphCheck` fills them.
        self.crashed = False
        self.finding: str | None = None  # The earliest mismatch, in words.
        self._entry = entry
        self._operators = subgraph.operators
        self._output_units = output_units or [port.tensor for port in entry.outputs]
        self._outputs: dict[int, _OutputTotals] = {}  # By position.
        self._output_sizes_differ = False
        self._has_misfit = False
        self._included_checks: list[Check] = []
        self._mismatch_order = math.inf
        self._blamed_op: int | None = None
        self._failing_case: FailingCase | None = None

    @property
    def has_checked_ops(self) -> bool:
        """Whether the own error of any op is known."""
        return any(op.own.seen for op in self.ops)

    def op_label(self, index: int) -> str:
        """Name an op for a message, as in "op 3 (CONV_2D)"."""
        return op_label(self._entry.index, index, self._operators[index])

    def add_output(self, port: Port, base: Array, test: Array) -> None:
        """Count one case of a model's output, end to end."""
        if port.position not in self._outputs:
            unit = self._output_units[port.position]
            scores = holds_scores(base.shape, unit.type) and not _mirrors_input(self._entry, port)
            check = OutputCheck(unit, scores=scores)
            self._outputs[port.position] = _OutputTotals(check, list(base.shape))
        if base.size == test.size:
            self._outputs[port.position].check.add(base, test)
        else:
            self._output_sizes_differ = True

    def record_mismatch(
        self,
        index: int | None,
        finding: str,
        make_failing_case: Callable[[], FailingCase | None] | None = None,
    ) -> None:
        """Record a mismatch at an op, unless one is known at that op or an earlier one.

        An `index` of None blames no op, and counts as later than all of them.
        """
        order = len(self.ops) if index is None else index
        if order >= self._mismatch_order:
            return
        self._mismatch_order = order
        self._blamed_op = index
        self.finding = finding
        self._failing_case = make_failing_case() if make_failing_case else None

    def record_crash(
        self,
        index: int | None,
        finding: str,
        make_failing_case: Callable[[], FailingCase | None] | None = None,
    ) -> None:
        """Record a runtime's failure, which is a mismatch that no tolerance would pass."""
        self.crashed = True
        self.record_mismatch(index, finding, make_failing_case)

    def record_misfit(self, finding: str, *, precedes_ops: bool) -> None:
        """Record that the inputs or the outputs do not fit, which no tolerance would change.

        With `precedes_ops` it replaces a mismatch at any op, which it may have caused.
        """
        self._has_misfit = True
        if precedes_ops:
            self._mismatch_order = math.inf
        self.record_mismatch(None, finding)

    def include_graph_checks(self, other: "Recorder") -> None:
        """Let another recorder's check of a whole graph count towards this one's verdict."""
        self._included_checks += other.graph_checks
        if other.finding:
            finding = f"{other.label}: {other.finding}"
            self.record_mismatch(None, finding, lambda: other._failing_case)

    def finish(
        self,
        *,
        backend: str | None = None,
        machine: Machine | None = None,
        ranking: Sequence[int] = (),
        unmatched_other: Sequence[OpRef] = (),
        equals: Sequence[str] = (),
    ) -> Recording:
        """Make the comparison. `Comparison` describes the arguments, which go into it."""
        checks = [*(op.own for op in self.ops), *self.graph_checks, *self._included_checks]
        blamed = self._blamed_op
        comparison = Comparison(
            label=self.label,
            backend=backend,
            runtime_host=machine,
            verdict=self._verdict(checks),
            first_mismatch=None if blamed is None else OpRef(blamed, self._operators[blamed].name),
            finding=self.finding,
            crashed=self.crashed,
            passing_atol=self._passing_atol(checks),
            outputs=[self._output_diff(position) for position in sorted(self._outputs)],
            operators=[self._op_diff(index) for index in range(len(self.ops))],
            graph=self._graph_diffs(),
            ranking=list(ranking),
            unmatched_other=list(unmatched_other),
            equals=list(equals),
        )
        return Recording(comparison, self._failing_case)

    def _verdict(self, checks: Sequence[Check]) -> Verdict:
        if self.finding:
            return "mismatch"
        verdicts = [check.verdict for check in checks]
        # Outputs are not judged end to end, since rounding may have grown to any size by then.
        outputs_differ = any(output.check.differing_share for output in self._outputs.values())
        if outputs_differ or self._output_sizes_differ:
            verdicts.append("rounding")
        return worst(verdicts)

    def _passing_atol(self, checks: Sequence[Check]) -> float | None:
        if self.crashed or self._has_misfit:
            return None
        if any(check.beyond_any_tolerance for check in checks):
            return None
        return max((check.max_error for check in checks), default=0.0)

    def _output_diff(self, position: int) -> OutputDiff:
        totals = self._outputs[position]
        return OutputDiff(
            name=self._entry.outputs[position].name,
            type=self._output_units[position].type,
            shape=totals.shape,
            cases=totals.check.cases,
            **asdict(totals.check.errors()),
        )

    def _graph_diffs(self) -> list[GraphDiff]:
        return [
            GraphDiff(port.name, error_unit(port.tensor), check.verdict, check.max_error)
            for port, check in zip(self._entry.outputs, self.graph_checks, strict=True)
            if check.seen
        ]

    def _op_diff(self, index: int) -> OpDiff:
        totals = self.ops[index]
        is_judged = totals.own.seen or totals.own.failed
        own_verdict = totals.own.verdict if is_judged else "unchecked"
        return OpDiff(
            index=index,
            name=self._operators[index].name,
            tensor=totals.tensor.name,
            type=totals.tensor.type,
            unit=error_unit(totals.tensor),
            verdict="mismatch" if index == self._blamed_op else own_verdict,
            own=totals.own.gap(),
            inherited=totals.inherited.gap(),
            tolerance=totals.own.tolerance,
            note=totals.note,
            other_index=totals.other_index,
            snr_db=totals.snr_db,
            clipped_share=totals.clipped_share,
        )


def _first_output(subgraph: Subgraph, op: Operator) -> Tensor:
    outputs = subgraph.present(op.outputs)
    return outputs[0] if outputs else Tensor("", "", ())


def _mirrors_input(entry: Entry, output: Port) -> bool:
    """Whether an output looks like an autoencoder's or a filter's, which has no classes."""
    has_input_shape = any(port.tensor.shape == output.tensor.shape for port in entry.inputs)
    if not has_input_shape or output.tensor.count <= _SMALL_INPUT:
        return False
    return not any("SOFTMAX" in op.name for op in entry.subgraph.operators)
