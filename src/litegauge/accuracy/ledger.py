"""The running totals of one comparison. Their size does not depend on the number of cases."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec.structs import asdict

from litegauge.accuracy.findings import (
    Comparison,
    Gap,
    GraphDiff,
    OpDiff,
    OpRef,
    OutputDiff,
    Verdict,
    amount,
    worst,
)
from litegauge.accuracy.metrics import Tally, holds_scores
from litegauge.accuracy.tolerances import Tolerance
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.graph import Tensor, op_label
from litegauge.session.target import Target
from litegauge.tensors.distance import distance
from litegauge.units import dims

_FEW = 64  # So few inputs may equal the number of classes by chance.


def unit(tensor: Tensor) -> str:
    return "steps" if tensor.quantized else "real"


@dataclass(frozen=True)
class Evidence:
    """One case that shows a mismatch: the arguments of a reproducer."""

    entry: Entry
    inputs: Sequence[Array]
    expected: Sequence[Array]
    tolerances: Sequence[Tolerance]
    target: Target


class Check:
    """The differences between two sources of a tensor, and whether they are tolerable."""

    def __init__(self) -> None:
        self.seen = self.failed = False
        self.hopeless = False  # No tolerance would cover it.
        self.max = self._sum = 0.0
        self._elements = self._differing = 0
        self.tolerance: float | None = None
        self._worst = False, 0.0

    def add(self, base: Array, test: Array) -> Array | None:
        """Count one case, and return its `distance` unless there is none to judge."""
        self.seen = True
        self._elements += max(base.size, test.size)
        if base.size != test.size:
            self._differing += max(base.size, test.size)
            self.hopeless = True
            return None
        if base is test or (base.dtype == test.dtype and np.array_equal(base, test)):
            return None
        gaps = finite = distance(base, test)
        if math.isinf(gaps.max(initial=0)):
            self.hopeless, finite = True, gaps[np.isfinite(gaps)]
        self.max = max(self.max, float(finite.max(initial=0)))
        with np.errstate(over="ignore"):
            self._sum += float(finite.sum())
        self._differing += int(np.count_nonzero(gaps))
        return gaps

    def judge(
        self,
        base: Array,
        test: Array,
        tensor: Tensor,
        tolerance: Callable[[], Tolerance],
        skipped: int = 0,
    ) -> str | None:
        """Count one case, or what follows `skipped` elements of one, and say what is wrong."""
        gaps = self.add(base, test)
        name = f"'{tensor.name}'" if tensor.name else "its output"
        if base.size != test.size:
            self.failed = True
            return f"{name} has the shape {dims(test.shape)}, not {dims(base.shape)}"
        if gaps is None or not gaps.any():
            return None
        allowed = tolerance()
        bad = allowed.exceeded_by(gaps, base)
        if (rank := (bool(bad.any()), float(gaps.max()))) > self._worst:
            self._worst, self.tolerance = rank, allowed.atol
        if not bad.any():
            return None
        self.failed = True
        at = int(np.where(bad, gaps, -1).argmax())
        text = f"element {skipped + at:,} of {name} is {_shown(test, at)}, not {_shown(base, at)}"
        if math.isinf(gaps[at]) or base.dtype.kind in "OS":
            return text
        limit = amount(allowed.atol + allowed.rtol * abs(base.ravel()[at].item()), unit(tensor))
        return f"{text}: off by {amount(gaps[at], unit(tensor))}, with {limit} allowed"

    @property
    def verdict(self) -> Verdict:
        return "mismatch" if self.failed else "rounding" if self._differing else "identical"

    def gap(self) -> Gap | None:
        count = max(self._elements, 1)
        mean = min(self._sum / count, self.max)
        return Gap(self.max, mean, self._differing / count) if self.seen else None


def _shown(values: Array, at: int) -> str:
    value = values.ravel()[at : at + 1].tolist()[0]
    return f"{value:.7g}" if isinstance(value, float | complex) else str(value)[:40]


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
        self._tallies: dict[int, tuple[Tally, list[int]]] = {}
        self._resized = False

    def output(self, position: int, base: Array, test: Array) -> None:
        """Count one case of an output, end to end."""
        if position not in self._tallies:
            tensor = self._tensors[position]
            scores = holds_scores(base.shape, tensor.type) and not self._restores(position)
            self._tallies[position] = Tally(tensor, scores=scores), list(base.shape)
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

    def comparison(self, target: Target | None, **more: Any) -> Comparison:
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
            GraphDiff(port.name, unit(port.tensor), check.verdict, check.max)
            for port, check in zip(ports, self.graph, strict=True)
            if check.seen
        ]
        checks = [*(row.own for row in self.rows), *self.graph, *self._absorbed]
        differs = self._resized or any(each.differing_share for each in outputs)
        overall: Verdict = "mismatch" if self.finding else "rounding" if differs else "identical"
        is_hopeless = self.crashed or any(check.hopeless for check in checks)
        at = self.culprit
        return Comparison(
            label=self.label,
            backend=target.backend if target else None,
            verdict=worst([overall, *(check.verdict for check in checks)]),
            first_mismatch=None if at is None else OpRef(at, ops[at].name),
            finding=self.finding,
            crashed=self.crashed,
            passing_atol=None if is_hopeless else max((c.max for c in checks), default=0.0),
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
            unit=unit(row.tensor),
            verdict="mismatch" if index == self.culprit else judged,
            own=row.own.gap(),
            inherited=row.inherited.gap(),
            tolerance=row.own.tolerance,
            note=row.note,
            **row.extra,
        )
