"""The errors that litegauge raises, each with the exit code of the command."""

from collections.abc import Collection, Iterable


class LitegaugeError(Exception):
    """Base of every litegauge error: what went wrong, and what to do next."""

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}" if self.hint else self.message


class UsageError(LitegaugeError, ValueError):
    """A bad option or an unusable file."""


class RunError(LitegaugeError, RuntimeError):
    """The runtime failed, crashed or timed out."""

    exit_code = 3


def choices(wrong: str, known: Iterable[str]) -> str:
    """A hint for a mistyped name: the near miss if there is one, else the valid names."""
    from difflib import get_close_matches

    names = {name.lower(): name for name in known}
    if near := get_close_matches(str(wrong).lower(), names, n=1, cutoff=0.75):
        return f"Did you mean '{names[near[0]]}'?"
    if not names:
        return "There are none."
    shown = list(names.values())
    return f"Choose from: {', '.join(shown[:16])}{', ...' if len(shown) > 16 else ''}."


def check_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that `**options` would otherwise swallow."""
    for name in given:
        if name not in known:
            raise UsageError(f"{function}() has no option '{name}'", choices(name, known))
