"""The parts of what `fit` returns."""

from litegauge.results.records import Record, Result


class Blocker(Record, frozen=True, kw_only=True):
    """A reason why the model cannot run. `operators` are indices in `subgraph`, and are empty
    for a fault of the whole model. `confirmed` says that the micro wheel failed on it too."""

    code: str
    message: str
    fix: str
    subgraph: int
    operators: list[int]
    targets: list[str]
    confirmed: bool


class Step(Record, frozen=True):
    """An op in the order of planning, in which a called subgraph's ops follow their caller.

    In a model with one subgraph, its position in that order is its index.
    """

    subgraph: int
    index: int
    name: str


class PlannedBuffer(Record, frozen=True, kw_only=True):
    """A block of the arena's head. `kind` is 'activation', 'scratch' or 'variable'.

    `first_op` and `last_op` are positions in the result's `operators`, and both are included.
    They are null for a tensor that takes space although no op runs while it is alive.
    """

    name: str
    kind: str
    offset_bytes: int
    size_bytes: int
    first_op: int | None
    last_op: int | None


class Layout(Record, frozen=True, kw_only=True):
    """Where the arena goes: `head_bytes`, `tail_bytes` and `spare_bytes` add up to the minimum.

    The head holds `activation_bytes` and `scratch_bytes` at `peak_op`; the rest of it is gaps.
    `persistent_bytes` splits the tail by kind. `spare_bytes` is alignment, or room that only
    AllocateTensors needs if `limited_by` is 'planning' or 'preparing' and not 'running'.
    """

    head_bytes: int
    tail_bytes: int
    spare_bytes: int
    limited_by: str
    activation_bytes: int
    scratch_bytes: int
    persistent_bytes: dict[str, int]
    peak_op: int | None  # A position in the result's `operators`.
    live_bytes: list[int]  # Of the head, at each of the result's `operators`.
    buffers: list[PlannedBuffer]


class TargetFit(Record, frozen=True, kw_only=True):
    """One target's arena. Unless it is `exact`, `reasons` say why the figure is only a safe one,
    or why there is none. `shortfall_bytes` is by how much it exceeds --max-arena, if that is set.
    """

    min_arena_bytes: int | None
    exact: bool
    reasons: list[str]
    recommended_arena_bytes: int | None = None
    shortfall_bytes: int | None = None
    layout: Layout | None = None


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
