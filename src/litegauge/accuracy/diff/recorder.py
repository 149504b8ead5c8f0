"""The running totals of one comparison. Their size does not depend on the number of cases."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict

from litegauge.accuracy.diff.result import Comparison, GraphDiff, OpDiff, OpRef, OutputDiff
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.graph import Tensor, op_label
from litegauge.numerics.check import Check
from litegauge.numerics.metrics import OutputCheck, holds_scores
from litegauge.numerics.tolerance import Tolerance
from litegauge.numerics.verdicts import Verdict, error_unit, worst
from litegauge.session.config import RuntimeConfig

_FEW = 64  # So few inputs may equal the number of classes by chance.


@dataclass(frozen=True)
class Evidence:
    """One case that shows a mismatch: the arguments of a reproducer."""

    entry: Entry
    inputs: Sequence[Array]
    expected: Sequence[Array]
    tolerances: Sequence[Tolerance]
    config: RuntimeConfig


@dataclass
class Row:
    """One op. `tensor` is what its errors are measured in, and `extra` more of an OpDiff."""

    tensor: Tensor
    own: Check = field(default_factory=Check)
    inherited: Check = field(default_factory=Check)
    note: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)


class Ledger:
    """Keeps the earliest mismatch: an op's comes before that of the graph as a whole."""

    def __init__(self, entry: Entry, label: str, measured_in: Sequence[Tensor] = ()) -> None:
        self.entry, self.label = entry, label
        subgraph, blank = entry.subgraph, Tensor("", "", ())
        self.rows = [Row((*subgraph.present(op.outputs), blank)[0]) for op in subgraph.operators]
        self.graph = [Check() for _ in entry.outputs]
        self._absorbed: list[Check] = []
        self.crashed = False
        self.culprit: int | None = None
        self.finding: str | None = None
        self.evidence: Evidence | None = None
        self._rank = math.inf
        self._tensors = measured_in or [port.tensor for port in entry.outputs]
        self._tallies: dict[int, tuple[OutputCheck, list[int]]] = {}
        self._resized = False

    def output(self, position: int, base: Array, test: Array) -> None:
        """Count one case of an output, end to end."""
        if position not in self._tallies:
            tensor = self._tensors[position]
            scores = holds_scores(base.shape, tensor.type) and not self._restores(position)
            self._tallies[position] = OutputCheck(tensor, scores=scores), list(base.shape)
        if base.size == test.size:
            self._tallies[position][0].add(base, test)
        self._resized |= base.size != test.size

    def _restores(self, position: int) -> bool:
        """Whether an output looks like an autoencoder's or a filter's, which has no classes."""
        port, ops = self.entry.outputs[position], self.entry.subgraph.operators
        is_alike = any(each.tensor.shape == port.tensor.shape for each in self.entry.inputs)
        return is_alike and port.tensor.count > _FEW and not any("SOFTMAX" in op.name for op in ops)

    def name(self, index: int) -> str:
        return op_label(self.entry.index, index, self.entry.subgraph.operators[index])

    def fail(
        self, index: int | None, finding: str, evidence: Callable[[], Evidence | None]
    ) -> None:
        """Record a mismatch at an op, or at none, unless an earlier one is known."""
        rank = len(self.rows) if index is None else index
        if rank < self._rank:
            self._rank, self.culprit, self.finding = rank, index, finding
            self.evidence = evidence()

    def absorb(self, other: "Ledger", label: str) -> None:
        """Take over another ledger's check of its whole graph."""
        self._absorbed += other.graph
        if other.finding:
            self.fail(None, f"{label}: {other.finding}", lambda: other.evidence)

    def comparison(self, config: RuntimeConfig | None, **more: Any) -> Comparison:
        ports, ops = self.entry.outputs, self.entry.subgraph.operators
        outputs = [
            OutputDiff(
                name=ports[position].name,
                type=self._tensors[position].type,
                shape=shape,
                cases=tally.cases,
                **asdict(tally.errors()),
            )
            for position, (tally, shape) in sorted(self._tallies.items())
        ]
        graph = [
            GraphDiff(port.name, error_unit(port.tensor), check.verdict, check.max_error)
            for port, check in zip(ports, self.graph, strict=True)
            if check.seen
        ]
        checks = [*(row.own for row in self.rows), *self.graph, *self._absorbed]
        differs = self._resized or any(each.differing_share for each in outputs)
        overall: Verdict = "mismatch" if self.finding else "rounding" if differs else "identical"
        is_hopeless = self.crashed or any(check.beyond_any_tolerance for check in checks)
        at = self.culprit
        return Comparison(
            label=self.label,
            backend=config.backend if config else None,
            verdict=worst([overall, *(check.verdict for check in checks)]),
            first_mismatch=None if at is None else OpRef(at, ops[at].name),
            finding=self.finding,
            crashed=self.crashed,
            passing_atol=None if is_hopeless else max((c.max_error for c in checks), default=0.0),
            outputs=outputs,
            operators=[self._op(index) for index in range(len(ops))],
            graph=graph,
            **more,
        )

    def _op(self, index: int) -> OpDiff:
        row = self.rows[index]
        judged = row.own.verdict if row.own.seen else "unchecked"
        return OpDiff(
            index=index,
            name=self.entry.subgraph.operators[index].name,
            tensor=row.tensor.name,
            type=row.tensor.type,
            unit=error_unit(row.tensor),
            verdict="mismatch" if index == self.culprit else judged,
            own=row.own.gap(),
            inherited=row.inherited.gap(),
            tolerance=row.own.tolerance,
            note=row.note,
            **row.extra,
        )
