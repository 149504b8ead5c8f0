"""What `export` returns."""

from litegauge.micro.fit.result import Blocker
from litegauge.results.records import Record, Result


class SelfTest(Record, frozen=True, kw_only=True):
    """`backend` made the expected outputs. Tolerances are absolute, in each one's stored values."""

    backend: str
    tolerances: dict[str, float]
    size_bytes: int


class ExportResult(Result, frozen=True, kw_only=True):
    """`files` is empty if the model is blocked. `name` starts each identifier in them.

    The arena figures are those of `fit` for `target`.
    """

    files: list[str]
    name: str
    target: str
    min_arena_bytes: int | None
    recommended_arena_bytes: int | None
    exact: bool
    registrations: list[str]
    resource_variables: int
    self_test: SelfTest | None
    blockers: list[Blocker]

    @property
    def exit_code(self) -> int:
        return 0 if self.files else 1
