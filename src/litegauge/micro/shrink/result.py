"""What `shrink` returns."""

from litegauge.micro.fit.result import Blocker
from litegauge.results.records import ModelInfo, Record, Result


class Saving(Record, frozen=True, kw_only=True):
    """One target's minimum arena, and the head within it, which is all that a plan can change.

    A bound is what no plan can beat. `exact` is as in `fit`, of the written model.
    """

    arena_before_bytes: int
    arena_after_bytes: int
    arena_bound_bytes: int
    head_before_bytes: int
    head_after_bytes: int
    head_bound_bytes: int
    exact: bool


class ShrinkResult(Result, frozen=True, kw_only=True):
    """`written` is null if the model is blocked or its outputs changed. Unless `changed`, it is
    a copy. `identical` is null if the outputs were not compared."""

    written: ModelInfo | None
    changed: bool
    identical: bool | None
    cases: int  # On which the outputs were compared.
    targets: dict[str, Saving]  # Those that the plan was judged by.
    blockers: list[Blocker]

    @property
    def exit_code(self) -> int:
        return 0 if self.written else 1
