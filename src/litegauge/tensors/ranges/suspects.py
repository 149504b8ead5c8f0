"""Find the inputs whose values may have made an invoke fail."""

from collections.abc import Sequence

from litegauge.errors import RunError
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import Operator
from litegauge.tensors.ranges.op_rules.lookup import is_restricted

_OPS_THAT_IGNORE_VALUES = ("SHAPE", "RANK")


def suspects(entry: Entry, error: RunError) -> list[Port]:
    """The inputs whose values may have caused a failure: they reach a restricted operand.

    If the runtime blamed an op of the entry, only the ops of that name count.
    """
    if error.kind in ("unsupported", "arena", "memory"):  # No input can cure these.
        return []
    if error.phase in ("start", "load"):  # The runtime has seen no values yet.
        return []
    operators = entry.subgraph.operators
    blamed_names = {op.name for op in operators}
    if error.op is not None and error.op.name in blamed_names:
        blamed_names = {error.op.name}
    suspect_tensors: set[int] = set()
    for op in reversed(operators):
        feeds_suspect = not suspect_tensors.isdisjoint(op.outputs)
        if feeds_suspect and op.name not in _OPS_THAT_IGNORE_VALUES:
            suspect_tensors.update(op.inputs)
        elif op.name in blamed_names:
            suspect_tensors.update(_restricted_inputs(op))
    return [port for port in entry.inputs if port.index in suspect_tensors]


def _restricted_inputs(op: Operator) -> Sequence[int]:
    """The tensors whose values can make an op fail. A called subgraph may fail on any."""
    if op.subgraphs:
        return op.inputs
    return [index for position, index in enumerate(op.inputs) if is_restricted(op, position)]
