"""Where things lie in a board's RAM.

Each model has a block. Blocks are stacked down from the top, and the arena has what is left below
them. A block stays as long as there is room, so that going back to a model sends nothing.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from litegauge.session.board.program import TIME_BYTES, Program

_ALIGNMENT = 16


class Block(NamedTuple):
    """The offsets of what belongs to one model, from the highest down."""

    model: int
    model_bytes: int  # 0 for the model in flash.
    times: int
    inputs: int | None  # A copy that restores them before each invoke, if there is room for one.

    @property
    def bottom(self) -> int:
        """The lowest offset of the block."""
        return self.times if self.inputs is None else self.inputs


Layout: TypeAlias = dict[str, Block]  # By the hash of the model.


def arena_room(layout: Layout) -> int:
    """The bytes below all blocks. It is negative if they do not fit."""
    return min(block.bottom for block in layout.values())


def block_below(top: int, program: Program, model_bytes: int, *, with_inputs: bool) -> Block:
    """Make the block that ends at the offset `top`."""
    model = _below(top, model_bytes)
    times = _below(model, program.time_count * TIME_BYTES)
    inputs = _below(times, program.input_bytes) if with_inputs else None
    return Block(model, model_bytes, times, inputs)


def _below(top: int, count: int) -> int:
    return (top - count) // _ALIGNMENT * _ALIGNMENT


def layouts(
    current: Layout, ram_bytes: int, program: Program, model_bytes: int
) -> Iterator[Layout]:
    """Yield the layouts in which the program may fit, each with more room than the one before."""
    key = program.model.sha256
    if current.keys() - {key}:
        added = block_below(arena_room(current), program, model_bytes, with_inputs=True)
        shared = {key: added} | current
        if arena_room(shared) >= program.safe_arena:
            yield shared
    for with_inputs in (True, False) if program.has_room_for_inputs else (False,):
        alone = block_below(ram_bytes, program, model_bytes, with_inputs=with_inputs)
        if alone.bottom >= program.least_arena:
            yield {key: alone}
