"""How much of a model a delegate took."""

from litegauge.results.records import Record
from litegauge.session.protocol import LoadedModel


class Delegation(Record, frozen=True):
    """How much of the subgraph a delegate took. Null means that the runtime does not say.

    `remaining` holds the indices of the ops that no delegate took.
    """

    total_ops: int
    delegated_ops: int | None
    partitions: int | None
    complete: bool | None
    remaining: list[int] | None


def delegation_of(loaded: LoadedModel) -> Delegation:
    """Sum up what the runtime said, at load, of the ops that its delegates took."""
    total = len(loaded.entry.subgraph.operators)
    partitioning = loaded.partitioning
    taken = loaded.delegated_ops
    if taken is not None:
        remaining = [index for index in range(total) if index not in taken]
        partitions = len(partitioning.partitions or ())
        return Delegation(total, len(taken), partitions, not remaining, remaining)
    if partitioning.complete:
        return Delegation(total, total, partitions=None, complete=True, remaining=[])
    if not loaded.session.config.has_delegate:
        return Delegation(total, 0, partitions=0, complete=False, remaining=list(range(total)))
    return Delegation(total, None, partitions=None, complete=partitioning.complete, remaining=None)


def has_idle_delegate(loaded: LoadedModel) -> bool:
    """Whether an external delegate was given, and took no op."""
    return bool(loaded.session.config.delegate) and loaded.partitioning.external == 0
