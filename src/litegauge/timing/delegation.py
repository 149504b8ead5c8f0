"""How much of a model a delegate took."""

from litegauge.results.records import Record
from litegauge.session.protocol import LoadedModel


class Delegation(Record, frozen=True):
    """How much of the subgraph a delegate took. Null means that the runtime does not say."""

    total_ops: int
    delegated_ops: int | None
    partitions: int | None
    complete: bool | None
    remaining: list[int] | None  # The indices of the ops that no delegate took.


def delegation(loaded: LoadedModel) -> Delegation:
    total, facts = len(loaded.entry.subgraph.operators), loaded.partitioning
    if (taken := loaded.delegated_ops) is not None:
        remaining = [index for index in range(total) if index not in taken]
        return Delegation(total, len(taken), len(facts.partitions or ()), not remaining, remaining)
    if facts.complete:
        return Delegation(total, total, None, True, [])
    config = loaded.session.config
    if not config.has_delegate:
        return Delegation(total, 0, 0, False, list(range(total)))
    return Delegation(total, None, None, facts.complete, None)
