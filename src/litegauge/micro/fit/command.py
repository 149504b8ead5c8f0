"""fit: will this model run on a microcontroller, and in what arena?"""

from litegauge.micro.arena.kernel_table import resolver_method
from litegauge.micro.fit import layout
from litegauge.micro.fit.analysis import MARGIN_PERCENT, survey
from litegauge.micro.fit.result import FitResult
from litegauge.micro.targets import BASIS, TARGETS, chosen
from litegauge.model.analysis.state import resource_variables
from litegauge.model.file import Model, ModelLike
from litegauge.session.config import RuntimeConfig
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
    """List all that stops a model on TFLite Micro, and compute each target's smallest arena.

    `exit_code` is 1 if `target` (by default, any target) is blocked or needs over `max_arena`.
    With `no_run`, the answer comes from the model alone, as it does without the micro wheel.
    """
    target = None if target is None else chosen(target)[0]
    budget = None if max_arena is None else parse_bytes(max_arena)
    config = RuntimeConfig.of({"backend": "micro", "timeout": timeout})
    model = Model(model)
    found = survey(model, None if no_run else config, search=True)
    methods = {resolver_method(node.op) for node in found.allocator.nodes}
    return FitResult(
        model=model.info,
        settings={
            "target": target,
            "max_arena_bytes": budget,
            "no_run": no_run,
            "timeout_s": config.timeout,
        },
        host=local_machine(),
        warnings=found.warnings,
        blockers=found.blockers,
        targets={name: found.target(name, budget) for name in TARGETS},
        margin_percent=MARGIN_PERCENT,
        basis=BASIS,
        host_min_arena_bytes=found.host_minimum,
        registrations=sorted(filter(None, methods)),
        resource_variables=resource_variables(model.graph),
        operators=layout.steps(found.allocator),
    )
