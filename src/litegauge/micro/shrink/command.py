"""shrink: make a model's arena smaller, and leave every bit that it computes as it is."""

from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from litegauge import files
from litegauge.errors import UsageError
from litegauge.hardware.choice import choose_targets
from litegauge.micro.arena.offline_plan import BadPlan, read_plan, with_plan
from litegauge.micro.firmware_feed import files_to_keep, firmware_feed
from litegauge.micro.fit.analysis import MAX_RUN_BYTES, analyze, micro_config
from litegauge.micro.resolver import registrations
from litegauge.micro.shrink import passes, warnings
from litegauge.micro.shrink.result import ShrinkResult
from litegauge.micro.shrink.savings import savings, trade_offs
from litegauge.micro.shrink.selection import select_version
from litegauge.micro.shrink.version import Goal, Version
from litegauge.model.analysis.defects import with_brief_repairs
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import InputOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import ModelInfo, Notice
from litegauge.session.machine import local_machine
from litegauge.units import parse_share, size

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULT_CASES = 4  # On which the outputs are compared.
_DEFAULT_MAX_SLOWDOWN = 0.25


@shared_options(InputOptions)
def shrink(
    model: ModelLike,
    output: files.PathLike,
    *,
    tile: bool = False,
    target: str | None = None,
    board: str | None = None,
    build: str | None = None,
    max_arena: int | str | None = None,
    max_slowdown: float | str | None = None,
    external_variables: bool = False,
    timeout: float | str | None = None,
    **options: "Unpack[InputOptions]",
) -> ShrinkResult:
    """Write the version of the model with the smallest arena found, or the fastest that fits.

    It gets an offline memory plan, and with `tile` some of its layers run in bands. It must
    compute the same bytes on TFLite Micro. Without the tflite-micro package, a tiled model is
    compared on LiteRT's reference kernels. If nothing saves any memory, a copy is written.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a Model.
        output: The file to write. It may not be the model's own, or one with given inputs.
        tile: Also run the layers at the arena's peak on one band of their tensors at a time.
        target: The one microcontroller build to shrink for. By default, one file serves those of
            cortex-m4, cortex-m4-cmsis and cortex-m55-cmsis that run the model, and makes none of
            them worse.
        board: One of `boards()`. It sets the target, the build and `max_arena`, unless given.
        build: How the firmware is compiled, for the estimates: "default", "release" or "size".
        max_arena: The budget for the arena, as bytes or as text like "64KiB".
        max_slowdown: By how much tiling may raise the estimated cycles, as a share or as text like
            "10%". By default 25%.
        external_variables: The firmware keeps the table of resource variables outside the arena,
            as ESPHome does.
        timeout: The limit for one load or one invoke, in seconds or as text like "500ms".

    Returns:
        Each target's arena before and after. If the model is blocked, stays over the budget or
        computes something else, nothing is written and its `exit_code` is 1.

    Raises:
        UsageError: An argument is bad, or a file cannot be read or written.
        RunError: The runtime fails on the inputs for the comparison.
    """
    choice = choose_targets(target, board=board, build=build)
    budget = choice.arena_budget(max_arena)
    slowdown = _DEFAULT_MAX_SLOWDOWN if max_slowdown is None else parse_share(max_slowdown)
    config = micro_config(timeout)
    original = Model(model)
    files.check_writable(output, *files_to_keep(model, original, options))
    _check_size(original)
    sound, notices = _without_bad_plan(original)
    analysis = analyze(
        sound,
        choice.computed,
        config,
        options=options,
        external_variables=external_variables,
        judged=choice.judged,
    )
    goal = Goal(tuple(analysis.unblocked(choice.judged)), choice.build, slowdown, budget)
    settings: dict[str, Any] = {
        **choice.settings,
        "tile": tile,
        "max_arena_bytes": budget,
        "max_slowdown": slowdown,
        "external_variables": external_variables,
        "timeout_s": config.timeout,
    }
    unwritten = ShrinkResult(
        model=original.info,
        settings=settings,
        host=local_machine(),
        warnings=[*notices, *with_brief_repairs(analysis.warnings)],
        written=None,
        changed=False,
        identical=None,
        cases=0,
        targets={},
        blockers=analysis.blockers_on(choice.judged),
        searched_targets=tuple(each.name for each in choice.computed),
    )
    if not goal.targets:
        return unwritten
    feed = firmware_feed(sound, options, _DEFAULT_CASES)

    before = Version(sound, analysis.allocator)
    chosen_passes = passes.TILING_PASSES if tile else passes.PLAIN_PASSES
    versions = passes.run_passes(chosen_passes, before, goal)
    selection = select_version(versions, goal, feed, config, has_micro=analysis.runs_locally)
    after = selection.best
    written = None
    if selection.meets_budget and selection.difference is None:
        written = _write(after.model, output)

    notices = [
        *feed.value_warnings,
        *selection.warnings,
        *warnings.harm_to_others(before, after, goal, analysis.unblocked(choice.computed)),
        *warnings.over_flash(after, goal, choice.board),
        *(warnings.of_tiling(before, after, goal) if tile else ()),
    ]
    needed = registrations(after.model.graph)
    return replace(
        unwritten,
        settings=settings | feed.settings,
        warnings=[*unwritten.warnings, *notices],
        written=written,
        changed=written is not None and after.model is not original,
        identical=selection.difference is None if selection.compared_on else None,
        cases=feed.count if selection.compared_on else 0,
        targets=savings(before, after, goal),
        compared_on=selection.compared_on,
        difference=selection.difference,
        reordered=after.order is not None,
        regions=tuple(rewrite.region for rewrite in after.rewrites),
        trade_offs=trade_offs(selection.versions, after, goal) if tile else (),
        registrations=tuple(needed),
        added_registrations=tuple(sorted(set(needed) - set(registrations(sound.graph)))),
    )


def _check_size(model: Model) -> None:
    if model.size_bytes > MAX_RUN_BYTES:
        limit = size(MAX_RUN_BYTES)
        raise UsageError(f"{model.name} is {size(model.size_bytes)}; the limit is {limit}")


def _without_bad_plan(model: Model) -> tuple[Model, list[Notice]]:
    """A plan that TFLite Micro would refuse is a blocker, but one that a new plan cures."""
    try:
        read_plan(model.graph)
    except BadPlan as defect:
        warning = Notice("plan-replaced", f"The old plan {defect}, so it was dropped.")
        return with_plan(model, {}), [warning]
    return model, []


def _write(model: Model, output: files.PathLike) -> ModelInfo:
    model.save(output)
    return Model(model, name=files.path_text(output)).info
