"""The limit that a board's tick counter sets to a measurement."""

from collections.abc import Iterator

from litegauge.results.records import Machine, Notice
from litegauge.units import duration

_MIN_TICKS = 100  # In a time that is right to within 1%.


def tick_ns(machine: Machine) -> float:
    """By how much any one time may be off. A computer's clock is fine enough to count as exact."""
    return 1e9 / machine.board.tick_hz if machine.board else 0.0


def tick_share(machine: Machine, time_ns: float) -> float:
    """The same, as a share of a time."""
    return tick_ns(machine) / max(time_ns, 1)


def coarse_clock_warnings(machine: Machine, invoke_ns: float) -> Iterator[Notice]:
    """Warn if an invoke lasts only a few ticks."""
    tick = tick_ns(machine)
    if invoke_ns < _MIN_TICKS * tick:
        yield Notice(
            "coarse-clock",
            f"An invoke takes {duration(invoke_ns)}, but the board's counter ticks only every "
            f"{duration(tick)}. Give the runner a faster one, such as the cycle counter.",
        )
