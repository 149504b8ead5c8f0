"""What `fit`, `export` and `shrink` all ask first: what stops this model, and what does it need?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from litegauge.backends import MICRO, REFERENCE
from litegauge.errors import UsageError
from litegauge.hardware.struct_sizes import align_up
from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.fit.blocker_rules import find_blockers
from litegauge.micro.fit.blockers import SingleBlocker, grouped
from litegauge.micro.fit.caveats import find_caveats
from litegauge.micro.fit.kernel_faults import (
    Fault,
    fault_warnings,
    known_faults,
    older_version_notes,
)
from litegauge.micro.fit.layout import describe_arena
from litegauge.micro.fit.local.agreement import Agreement, check_agreement
from litegauge.micro.fit.local.check import check_locally, with_smallest_arena
from litegauge.micro.fit.result import Blocker, TargetFit
from litegauge.micro.fit.warnings import find_warnings
from litegauge.model.analysis.state import resource_variables
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.units import counted, listed, size

# The recommended arena is this much above the minimum, rounded up to a multiple of the step.
MARGIN_PERCENT = 10
_MARGIN_STEP_BYTES = 256
MAX_RUN_BYTES = 256 * 2**20  # Of a model, and of any one of its tensors.

_NO_PACKAGE = Notice(
    "no-micro-wheel",
    "The model was not run on TFLite Micro, whose wheel is not installed (it exists only "
    "for Linux on x86-64). The arena figures do not need it, but a kernel may refuse "
    "options or shapes that litegauge does not check.",
)


@dataclass(frozen=True)
class Analysis:
    """A model's blockers, warnings and arenas on the targets of its allocator."""

    allocator: Allocator
    blockers: list[SingleBlocker]
    warnings: list[Notice]
    runs_locally: bool = False  # The tflite-micro package is installed, and no blocker stops it.
    local_min_arena_bytes: int | None = None
    # The ops of subgraph 0 that TFLite Micro computes wrongly, as far as that was checked.
    differing_ops: tuple[int, ...] = ()
    notes: list[Notice] = field(default_factory=list)

    def blockers_on(self, targets: Sequence[Target]) -> list[Blocker]:
        """The blockers that stop any of these targets, as a result lists them."""
        stopping = [each for each in self.blockers if any(map(each.stops, targets))]
        return grouped(stopping, self.allocator.targets)

    def unblocked(self, targets: Iterable[Target]) -> list[Target]:
        """Those of the targets that no blocker stops."""
        return [target for target in targets if not self._stopping(target)]

    def target_fit(self, target: Target, budget: int | None = None) -> TargetFit:
        """Compute a target's arena, and by how much it exceeds the budget if there is one."""
        allocator = self.allocator
        if allocator.unsized:
            reason = f"The memory that {listed(allocator.unsized, 3)} would take is unknown."
            return TargetFit(min_arena_bytes=None, exact=False, reasons=[reason])
        arena = allocator.arena(target)
        caveats = find_caveats(allocator, target, arena)
        if allocator.plan_defect:
            caveats.append("This is the figure without the model's offline plan.")
        if any(blocker.stops_allocation for blocker in self._stopping(target)):
            caveats.append("A blocker stops the allocation, and its fix will change the figure.")
        return TargetFit(
            min_arena_bytes=arena.minimum,
            exact=not caveats,
            reasons=caveats,
            recommended_arena_bytes=_with_margin(arena.minimum),
            shortfall_bytes=None if budget is None else max(0, arena.minimum - budget),
            layout=describe_arena(allocator, arena),
        )

    def _stopping(self, target: Target) -> list[SingleBlocker]:
        return [blocker for blocker in self.blockers if blocker.stops(target)]


def micro_config(timeout: float | str | None) -> RuntimeConfig:
    """The config of the tflite-micro package on this machine, with a --timeout option."""
    return RuntimeConfig.of({"backend": MICRO.name, "timeout": timeout})


def analyze(
    model: Model,
    targets: Sequence[Target],
    config: RuntimeConfig | None,
    *,
    search: bool = False,
    options: InputOptions | None = None,
    external_variables: bool = False,
    judged: Sequence[Target] | None = None,
) -> Analysis:
    """Apply the rules to a model, and check them on the tflite-micro package if that is possible.

    Without a `config`, nothing runs. With `search`, this machine's smallest arena is found too.
    The inputs that `options` choose are the first to be tried if generated ones fail. With
    `external_variables`, the arenas leave out the table of resource variables. Warnings are for the
    `judged` targets, by default all.
    """
    allocator = Allocator(model.graph, targets, external_variables=external_variables)
    analysis = Analysis(
        allocator,
        find_blockers(model, allocator),
        find_warnings(allocator, judged or targets),
        notes=[*older_version_notes(allocator.ops), *_variable_table_notes(allocator)],
    )
    faults = list(known_faults(allocator.ops))
    if config is None:
        return _with_faults(analysis, faults)
    too_large = _too_large_to_run(model)
    if too_large:
        return _with_faults(_with_warnings(analysis, [too_large]), faults)

    reference_config = RuntimeConfig(REFERENCE.name, timeout=config.timeout)
    with RestartingSession(config) as micro, RestartingSession(reference_config) as reference:
        if not _has_package(micro):
            return _with_faults(_with_warnings(analysis, [_NO_PACKAGE]), faults)
        check = check_locally(micro, model, allocator, analysis.blockers, options or {})
        if search and not check.is_blocked:
            micro.start_spare()  # The smallest arena is proved in a fresh process.
        agreement = Agreement([], [])
        if check.case is not None and not check.is_blocked:
            known = {fault.op for fault in faults}
            agreement = check_agreement(micro, reference, model, allocator, check.case, known)
        if search:
            check = with_smallest_arena(check, micro, model)
    checked = replace(
        _with_warnings(analysis, check.warnings),
        blockers=check.blockers,
        runs_locally=not check.is_blocked,
        local_min_arena_bytes=check.min_arena_bytes,
        notes=[*analysis.notes, *agreement.notes()],
    )
    return _with_faults(checked, [*faults, *agreement.faults])


def _variable_table_notes(allocator: Allocator) -> Iterator[Notice]:
    count = resource_variables(allocator.graph)
    if count and allocator.external_variables:
        needed = max(map(allocator.variable_arena_bytes, allocator.targets))
        yield Notice(
            "external-variables",
            f"The figures leave out the table of {counted(count, 'resource variable')}, which "
            f"needs {needed:,} bytes in an arena of its own.",
        )


def _with_warnings(analysis: Analysis, warnings: Iterable[Notice]) -> Analysis:
    return replace(analysis, warnings=[*analysis.warnings, *warnings])


def _with_faults(analysis: Analysis, faults: list[Fault]) -> Analysis:
    """Warn of the faults, and name their ops. For one in a called subgraph, that is the caller."""
    graph = analysis.allocator.graph
    main = graph.subgraphs[0]
    places = {fault.op.place for fault in faults}
    faulty_subgraphs = {place.subgraph for place in places}
    differing_ops = []
    for index, op in enumerate(main.operators):
        called = graph.reachable(replace(main, operators=(op,))) if op.subgraphs else []
        if (0, index) in places or not faulty_subgraphs.isdisjoint(called):
            differing_ops.append(index)
    warned = _with_warnings(analysis, fault_warnings(faults))
    return replace(warned, differing_ops=tuple(differing_ops))


def _too_large_to_run(model: Model) -> Notice | None:
    tensor_sizes = [abs(tensor.nbytes) for each in model.graph.subgraphs for tensor in each.tensors]
    largest = max([model.size_bytes, *tensor_sizes])
    if largest <= MAX_RUN_BYTES:
        return None
    return Notice(
        "not-run",
        f"The model or one of its tensors takes {size(largest)}, so it was not run on this "
        f"machine. The limit is {size(MAX_RUN_BYTES)}.",
    )


def _has_package(sessions: RestartingSession) -> bool:
    try:
        sessions.current()
    except UsageError:
        return False
    return True


def _with_margin(minimum: int) -> int:
    hundredths = minimum * (100 + MARGIN_PERCENT)
    return align_up(hundredths, 100 * _MARGIN_STEP_BYTES) // 100
