"""The flash that TFLite Micro's code takes for a set of ops, from a table of linked images.

A row of `data/code_bytes.csv` is code that any of the listed ops pulls in, or with "*", that every
program has.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

from litegauge.hardware.tables import read_table
from litegauge.hardware.targets import TARGETS, Target
from litegauge.model.graph import Graph

# Kernels at -Os were not linked. They are smaller than the default build's, which stands in.
_STAND_IN_BUILDS = {"size": "default"}
AMPLE_FACTOR = 3
_LARGEST_KERNEL_BYTES = 32 * 2**10  # More than any one op adds in the table.


class _Row(NamedTuple):
    ops: frozenset[str]
    size_bytes: int


@dataclass(frozen=True)
class CodeSize:
    """An estimate of the code of the runtime and of a model's kernels."""

    known_bytes: int  # Without the kernels of `unmeasured_ops`.
    unmeasured_ops: tuple[str, ...]

    @property
    def total_bytes(self) -> int | None:
        """The whole of the code, or None if a part is unmeasured."""
        return None if self.unmeasured_ops else self.known_bytes


def code_size(graph: Graph, target: Target, build: str) -> CodeSize | None:
    """Add up the code for exactly the model's ops, or return None if the target is unmeasured."""
    rows = _rows().get((target.name, _STAND_IN_BUILDS.get(build, build)))
    if rows is None:
        return None
    ops = [op for _, _, op in graph.operators()]
    measured = frozenset().union(*(row.ops for row in rows))
    unmeasured = {op.name for op in ops if op.custom or op.name not in measured}
    linked = {"*", *(op.name for op in ops if not op.custom)}
    known_bytes = sum(row.size_bytes for row in rows if row.ops & linked)
    return CodeSize(known_bytes, tuple(sorted(unmeasured)))


def ample_code_bytes(graph: Graph) -> int:
    """Room that is enough for the code of any target: a multiple of the largest measured build's.

    This is an allowance and not a measurement, so it is never shown as the code's size.
    """
    code = code_size(graph, TARGETS["cortex-m4-cmsis"], "default")
    assert code
    return AMPLE_FACTOR * (code.known_bytes + _LARGEST_KERNEL_BYTES * len(code.unmeasured_ops))


@functools.cache
def _rows() -> dict[tuple[str, str], list[_Row]]:
    """The table's rows, by target and build."""
    rows: dict[tuple[str, str], list[_Row]] = {}
    for row in read_table("code_bytes.csv"):
        parsed = _Row(frozenset(row["ops"].split()), int(row["bytes"]))
        rows.setdefault((row["target"], row["build"]), []).append(parsed)
    return rows
