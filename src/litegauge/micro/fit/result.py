"""What `fit` returns."""

from msgspec import field

from litegauge.hardware.boards import Board
from litegauge.hardware.estimate import Estimate
from litegauge.results.records import ConnectedBoard, Gate, Notice, Record, Result
from litegauge.results.table import MainTable

_COLUMNS = (
    "target",
    "fits",
    "fit.min_arena_bytes",
    "fit.exact",
    "fit.recommended_arena_bytes",
    "fit.shortfall_bytes",
    "fit.code_bytes as estimated_code_bytes",
    "fit.flash_bytes as estimated_flash_bytes",
    "fit.cycles as estimated_cycles",
    "fit.latency_ns as estimated_latency_ns",
    "fit.latency_low_ns as estimated_latency_low_ns",
    "fit.latency_high_ns as estimated_latency_high_ns",
    "blockers",
)


class Blocker(Record, frozen=True, kw_only=True):
    """A reason why the model cannot run on the listed `targets`, and its `fix`.

    `operators` are indices in `subgraph`, and are empty for a blocker of the whole model. If one
    cause has ops in later subgraphs too, only `message` names those.
    `confirmed` says that TFLite Micro failed on it on this machine too.
    """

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
    """The smallest arena in which the model runs on one target, and its flash and time there.

    Unless the arena is `exact`, `reasons` say why it is only a safe figure, or why there is none.
    `shortfall_bytes` is by how much it exceeds its budget, if there is one.

    `code_bytes` estimates the runtime with the model's kernels, and `flash_bytes` adds the model.
    Both are null if the code is unmeasured, on the whole target or for the ops `unmeasured_code`.
    `known_flash_bytes` leaves such code out. `cycles` and the latency are those of `estimate`.

    `gates` has the outcome of each budget that is set: "arena", "flash" and "latency".
    """

    min_arena_bytes: int | None
    exact: bool
    reasons: list[str]
    recommended_arena_bytes: int | None = None
    shortfall_bytes: int | None = None
    layout: Layout | None = None
    library: str | None = None  # The versions of the runtime and of its kernels.
    code_bytes: int | None = None
    flash_bytes: int | None = None
    known_flash_bytes: int | None = None
    unmeasured_code: tuple[str, ...] = ()
    cycles: int | None = None
    latency_ns: float | None = None
    latency_low_ns: float | None = None
    latency_high_ns: float | None = None
    estimate: Estimate | None = None
    gates: dict[str, Gate] = field(default_factory=dict)
    tiling_may_fit: bool = False  # The arena is over its budget, but `shrink --tile` may meet it.


class BoardRun(Record, frozen=True, kw_only=True):
    """What was measured on the board at a serial port.

    The model ran there in `min_arena_bytes`, and not in 16 bytes fewer. Once it has loaded, it uses
    `used_bytes`. `same_outputs` says that the smallest arena gave the outputs of an ample one.
    If the model did not run, those are null, and `error` says why.
    """

    label: str
    board: ConnectedBoard
    min_arena_bytes: int | None = None
    used_bytes: int | None = None
    same_outputs: bool | None = None
    error: str | None = None
    hint: str = ""


class FitResult(Result, frozen=True, kw_only=True):
    """What stops a model on TFLite Micro, and the RAM, flash and time it needs on each target.

    `targets` has the three default targets, and the one in `settings` if that is another. Naming
    a target or a `board` leaves the exit code to that target alone. With a port, the model must
    also run `on_board`, within any budget for the arena.
    """

    blockers: list[Blocker]
    targets: dict[str, TargetFit]
    margin_percent: int  # Of each recommended size over the minimum, at least.
    basis: str  # What the figures hold for.
    host_min_arena_bytes: int | None  # The smallest in which it ran on this machine.
    registrations: list[str]  # The MicroMutableOpResolver methods to call.
    resource_variables: int
    operators: list[Step]
    # What is good to know, but too common or too mild for a warning.
    notes: list[Notice] = field(default_factory=list)
    board: Board | None = None
    on_board: BoardRun | None = None

    @property
    def judged(self) -> list[str]:
        """The targets that decide the exit code."""
        named = self.settings.get("target")
        return [name for name in self.targets if named is None or name == named]

    def fits(self, target: str) -> bool:
        """Whether nothing blocks the target, and it is known to be within every budget."""
        if any(target in blocker.targets for blocker in self.blockers):
            return False
        if any(gate != "passed" for gate in self.targets[target].gates.values()):
            return False
        # A saved result may lack `gates`.
        has_budget = self.settings.get("max_arena_bytes") is not None
        return not has_budget or self.targets[target].shortfall_bytes == 0

    @property
    def fails_on_board(self) -> bool:
        """Whether the board at the port cannot run the model, or only in too large an arena."""
        if self.on_board is None:
            return False
        needed = self.on_board.min_arena_bytes
        budget = self.settings.get("max_arena_bytes")
        return needed is None or (budget is not None and needed > budget)

    @property
    def exit_code(self) -> int:
        """0 if the model fits every judged target and any board at a port, and else 1."""
        if self.fails_on_board:
            return 1
        return 0 if all(self.fits(target) for target in self.judged) else 1

    def _table(self) -> MainTable:
        items = [
            {
                "target": target,
                "fits": self.fits(target),
                "blockers": [each.code for each in self.blockers if target in each.targets],
                "fit": self.targets[target],
            }
            for target in self.judged
        ]
        if self.on_board:
            measured = TargetFit(
                min_arena_bytes=self.on_board.min_arena_bytes,
                exact=self.on_board.error is None,
                reasons=[],
            )
            fits = not self.fails_on_board
            items.append(
                {"target": self.on_board.label, "fits": fits, "blockers": [], "fit": measured}
            )
        return MainTable(items, _COLUMNS)
