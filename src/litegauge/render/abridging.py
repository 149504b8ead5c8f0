"""--details and --top: choose how much of a view is shown. Views themselves hold everything."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from litegauge.render.blocks import Bars, Block, Cut, Details, Facts, Part, Table, Text
from litegauge.units import counted

# A table is shown whole if its default would leave out no more rows than this.
_FEW_ROWS = 3
# Such as "op 3 (ADD)", "op 1, 4 and 6" or "ops 2 to 5".
_OP_LIST = re.compile(r"\bops? (?:\d+(?: \(\w+\))?(?:, and |, | and | to )?)+", re.IGNORECASE)
_OP_RUN = re.compile(r"\b(\d+)(?: to (\d+))?")


def whole(parts: Iterable[Part]) -> list[Block]:
    """All the blocks of a view, its details included."""
    blocks: list[Block] = []
    for part in parts:
        blocks += part.blocks if isinstance(part, Details) else [part]
    return blocks


def abridged(
    parts: Sequence[Part], messages: Iterable[str], *, details: bool, top: int | None
) -> list[Block]:
    """The blocks to show, with a line that says how to see whatever is left out.

    Args:
        parts: A view.
        messages: The warnings, blockers and errors. A row stays if one of them names it, or if a
            sentence of the view does.
        details: Show the details too, and every row unless `top` is given.
        top: The rows to show of each long table, in place of its own default.
    """
    blocks = whole(parts) if details else [part for part in parts if not isinstance(part, Details)]
    sentences = [each.text for each in blocks if isinstance(each, Text) and each.tone != "quiet"]
    mentions = _Mentions("\n".join([*messages, *sentences]))
    shown: list[Block] = []
    for block in blocks:
        if isinstance(block, Table) and details:
            block = structs.replace(block, align=block.align.replace("n", "w"))
        if isinstance(block, Text) or block.cut is None:
            shown.append(block)
        elif top or (not details and len(block.rows) > block.cut.top + _FEW_ROWS):
            shown += _cut_short(block, block.cut, top or block.cut.top, mentions)
        else:
            shown.append(block)
    subjects = [part.subject for part in parts if isinstance(part, Details) and part.blocks]
    if subjects and not details:
        shown.append(Text(f"--details adds {_joined(subjects)}.", "quiet"))
    return shown


class _Mentions:
    """Tells whether a text names an op, given its index, or anything else, given its name."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._op_runs = [
            range(int(first), int(last or first) + 1)
            for op_list in _OP_LIST.findall(text)
            for first, last in _OP_RUN.findall(op_list)
        ]

    def __contains__(self, name: int | str) -> bool:
        if isinstance(name, int):
            return any(name in run for run in self._op_runs)
        if not name or name not in self._text:
            return False
        return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self._text) is not None


def _cut_short(
    block: Facts | Table | Bars, cut: Cut, top: int, mentions: _Mentions
) -> Iterator[Block]:
    """Yield the block with its top rows and those that are named, in their order."""
    count = len(block.rows)
    weights = cut.weights or [0] * count
    ranked = sorted(range(count), key=lambda row: weights[row], reverse=True)
    kept = {*ranked[:top], *(row for row, name in enumerate(cut.names) if name in mentions)}
    rows = [block.rows[row] for row in sorted(kept)]
    yield structs.replace(block, rows=rows)
    left_out = [row for row in range(count) if row not in kept]
    if left_out:
        more = counted(len(left_out), f"more {cut.noun}", cut.plural and f"more {cut.plural}")
        total = f": {cut.summary(left_out)}" if cut.summary else ""
        yield Text(f"{more}{total}. --top {count} shows all.", "quiet")


def _joined(subjects: Sequence[str]) -> str:
    *others, last = subjects
    return f"{', '.join(others)} and {last}" if others else last
