"""Make a profile for a microcontroller from the cycle table, without running anything."""

import msgspec

from litegauge.backends import MICRO
from litegauge.hardware.choice import TargetChoice
from litegauge.model.file import Model, ModelLike
from litegauge.session.machine import local_machine
from litegauge.timing.estimated import estimate_model, estimate_warnings, place
from litegauge.timing.profile.result import ProfileResult
from litegauge.timing.profile.rows import Cost, operator_rows, type_rows


def profile_from_estimate(source: ModelLike, choice: TargetChoice) -> ProfileResult:
    """Estimate each op's cycles and, given a clock, its time. The rows are in the model's order."""
    model = Model(source)
    total, op_cycles, ns_per_cycle = estimate_model(model, choice)
    costs = [Cost((index,), cycles) for index, cycles in enumerate(op_cycles) if cycles is not None]
    notes = dict.fromkeys(total.unestimated_operators, "is not in the cycle table")
    rows = operator_rows(model.graph.subgraphs[0], costs, unit_ns=ns_per_cycle, notes=notes)
    rows = [msgspec.structs.replace(row, cycles=op_cycles[row.index]) for row in rows]
    return ProfileResult(
        model=model.info,
        settings={"backend": MICRO.name, **choice.settings},
        host=local_machine(),
        warnings=list(estimate_warnings(model, total)),
        label=f"{place(choice)} (estimate)",
        runtime_host=None,
        total_ns=total.latency_ns,
        sum_ns=total.latency_ns,
        runs=0,
        operators=rows,
        types=type_rows(rows),
        estimate=total,
    )
