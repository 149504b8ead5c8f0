"""What `export` returns."""

from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.fit.result import Blocker
from litegauge.results.records import Record, Result
from litegauge.results.table import MainTable


class SelfTest(Record, frozen=True, kw_only=True):
    """The exported self-test, which runs the model on the device and checks the outputs.

    `backend` made the expected outputs. `tolerances` are absolute, in each output's stored values.
    `size_bytes` is the flash that the inputs and the expected outputs take. `invokes` counts those
    of all its steps, and is null if that was not recorded.
    """

    backend: str
    tolerances: dict[str, float]
    size_bytes: int
    invokes: int | None = None


class ExportResult(Result, frozen=True, kw_only=True):
    """The source files that were written for firmware, and what they say.

    `files` is empty if the model is blocked. `name` starts each identifier in them.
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
    # Those that were searched for blockers.
    searched_targets: tuple[str, ...] = tuple(target.name for target in DEFAULT_TARGETS)

    @property
    def exit_code(self) -> int:
        """0 if the files were written, and else 1."""
        return 0 if self.files else 1

    def _table(self) -> MainTable:
        return MainTable([{"file": file} for file in self.files], ["file"])
