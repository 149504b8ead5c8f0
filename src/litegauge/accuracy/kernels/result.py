"""What `kernels` returns."""

from typing import Literal, TypeAlias, get_args

from litegauge.results.records import Machine, Record, Result
from litegauge.results.table import MainTable

Fault: TypeAlias = Literal["mismatch", "error", "crash", "timeout"]
FAULTS: tuple[Fault, ...] = get_args(Fault)
ON_THE_BASE = "on the base: "  # The start of a `reason`.


class KernelCounts(Record, frozen=True, kw_only=True):
    """How the cases of one op and type went on one backend. Each is in one of the five counts.

    A case is `unsupported` if the backend refused it, and `skipped` if the base gave no outputs,
    the kernel had crashed too often, or a board had no room. `reason` is the first reason for
    either. `max_error` is the largest finite difference from the base, in stored values.
    """

    op: str
    type: str
    backend: str
    identical: int
    rounding: int
    failed: int
    unsupported: int
    skipped: int
    max_error: float
    reason: str | None

    @property
    def compared(self) -> int:
        """The number of cases that passed or failed."""
        return self.identical + self.rounding + self.failed


class Finding(Record, frozen=True, kw_only=True):
    """The `count` cases of one op and type that fail in one way on one backend.

    `case` is the number of the first. That case is then minimized: `description`, `message` and
    the folder `reproducer` are about the smallest case found that fails in the same way. A crash
    while the runtime exits belongs to no op, type or case.
    """

    op: str | None
    type: str | None
    backend: str
    fault: Fault
    count: int
    case: int | None
    description: str | None
    message: str
    reproducer: str | None


class KernelsResult(Result, frozen=True, kw_only=True):
    """How backends compare with the backend `base` on generated one-op models.

    `cases` counts those models, and `runtime_host` is the machine that ran the backends under
    test. `kernels` has the counts for each op, type and backend, and `findings` the failures.
    """

    base: str
    runtime_host: Machine
    cases: int
    kernels: list[KernelCounts]
    findings: list[Finding]

    @property
    def exit_code(self) -> int:
        """1 if there is a finding, and otherwise 0."""
        return 1 if self.findings else 0

    def _table(self) -> MainTable:
        return MainTable(self.kernels, KernelCounts.__struct_fields__)
