"""How many cases diff generates by default. A large model gets fewer, and so does a slow line."""

from collections.abc import Sequence

from litegauge.model.analysis.costs import macs
from litegauge.model.entry import Entry
from litegauge.model.graph import Subgraph
from litegauge.session.config import RuntimeConfig

_MOST_CASES = 20
_FEWEST_CASES = 4
_MAC_BUDGET = 10**9

_FEWEST_BOARD_CASES = 2
_BOARD_SECONDS = 45  # For all cases. Sending the weights comes on top.
_BOARD_MACS_PER_SECOND = 10**7


def default_case_count(entry: Entry, configs: Sequence[RuntimeConfig]) -> int:
    """As many cases as fit the budget of the slowest of these configs."""
    if not entry.inputs:
        return 1
    subgraph = entry.subgraph
    macs_per_case = max(sum(macs(subgraph, op) or 0 for op in subgraph.operators), 1)
    count = max(_FEWEST_CASES, min(_MOST_CASES, _MAC_BUDGET // macs_per_case))
    for config in configs:
        if config.line_bytes_per_s:
            seconds = _activation_bytes(subgraph) / config.line_bytes_per_s
            seconds += 2 * macs_per_case / _BOARD_MACS_PER_SECOND  # Whole, and then op by op.
            count = min(count, max(_FEWEST_BOARD_CASES, int(_BOARD_SECONDS / seconds)))
    return count


def _activation_bytes(subgraph: Subgraph) -> int:
    """What all the ops read and write in one case, other than their weights."""
    return sum(
        abs(tensor.nbytes)
        for op in subgraph.operators
        for tensor in subgraph.present((*op.inputs, *op.outputs))
        if not tensor.constant
    )
