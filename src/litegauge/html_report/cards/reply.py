"""What every card is made of."""

from collections.abc import Sequence
from typing import NamedTuple

from litegauge.catalog.report import Detail, Tone
from litegauge.micro.fit.result import FitResult
from litegauge.results.records import Gate, Machine

GATE_TONES: dict[Gate | None, Tone] = {
    None: "plain",
    "passed": "good",
    "failed": "bad",
    "undecided": "bad",  # It fails the command as well.
}


class Reply(NamedTuple):
    """An `Answer` without its question."""

    headline: str
    sentence: str
    tone: Tone
    scope: str = ""
    details: Sequence[Detail] = ()
    warnings: Sequence[str] = ()


def ended(words: str) -> str:
    """End some words with exactly one full stop."""
    return f"{words.rstrip('.')}."


def machine_name(machine: Machine, here: Machine) -> str:
    """Name where something ran. `here` is the machine that makes the report."""
    if machine.board:
        return f"the board ({machine.board.name})"
    if (machine.name, machine.cpu) == (here.name, here.cpu):
        return "this computer"
    return machine.name


def device_name(result: FitResult) -> str:
    """Name the board or the target that a fit judged."""
    if result.board:
        return result.board.title
    return result.settings.get("target") or "a microcontroller"
