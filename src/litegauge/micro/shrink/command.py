"""shrink: store a memory plan that is tighter than the one TFLite Micro would make."""

from typing import TYPE_CHECKING

from litegauge import files
from litegauge.errors import RunError, UsageError
from litegauge.files import path_text
from litegauge.micro import invokes
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.lifetimes import walked
from litegauge.micro.arena.offline_plan import with_plan
from litegauge.micro.fit import caveats
from litegauge.micro.fit.analysis import MAX_RUN_BYTES, survey
from litegauge.micro.shrink import packing
from litegauge.micro.shrink.plan_search import best_plan
from litegauge.micro.shrink.result import Saving, ShrinkResult
from litegauge.micro.targets import TARGETS, chosen, up
from litegauge.model.entry import select
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import InputOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.machine import local_machine
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed
from litegauge.units import listed, size

if TYPE_CHECKING:
    from typing_extensions import Unpack

_CASES = 4


@shared_options(InputOptions)
def shrink(
    model: ModelLike,
    output: files.PathLike,
    *,
    target: str | None = None,
    timeout: float | str | None = None,
    **options: "Unpack[InputOptions]",
) -> ShrinkResult:
    """Write the model with the offline plan that gives `target` the smallest arena found.

    By default one plan serves every target that runs the model, and makes none of them worse.
    """
    target = None if target is None else chosen(target)[0]
    config, source = RuntimeConfig.of({"backend": "micro", "timeout": timeout}), model
    original = model = Model(source)
    files.check_writable(output, source, model.path)
    if model.size_bytes > MAX_RUN_BYTES:
        limit = size(MAX_RUN_BYTES)
        raise UsageError(f"{model.name} is {size(model.size_bytes)}; the limit is {limit}")
    warnings = []
    if fault := Allocator(model.graph).plan_fault:
        model = with_plan(model, {})
        warnings.append(Notice("plan-replaced", f"The old plan {fault}, so it was dropped."))
    found = survey(model, config)
    allocator, targets = found.allocator, found.usable(target)
    warnings += found.warnings
    feed = invokes.firmware_feed(model, options, _CASES) if targets else None

    # The planner knows no lifetimes in a subgraph that it skips, so such a model works by luck.
    is_safe = all(walked(node.op) or not node.op.subgraphs for node in allocator.nodes)
    plan = best_plan(allocator, targets) if targets and is_safe else None
    result = model if plan is None else with_plan(model, plan)
    after = allocator if plan is None else Allocator(result.graph)
    identical = None
    if feed and plan is not None:
        files.check_writable(output, *feed.files)
        if found.on_wheel:
            identical = _agree(config, feed, result)
        others = [name for name in found.usable(None) if name not in targets]
        if worse := [n for n in others if after.arena(n).minimum > allocator.arena(n).minimum]:
            message = f"This plan is for {target}, and makes the arena of {listed(worse)} larger."
            warnings.append(Notice("other-targets", f"{message} Leave out --target to suit all."))
    written = None
    if targets and identical is not False:
        result.save(output)
        written = Model(result, name=path_text(output)).info
    return ShrinkResult(
        model=original.info,
        settings={"target": target, "timeout_s": config.timeout} | (feed.settings if feed else {}),
        host=local_machine(),
        warnings=warnings,
        written=written,
        changed=written is not None and result is not original,
        identical=identical,
        cases=feed.count if feed and identical is not None else 0,
        targets={name: _saving(allocator, after, name) for name in TARGETS if name in targets},
        blockers=found.stopping(chosen(target)),
    )


def _saving(before: Allocator, after: Allocator, target: str) -> Saving:
    old, new, bare = before.arena(target), after.arena(target), before.arena(target, {})
    head = packing.lower_bound(bare.buffers)
    floor = max((bare.peaks | {"running": up(head + sum(bare.tail.values()))}).values())
    return Saving(
        arena_before_bytes=old.minimum,
        arena_after_bytes=new.minimum,
        # A plan that came with the model may beat the bound, by letting live tensors overlap.
        arena_bound_bytes=min(floor, new.minimum),
        head_before_bytes=old.head,
        head_after_bytes=new.head,
        head_bound_bytes=min(head, new.head),
        exact=not any(caveats.doubts(after, target, new)),
    )


def _agree(config: RuntimeConfig, feed: Feed, planned: Model) -> bool:
    with open_session(config) as session:
        sides = (invokes.outputs(session.load(e), feed) for e in (feed.entry, select(planned)))
        try:
            return all(
                a.tobytes() == b.tobytes()
                for (_, old), (_, new) in zip(*sides, strict=True)
                for a, b in zip(old, new, strict=True)
            )
        except RunError as error:
            raise feed.explain(error) from None
