"""fit: will this model run on a microcontroller, and in what arena?"""

from litegauge.hardware.choice import choose_targets
from litegauge.hardware.targets import BASIS
from litegauge.micro.fit.analysis import MARGIN_PERCENT, analyze, micro_config
from litegauge.micro.fit.layout import planning_steps
from litegauge.micro.fit.result import FitResult
from litegauge.micro.resolver import registrations
from litegauge.model.analysis.state import resource_variables
from litegauge.model.file import Model, ModelLike
from litegauge.session.machine import local_machine
from litegauge.units import parse_bytes


def fit(
    model: ModelLike,
    *,
    target: str | None = None,
    max_arena: int | str | None = None,
    no_run: bool = False,
    timeout: float | str | None = None,
) -> FitResult:
    """List all that stops a model on TFLite Micro, and compute its smallest arena on each target.

    If the tflite-micro package is installed, the model also runs on this machine. That confirms
    the blockers, finds those that no rule predicts, and shows any op that it computes differently
    from LiteRT's reference kernels.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a Model.
        target: The one microcontroller build to judge. By default, cortex-m4, cortex-m4-cmsis and
            cortex-m55-cmsis are all judged. The result has the figures of those three either way.
        max_arena: The budget for the arena, as bytes or as text like "64KiB".
        no_run: Answer from the model alone, as happens without the tflite-micro package.
        timeout: The limit for one load or one invoke, in seconds or as text like "500ms".

    Returns:
        The blockers and the arenas. Its `exit_code` is 1 if a judged target is blocked, or is not
        known to stay within `max_arena`.

    Raises:
        UsageError: An argument is bad, or the model cannot be read.
        RunError: The process for TFLite Micro cannot be started.
    """
    targets = choose_targets(target)
    budget = None if max_arena is None else parse_bytes(max_arena)
    config = micro_config(timeout)
    model = Model(model)
    analysis = analyze(model, targets.computed, None if no_run else config, search=True)
    return FitResult(
        model=model.info,
        settings={
            "target": targets.name,
            "max_arena_bytes": budget,
            "no_run": no_run,
            "timeout_s": config.timeout,
        },
        host=local_machine(),
        warnings=analysis.warnings,
        blockers=analysis.blockers_on(targets.computed),
        targets={each.name: analysis.target_fit(each, budget) for each in targets.computed},
        margin_percent=MARGIN_PERCENT,
        basis=BASIS,
        host_min_arena_bytes=analysis.local_min_arena_bytes,
        registrations=registrations(model.graph),
        resource_variables=resource_variables(model.graph),
        operators=planning_steps(analysis.allocator),
        notes=analysis.notes,
    )
