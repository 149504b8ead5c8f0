"""What the options --target, --board, --clock and --build stand for."""

from dataclasses import dataclass

from litegauge.errors import UsageError, choices
from litegauge.hardware.targets import DEFAULT_TARGETS, TARGETS, Target


@dataclass(frozen=True)
class TargetChoice:
    """What a --target option stands for."""

    name: str | None  # As `TARGETS` spells it. None if the option is left out.
    judged: tuple[Target, ...]  # The named target, or else the default ones.
    computed: tuple[Target, ...]  # The default targets, and the named one if it is another.


def choose_targets(target: str | None) -> TargetChoice:
    """Read a --target option. Raises UsageError if it names no target."""
    if target is None:
        return TargetChoice(None, judged=DEFAULT_TARGETS, computed=DEFAULT_TARGETS)
    named = TARGETS.get(str(target).strip().lower())
    if named is None:
        # A near miss such as cortex-m7 is another chip, not a typing error.
        raise UsageError(f"there are no figures for target '{target}'", choices("", TARGETS))
    computed = DEFAULT_TARGETS if named in DEFAULT_TARGETS else (*DEFAULT_TARGETS, named)
    return TargetChoice(named.name, judged=(named,), computed=computed)
