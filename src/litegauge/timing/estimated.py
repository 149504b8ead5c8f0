"""What `profile` and `compare` share when they estimate a microcontroller's time."""

from collections.abc import Iterator, Mapping
from typing import Any

from litegauge.errors import UsageError
from litegauge.hardware.choice import TargetChoice
from litegauge.hardware.estimate import Estimate, Estimated, estimate
from litegauge.model.file import Model
from litegauge.options.values import flags_in_use
from litegauge.results.records import Notice


def is_estimate(choice: TargetChoice, other_options: Mapping[str, Any]) -> bool:
    """Whether the options ask for an estimate. Raises UsageError if they mix the two modes."""
    if choice.named is None:
        if choice.clock_hz or choice.build != "default":
            raise UsageError("--clock and --build need --board or --target", "Give one of those.")
        return False
    flags = flags_in_use(other_options)
    if flags:
        flag = "--board" if choice.board else "--target"
        raise UsageError(
            f"{flag} estimates from the model alone, so {flags[0]} has no effect",
            f"Leave out {flags[0]} to estimate, or {flag} to measure.",
        )
    return True


def estimate_model(model: Model, choice: TargetChoice) -> Estimated:
    """Estimate the model on the named target. Raises UsageError if there is no figure."""
    assert choice.named
    estimated = estimate(model.graph.subgraphs[0], choice.named, choice)
    if estimated.total.cycles is None:
        raise no_estimate(model, choice, estimated.total)
    return estimated


def no_estimate(model: Model, choice: TargetChoice, total: Estimate) -> UsageError:
    """The error for an estimate that lacks a figure."""
    message = f"there is no estimate of the time of {model.name} on {place(choice)}"
    return UsageError(message, total.notes[0])


def place(choice: TargetChoice) -> str:
    """The name of the board, or else of the target."""
    return choice.board.name if choice.board else str(choice.name)


def estimate_warnings(model: Model, total: Estimate) -> Iterator[Notice]:
    """Warn if the estimate's range does not hold for the whole model."""
    if total.gaps:
        yield Notice("partial-estimate", f"{model.name}: {' '.join(total.gaps)}")
