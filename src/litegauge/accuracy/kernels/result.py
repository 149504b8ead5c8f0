"""What `kernels` returns."""

from typing import Literal

from litegauge.results.records import Machine, Record, Result


class Kernel(Record, frozen=True, kw_only=True):
    """How the cases of one op and type went on one backend. The five counts add up to all.

    A case is `unsupported` if the backend refused it, and `skipped` if the base gave no answer or
    the kernel had crashed too often. `reason` is the first reason for either. `max_error` is the
    largest finite one, in stored values.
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
        return self.identical + self.rounding + self.failed


class Finding(Record, frozen=True, kw_only=True):
    """The `count` cases of one op and type that fail in one way on one backend.

    `case` is the number of the first. `description`, `message` and `reproducer` are about the
    smallest case that it shrank to. A crash at a worker's exit belongs to no op, type or case.
    """

    op: str | None
    type: str | None
    backend: str
    fault: Literal["mismatch", "error", "crash", "timeout"]
    count: int
    case: int | None
    description: str | None
    message: str
    reproducer: str | None


class KernelsResult(Result, frozen=True, kw_only=True):
    """`cases` counts the generated models. `runtime_host` ran the backends under test."""

    base: str
    runtime_host: Machine
    cases: int
    kernels: list[Kernel]
    findings: list[Finding]

    @property
    def exit_code(self) -> int:
        return int(bool(self.findings))
