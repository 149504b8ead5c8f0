"""What `shrink` returns."""

from litegauge.micro.fit.result import Blocker
from litegauge.results.records import ModelInfo, Record, Result


class Saving(Record, frozen=True, kw_only=True):
    """One target's minimum arena before and after the plan, and the head within that arena.

    A plan can change only the head. A bound is what no plan can beat. `exact` is as in `fit`, of
    the written model.
    """

    arena_before_bytes: int
    arena_after_bytes: int
    arena_bound_bytes: int
    head_before_bytes: int
    head_after_bytes: int
    head_bound_bytes: int
    exact: bool


class ShrinkResult(Result, frozen=True, kw_only=True):
    """The model that was written with an offline memory plan, and what the plan saves.

    `written` is null if the model is blocked or its outputs changed. Unless `changed`, it is a
    plain copy. `identical` says whether the outputs stayed the same to the byte, and is null if
    they were not compared.
    """

    written: ModelInfo | None
    changed: bool
    identical: bool | None
    cases: int  # On which the outputs were compared.
    targets: dict[str, Saving]  # Those that the plan was judged by.
    blockers: list[Blocker]

    @property
    def exit_code(self) -> int:
        """0 if a model was written, and else 1."""
        return 0 if self.written else 1
