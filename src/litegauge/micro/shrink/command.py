"""shrink: store a memory plan that is tighter than the one TFLite Micro would make."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from litegauge import files
from litegauge.errors import UsageError
from litegauge.hardware.choice import choose_targets
from litegauge.hardware.targets import Target
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.offline_plan import BadPlan, read_plan, with_plan
from litegauge.micro.firmware_feed import files_to_keep, firmware_feed
from litegauge.micro.fit.analysis import MAX_RUN_BYTES, Analysis, analyze, micro_config
from litegauge.micro.shrink.plan_search import best_plan
from litegauge.micro.shrink.result import Saving, ShrinkResult
from litegauge.micro.shrink.savings import harm_to_others, savings
from litegauge.micro.shrink.verification import has_same_outputs
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import InputOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import ModelInfo, Notice
from litegauge.session.machine import local_machine
from litegauge.units import size

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULT_CASES = 4  # On which the outputs are compared.


@shared_options(InputOptions)
def shrink(
    model: ModelLike,
    output: files.PathLike,
    *,
    target: str | None = None,
    timeout: float | str | None = None,
    **options: "Unpack[InputOptions]",
) -> ShrinkResult:
    """Write the model with the offline memory plan that gives the smallest arena found.

    If the tflite-micro package is installed, the outputs must stay the same to the byte. If no
    plan saves anything, a copy is written.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a Model.
        output: The file to write. It may not be the model's own, or one with given inputs.
        target: The one microcontroller build to plan for. By default, one plan serves those of
            cortex-m4, cortex-m4-cmsis and cortex-m55-cmsis that run the model, and makes none of
            them worse.
        timeout: The limit for one load or one invoke, in seconds or as text like "500ms".

    Returns:
        Each target's arena before and after. If the model is blocked, or its outputs change,
        nothing is written and its `exit_code` is 1.

    Raises:
        UsageError: An argument is bad, or a file cannot be read or written.
        RunError: TFLite Micro fails on the inputs for the comparison.
    """
    choice = choose_targets(target)
    config = micro_config(timeout)
    original = Model(model)
    files.check_writable(output, *files_to_keep(model, original, options))
    _check_size(original)
    sound, plan_warnings = _without_bad_plan(original)
    analysis = analyze(sound, choice.computed, config, options=options)
    targets = analysis.unblocked(choice.judged)
    feed = firmware_feed(sound, options, _DEFAULT_CASES) if targets else None

    planned = _search_for_plan(sound, analysis, targets)
    identical = None  # Unless the outputs are compared.
    if feed and planned.model is not sound and analysis.runs_locally:
        identical = has_same_outputs(planned.model, feed, config)
    written = None
    if targets and identical is not False:
        written = _write(planned.model, output)

    input_warnings = feed.value_warnings if feed else []
    settings = {"target": choice.name, "timeout_s": config.timeout}
    return ShrinkResult(
        model=original.info,
        settings=settings | (feed.settings if feed else {}),
        host=local_machine(),
        warnings=[*plan_warnings, *analysis.warnings, *input_warnings, *planned.warnings],
        written=written,
        changed=written is not None and planned.model is not original,
        identical=identical,
        cases=feed.count if feed and identical is not None else 0,
        targets=planned.savings,
        blockers=analysis.blockers_on(choice.judged),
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


@dataclass(frozen=True)
class _Planned:
    """The model with its best plan. That is the very model that was given, if none is better."""

    model: Model
    savings: dict[str, Saving]
    warnings: list[Notice] = field(default_factory=list)


def _search_for_plan(model: Model, analysis: Analysis, targets: list[Target]) -> _Planned:
    before = analysis.allocator
    plan = best_plan(before, targets) if targets else None
    if plan is None:
        return _Planned(model, savings(targets, before, before))
    planned = with_plan(model, plan)
    after = Allocator(planned.graph, before.targets, external_variables=before.external_variables)
    warnings = harm_to_others(targets, analysis.unblocked(before.targets), before, after)
    return _Planned(planned, savings(targets, before, after), warnings)


def _write(model: Model, output: files.PathLike) -> ModelInfo:
    model.save(output)
    return Model(model, name=files.path_text(output)).info
