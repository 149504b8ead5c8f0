"""What stops a model on a microcontroller, as the views of `fit`, `shrink` and `export` show it."""

from collections.abc import Collection, Iterator, Sequence

from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.fit.result import Blocker
from litegauge.render.blocks import Block, Facts, Text
from litegauge.units import listed

# The results of shrink and export do not list the targets that were searched for blockers. They
# are the default ones, which never change, and the named one, which each listed blocker stops.
UNLISTED_TARGETS = tuple(target.name for target in DEFAULT_TARGETS)


def blocker_blocks(blockers: Sequence[Blocker], all_targets: Collection[str]) -> Iterator[Block]:
    """Yield each blocker's cause, the targets that it stops out of `all_targets`, and its fix."""
    for number, blocker in enumerate(blockers, start=1):
        stops_all = set(blocker.targets) >= set(all_targets)
        stops = "every target" if stops_all else listed(blocker.targets)
        if blocker.confirmed:
            stops += " (confirmed on this machine)"
        yield Text(f"Blocker {number} of {len(blockers)}: {blocker.code}", "heading")
        yield Facts([("what", blocker.message), ("stops", stops), ("fix", blocker.fix)])
