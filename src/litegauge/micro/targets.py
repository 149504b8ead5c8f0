"""The microcontroller builds whose arenas litegauge computes."""

from dataclasses import dataclass

from litegauge.errors import UsageError, choices

ALIGNMENT = 16
BASIS = (
    "The figures hold for tflite-micro 90b983c2b and CMSIS-NN 4ab83cc3, built with "
    "arm-none-eabi GCC 12.2.1, and a 16-byte aligned arena. They were checked under emulation "
    "(QEMU), not on boards. Other cores (M7, M33, ESP32, RISC-V) and vendors' kernels are "
    "unmeasured."
)


@dataclass(frozen=True)
class Target:
    """A core with a kernel library. The per-op facts ask for these traits, never for the name."""

    name: str
    cmsis: bool = False  # CMSIS-NN kernels in place of the reference ones.
    helium: bool = False  # With Arm's vector extension, CMSIS-NN takes other code paths.


TARGETS = {
    mcu.name: mcu
    for mcu in (
        Target("cortex-m4"),
        Target("cortex-m4-cmsis", cmsis=True),
        Target("cortex-m55-cmsis", cmsis=True, helium=True),
    )
}


def chosen(target: str | None) -> list[str]:
    """The names that a --target option stands for: all of them if it is left out."""
    if target is None:
        return list(TARGETS)
    if (name := str(target).strip().lower()) not in TARGETS:
        # A near miss such as cortex-m7 is another chip, not a typing error.
        raise UsageError(f"there are no figures for target '{target}'", choices("", TARGETS))
    return [name]


def up(size: int, alignment: int = ALIGNMENT) -> int:
    return -(-size // alignment) * alignment
