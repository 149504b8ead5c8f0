"""What `shrink` returns."""

from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.fit.result import Blocker
from litegauge.results.records import ModelInfo, Record, Result
from litegauge.results.table import MainTable


class Saving(Record, frozen=True, kw_only=True):
    """One target's minimum arena before and after, the head within that arena, and the price.

    A bound is what no plan can beat for the ops as they are after. `exact` is as in `fit`, of the
    written model. The cycles are estimates, from the table's column `cycles_of`, and leave out the
    ops that it lacks. The code is that of the runtime and its kernels, and null where unmeasured.
    """

    arena_before_bytes: int
    arena_after_bytes: int
    arena_bound_bytes: int
    head_before_bytes: int
    head_after_bytes: int
    head_bound_bytes: int
    exact: bool
    shortfall_bytes: int | None = None  # Over the budget, if there is one.
    cycles_before: int | None = None
    cycles_after: int | None = None
    cycles_of: str | None = None  # A target: this one, or a Cortex-M4 if this has no table.
    code_before_bytes: int | None = None
    code_after_bytes: int | None = None


class TiledRegion(Record, frozen=True, kw_only=True):
    """Ops of the user's model that now run once for each band."""

    operators: list[int]  # Their indices there, in the order that they run.
    axis: str  # "rows", "columns" or "channels".
    bands: int


class TradeOff(Record, frozen=True, kw_only=True):
    """A version that is smaller than every faster one that was found.

    `slowdown` is the largest share by which a target's estimated cycles grow. It includes an
    allowance for ops that the cycle table lacks.
    """

    arena_bytes: dict[str, int]  # By target.
    slowdown: float
    regions: list[TiledRegion]
    chosen: bool


class ShrinkResult(Result, frozen=True, kw_only=True):
    """The model that was written, and what it saves.

    `written` is null if the model is blocked, stays over the budget, or has a `difference`. Unless
    `changed`, it is a plain copy. `identical` says whether the outputs and the end of each tiled
    region stayed the same to the byte, and is null if they were not compared.
    """

    written: ModelInfo | None
    changed: bool
    identical: bool | None
    cases: int  # On which the outputs were compared.
    targets: dict[str, Saving]  # Those that the versions were judged by.
    blockers: list[Blocker]
    # Those on which blockers were looked for.
    searched_targets: tuple[str, ...] = tuple(target.name for target in DEFAULT_TARGETS)
    compared_on: str | None = None  # A backend.
    difference: str | None = None
    reordered: bool = False  # Whether branches run in another order.
    regions: tuple[TiledRegion, ...] = ()
    trade_offs: tuple[TradeOff, ...] = ()  # With `tile`.
    registrations: tuple[str, ...] = ()  # The resolver's methods that the new model needs.
    added_registrations: tuple[str, ...] = ()  # Those of them that the user's model does not.

    @property
    def exit_code(self) -> int:
        """0 if a model was written, and else 1."""
        return 0 if self.written else 1

    def _table(self) -> MainTable:
        items = [{"target": target, "saving": saving} for target, saving in self.targets.items()]
        return MainTable(
            items, ["target", *(f"saving.{name}" for name in Saving.__struct_fields__)]
        )
