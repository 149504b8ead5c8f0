"""fit: will this model run on a microcontroller, and in what arena?"""

from litegauge.micro import layout
from litegauge.micro.kernels import resolver_method
from litegauge.micro.records import Blocker, Step, TargetFit
from litegauge.micro.survey import MARGIN_PERCENT, survey
from litegauge.micro.targets import BASIS, TARGETS, chosen
from litegauge.model.file import Model, ModelLike
from litegauge.records import Result
from litegauge.session.host import local_host
from litegauge.session.spec import resource_variables
from litegauge.session.target import Target
from litegauge.units import parse_bytes


class FitResult(Result, frozen=True, kw_only=True):
    """Every target's figures, whichever one `settings` names: that decides only the exit code.

    The flash that the model takes is `model.size_bytes`.
    """

    blockers: list[Blocker]
    targets: dict[str, TargetFit]
    margin_percent: int  # Of each recommended size over the minimum, at least.
    basis: str  # What the figures hold for.
    host_min_arena_bytes: int | None  # Proven on this machine's micro wheel.
    registrations: list[str]  # The MicroMutableOpResolver methods to call.
    resource_variables: int
    operators: list[Step]

    @property
    def judged(self) -> list[str]:
        """The targets that decide the exit code."""
        return [name for name in self.targets if self.settings.get("target") in (None, name)]

    def fits(self, target: str) -> bool:
        """Whether nothing blocks the target, and its arena is known to be within any budget."""
        is_gated = self.settings.get("max_arena_bytes") is not None
        is_blocked = any(target in blocker.targets for blocker in self.blockers)
        return not is_blocked and (not is_gated or self.targets[target].shortfall_bytes == 0)

    @property
    def exit_code(self) -> int:
        return 0 if all(map(self.fits, self.judged)) else 1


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
    runtime = Target.of({"backend": "micro", "timeout": timeout})
    model = Model(model)
    found = survey(model, None if no_run else runtime, search=True)
    methods = {resolver_method(node.op) for node in found.allocator.nodes}
    return FitResult(
        model=model.info,
        settings={
            "target": target,
            "max_arena_bytes": budget,
            "no_run": no_run,
            "timeout_s": runtime.timeout,
        },
        host=local_host(),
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
