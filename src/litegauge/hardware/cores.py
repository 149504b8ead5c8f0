"""How real chips compare with the cycle table, by their core."""

from typing import NamedTuple


class Core(NamedTuple):
    """A Cortex-M core for which timings of real boards are known."""

    name: str
    # A board's time over the table's. It stands for wait states, caches and the pipeline.
    factor: float
    targets: tuple[str, ...]  # Those whose columns of the table the factor applies to.
    evidence: str  # What the factor and the range rest on.


_M4_TARGETS = ("cortex-m4", "cortex-m4-cmsis")
_ASSUMED = "so its range is an assumption"

# The first core that lists a target is the one that the target is named after.
CORES = (
    Core(
        "Cortex-M4",
        1.25,
        _M4_TARGETS,
        "Its range holds all 80 published timings of models over 100,000 cycles on four Cortex-M4 "
        "chips. Libraries from before 2022 took up to twice as long.",
    ),
    Core(
        "Cortex-M0+",
        0.9,
        ("cortex-m0plus-cmsis",),
        f"For the Cortex-M0+ it rests on one timing of an RP2040, {_ASSUMED}.",
    ),
    Core(
        "Cortex-M55",
        1.0,
        ("cortex-m55-cmsis",),
        f"For the Cortex-M55 it rests on one timing of an Apollo510, {_ASSUMED}. An STM32N6 took "
        "9 and 18 times as long.",
    ),
    Core(
        "Cortex-M33",
        1.0,
        _M4_TARGETS,
        f"For the Cortex-M33 it rests on five timings of two chips, {_ASSUMED}. An RP2350 with its "
        "weights in external flash took up to 12 times as long.",
    ),
    Core(
        "Cortex-M7",
        0.6,
        _M4_TARGETS,
        f"For the Cortex-M7 it rests on two timings of two chips, {_ASSUMED}.",
    ),
    Core(
        "Cortex-M85",
        0.85,
        ("cortex-m55-cmsis",),
        f"For the Cortex-M85 it rests on four timings of an RA8D1, {_ASSUMED}. One of them, of "
        "large FULLY_CONNECTED layers, took twice as long.",
    ),
)


def find_core(target: str, name: str | None) -> Core | None:
    """The named core, or else the target's own. None if no board like it was ever timed."""
    for core in CORES:
        if target in core.targets and name in (None, core.name):
            return core
    return None
