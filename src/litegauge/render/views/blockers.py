"""What stops a model on a microcontroller, as the views of `fit`, `shrink` and `export` show it."""

from collections.abc import Collection, Iterator, Sequence

from litegauge.micro.fit.result import Blocker
from litegauge.render.blocks import Block, Facts, Text
from litegauge.units import listed


def blocker_blocks(blockers: Sequence[Blocker], all_targets: Collection[str]) -> Iterator[Block]:
    """Yield each blocker's cause, the targets that it stops out of `all_targets`, and its fix."""
    for number, blocker in enumerate(blockers, start=1):
        stops_all = set(blocker.targets) >= set(all_targets)
        stops = "every target" if stops_all else listed(blocker.targets)
        if blocker.confirmed:
            stops += " (TFLite Micro fails on it here too)"
        yield Text(f"Blocker {number} of {len(blockers)}: {blocker.code}", "heading")
        yield Facts([("what", blocker.message), ("stops", stops), ("fix", blocker.fix)])
