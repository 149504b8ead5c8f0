"""Compare two models, boards or builds by the cycle table, without running anything."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from litegauge.backends import MICRO
from litegauge.errors import UsageError
from litegauge.hardware.choice import TargetChoice
from litegauge.hardware.estimate import HIGH_FACTOR, LOW_FACTOR
from litegauge.model.file import Model, ModelLike
from litegauge.model.graph import Subgraph
from litegauge.results.records import Notice
from litegauge.session.machine import local_machine
from litegauge.timing.compare.by_op import op_changes
from litegauge.timing.compare.findings import Findings
from litegauge.timing.compare.ratio import Ratio
from litegauge.timing.compare.result import Agreement, Side
from litegauge.timing.estimated import estimate_model, estimate_warnings, no_estimate, place


class _EstimatedSide(NamedTuple):
    side: Side
    model: Model
    op_ns: dict[int, float]  # By the op's index.

    @property
    def subgraph(self) -> Subgraph:
        return self.model.graph.subgraphs[0]

    @property
    def ns_by_type(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for index, ns in self.op_ns.items():
            totals[self.subgraph.operators[index].name] += round(ns)
        return totals


def compare_estimates(sources: Sequence[Any], choices: Sequence[TargetChoice]) -> Findings:
    """Estimate both sides. The change of each op comes free, so it is always listed."""
    a, b = map(_estimate_side, sources, choices)
    value = b.side.median_ns / a.side.median_ns
    if choices[0] == choices[1]:
        ratio = _ratio_on_one_board(value, a.ns_by_type, b.ns_by_type)
    else:
        ratio = Ratio(value, value * LOW_FACTOR / HIGH_FACTOR, value * HIGH_FACTOR / LOW_FACTOR)
    warnings: list[Notice] = []
    for each in (a, b):
        assert each.side.estimate
        warnings += estimate_warnings(each.model, each.side.estimate)
    return Findings(
        a=a.side,
        b=b.side,
        ratio=ratio,
        confidence=None,
        interleaved=False,
        outputs=Agreement(None, note="an estimate runs nothing"),
        operators=op_changes(a.subgraph, b.subgraph, a.op_ns, b.op_ns),
        warnings=list(dict.fromkeys(warnings)),
        is_partial=bool(warnings),
    )


def _estimate_side(source: ModelLike, choice: TargetChoice) -> _EstimatedSide:
    model = Model(source)
    total, op_cycles, ns_per_cycle = estimate_model(model, choice)
    if choice.clock_hz is None:
        raise UsageError("comparing on a target needs its clock", "Add --clock 64MHz, for example.")
    if total.latency_ns is None or ns_per_cycle is None:
        raise no_estimate(model, choice, total)
    side = Side(
        model=model.info,
        label=f"{place(choice)} (estimate)",
        settings={"backend": MICRO.name, **choice.settings},
        host=local_machine(),
        median_ns=total.latency_ns,
        process_medians_ns=[],
        memory=None,
        estimate=total,
    )
    op_ns = {index: cycles * ns_per_cycle for index, cycles in enumerate(op_cycles) if cycles}
    return _EstimatedSide(side, model, op_ns)


def _ratio_on_one_board(value: float, a_ns: Counter[str], b_ns: Counter[str]) -> Ratio:
    """Find the ratio's range, which is narrower than each side's, as their errors partly cancel.

    Each type of op may be off by any factor in the estimate's range, but by the same on both
    sides. The change that results may be off by such a factor too.
    """
    # The extremes come when the types that grew most have one end of the range, the rest the other.
    types = sorted(a_ns | b_ns, key=lambda name: b_ns[name] / (a_ns[name] + b_ns[name]))
    ratios = [value]
    for split in range(1, len(types)):
        for first, rest in ((LOW_FACTOR, HIGH_FACTOR), (HIGH_FACTOR, LOW_FACTOR)):
            factors = dict.fromkeys(types[:split], first) | dict.fromkeys(types[split:], rest)
            a_total = sum(factors[name] * a_ns[name] for name in types)
            b_total = sum(factors[name] * b_ns[name] for name in types)
            ratios.append(b_total / a_total)
    ends = [ratio**power for ratio in ratios for power in (LOW_FACTOR, HIGH_FACTOR)]
    return Ratio(value, min(ends), max(ends))
