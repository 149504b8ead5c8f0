"""The parts of what `fit` returns."""

from litegauge.records import Record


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
