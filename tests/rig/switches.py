"""What a test can choose about the rig's board and its line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Switches:
    """The defaults make a sound board. Its clock is simulated: op N takes N+1 times `op_ticks`."""

    name: str = "Rig"
    tick_hz: int = 1_000_000
    tick_bits: int = 32
    op_ticks: int = 1000
    has_profiler: bool = True
    invoke_seconds: float = 0.0  # Of real time.

    ram_bytes: int = 2**21
    keeps_ram: bool = False  # Through a reset.
    flash_model: bytes = b""
    lacks_ops: tuple[str, ...] = ()

    wrong_op: str | None = None  # Ops of this name read their first constant backwards.
    faulty_op: str | None = None  # The board resets when an op of this name runs.
    faults_at_load: bool = False

    resets_on_open: bool = False
    resets_at_byte: int | None = None  # Once, when it has received so many.
    boot_seconds: float = 0.0  # It is deaf for so long after each start.
    vanishes: bool = False  # The port is gone while the board resets, as with USB.

    baud: int | None = None  # Without one, the line takes no time.
    reply_seconds: float = 0.0  # How long a USB adapter holds back each reply.
    # The chance that a byte, in either direction, is dropped, has a bit flipped, or brings noise.
    drops: float = 0.0
    flips: float = 0.0
    noise: float = 0.0
    receive_buffer: int = 64  # What arrives beyond this during an invoke is lost.
    is_slow_reader: bool = False  # It also loses all but that much of each burst.


HOSTILE = {"drops": 3e-4, "flips": 3e-4, "noise": 3e-4, "resets_on_open": True}
