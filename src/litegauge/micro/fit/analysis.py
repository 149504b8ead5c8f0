"""What `fit`, `export` and `shrink` all ask first: what stops this model, and what does it need?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.fit import caveats
from litegauge.micro.fit.arena_search import Wheel
from litegauge.micro.fit.blockers import Fault, find_faults
from litegauge.micro.fit.layout import layout
from litegauge.micro.fit.local_check import Trial
from litegauge.micro.fit.result import Blocker, TargetFit
from litegauge.micro.targets import TARGETS, chosen, up
from litegauge.model.file import Model
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.units import listed, size

MARGIN_PERCENT = 10
MARGIN_STEP = 256
MAX_RUN_BYTES = 256 * 2**20  # Of a model, and of any one of its tensors.


@dataclass(frozen=True)
class Survey:
    allocator: Allocator
    blockers: list[Blocker]
    warnings: list[Notice]
    on_wheel: bool = False  # Whether there is a micro wheel, and no blocker stops it.
    host_minimum: int | None = None

    def stopping(self, targets: list[str]) -> list[Blocker]:
        return [blocker for blocker in self.blockers if set(blocker.targets) & set(targets)]

    def usable(self, target: str | None) -> list[str]:
        """The targets that a --target option stands for, less those that are blocked."""
        return [name for name in chosen(target) if not self.stopping([name])]

    def target(self, name: str, budget: int | None = None) -> TargetFit:
        allocator = self.allocator
        if allocator.unsized:
            reason = f"The memory that {listed(allocator.unsized, 3)} would take is unknown."
            return TargetFit(min_arena_bytes=None, exact=False, reasons=[reason])
        arena = allocator.arena(name)
        reasons = list(caveats.doubts(allocator, name, arena))
        if allocator.plan_fault:
            reasons.append("This is the figure without the model's offline plan.")
        if any(_stops_allocation(blocker) for blocker in self.stopping([name])):
            reasons.append("A blocker stops the allocation, and its fix will change the figure.")
        padded = -(-arena.minimum * (100 + MARGIN_PERCENT) // 100)
        return TargetFit(
            min_arena_bytes=arena.minimum,
            exact=not reasons,
            reasons=reasons,
            recommended_arena_bytes=up(padded, MARGIN_STEP),
            shortfall_bytes=None if budget is None else max(0, arena.minimum - budget),
            layout=layout(allocator, arena),
        )


def survey(model: Model, config: RuntimeConfig | None, *, search: bool = False) -> Survey:
    """Without a `runtime`, nothing runs. With `search`, the host's minimum arena is found too."""
    allocator = Allocator(model.graph)
    faults, warnings = find_faults(model, allocator), list(caveats.hazards(allocator))
    sizes = (abs(tensor.nbytes) for each in model.graph.subgraphs for tensor in each.tensors)
    if config and (largest := max([model.size_bytes, *sizes])) > MAX_RUN_BYTES:
        message = (
            f"The model or one of its tensors takes {size(largest)}, so it was not run on this "
            f"machine. The limit is {size(MAX_RUN_BYTES)}."
        )
        warnings.append(Notice("not-run", message))
    elif config:
        with Wheel(config) as wheel:
            if wheel.is_present:
                trial = Trial(wheel, model, allocator, faults, config.timeout)
                trial.hold(search=search)
                blockers, warnings = list(_grouped(trial.faults)), warnings + trial.warnings
                return Survey(allocator, blockers, warnings, not trial.is_blocked, trial.minimum)
        message = (
            "The model was not run on TFLite Micro, whose wheel is not installed (it exists only "
            "for Linux on x86-64). The arena figures do not need it, but a kernel may refuse "
            "options or shapes that litegauge does not check."
        )
        warnings.append(Notice("no-micro-wheel", message))
    return Survey(allocator, list(_grouped(faults)), warnings)


def _stops_allocation(blocker: Blocker) -> bool:
    """Most kernels refuse a type only when invoked, after their memory has been measured."""
    return blocker.code in ("hybrid", "crash") or len(blocker.targets) < len(TARGETS)


def _grouped(faults: list[Fault]) -> Iterator[Blocker]:
    """One blocker for each problem in each subgraph, in the order of their first ops."""
    groups = defaultdict(list)
    for fault in sorted(faults, key=lambda fault: fault.node.place if fault.node else (-1, -1)):
        number = fault.node.place[0] if fault.node else 0
        groups[number, fault.code, fault.problem, fault.fix, fault.targets].append(fault)
    for (number, code, problem, fix, targets), group in groups.items():
        nodes = [fault.node for fault in group if fault.node]
        indices = [node.place[1] for node in nodes]
        names = listed(dict.fromkeys(node.op.name for node in nodes), 3)
        where = f"op{'s' * (len(nodes) > 1)} {listed(indices, 12)} ({names})"
        where += f" of subgraph {number}" if number else ""
        yield Blocker(
            code=code,
            message=f"{where}: {problem}" if nodes else problem,
            fix=fix,
            subgraph=number,
            operators=indices,
            targets=list(targets),
            confirmed=all(fault.confirmed for fault in group),
        )
