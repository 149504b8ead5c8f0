"""The errors that litegauge raises, each with the exit code of the command."""

import copy
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, TypeAlias, TypeVar

FailureKind: TypeAlias = Literal[
    "unsupported",  # The runtime has no kernel for an op, or for its types or shapes.
    "values",  # A kernel says that it does not take these values, such as a negative index.
    "arena",  # TFLite Micro's arena is too small.
    "memory",  # A board's RAM cannot hold the model and its arena.
    "unexplained",  # An op failed, and the runtime gave no reason.
    "error",  # Any other failure that the runtime survived.
    "crash",  # The runtime's process died, or its board reset.
    "timeout",  # A load or an invoke took too long.
    "unreachable",  # The runtime could not be started, or its machine could not be reached.
]
Phase: TypeAlias = Literal["start", "load", "invoke", "cleanup", "other"]

_Error = TypeVar("_Error", bound="LitegaugeError")
_MAX_CHOICES = 16


class FailedOp(NamedTuple):
    """The op that a runtime blamed. `index` counts within the op's own subgraph."""

    index: int  # type: ignore[assignment]
    name: str


class LitegaugeError(Exception):
    """The base of every error that litegauge raises.

    Args:
        message: What went wrong, with the object and the bad value.
        hint: What to do next. It may be empty.
    """

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class UsageError(LitegaugeError, ValueError):
    """A bad option or an unusable file."""


class BackendError(UsageError):
    """A backend cannot be used as asked: it is not installed, or it cannot take these shapes."""

    def __init__(self, message: str, hint: str = "", *, backend: str = "") -> None:
        super().__init__(message, hint)
        self.backend = backend


class RunError(LitegaugeError, RuntimeError):
    """The runtime failed, crashed or timed out.

    Code that reacts to a failure reads `kind`, `phase` and `op`. The texts are for people.

    Args:
        message: What went wrong, with the backend's name.
        hint: What to do next. It may be empty.
        kind: "unsupported", "values", "arena", "memory", "unexplained", "error", "crash",
            "timeout" or "unreachable".
        phase: What the runtime was doing: "start", "load", "invoke", "cleanup" or "other".
        op: The `index` and `name` of the op that the runtime blamed, if it blamed one.
        reason: The cause alone, without the backend, the phase and the op. It is empty if the
            runtime died.
    """

    exit_code = 3

    def __init__(
        self,
        message: str,
        hint: str = "",
        *,
        kind: FailureKind = "error",
        phase: Phase = "other",
        op: FailedOp | None = None,
        reason: str = "",
    ) -> None:
        super().__init__(message, hint)
        self.kind = kind
        self.phase = phase
        self.op = op
        self.reason = reason


def reworded(error: _Error, message: str | None = None, hint: str | None = None) -> _Error:
    """Copy an error with another message or hint, and keep its class and all its other data."""
    changed = copy.copy(error)
    if message is not None:
        changed.message = message
    if hint is not None:
        changed.hint = hint
    changed.args = (changed.message, changed.hint)
    return changed


def near_miss(wrong: str, known: Iterable[str]) -> str | None:
    """Make the hint that suggests a known name, if one is close to a mistyped one."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    near = get_close_matches(str(wrong).lower(), names, n=1, cutoff=0.75)
    return f"Did you mean '{names[near[0]]}'?" if near else None


def choices(wrong: str, known: Iterable[str]) -> str:
    """Make the hint for a mistyped name: the near miss if there is one, else the valid names."""
    names = {name.lower(): name for name in known}
    if not names:
        return "There are none."
    suggestion = near_miss(wrong, names.values())
    if suggestion:
        return suggestion
    shown = list(names.values())[:_MAX_CHOICES]
    if len(names) > _MAX_CHOICES:
        shown.append("...")
    return f"Choose from: {', '.join(shown)}."


def check_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that `**options` would otherwise swallow."""
    for name in given:
        if name not in known:
            raise UsageError(f"{function}() has no option '{name}'", choices(name, known))
