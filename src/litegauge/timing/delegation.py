"""How much of a model a delegate took."""

from litegauge.results.records import Record
from litegauge.session.worker import Loaded


class Delegation(Record, frozen=True):
    """How much of the subgraph a delegate took. Null means that the runtime does not say."""

    total_ops: int
    delegated_ops: int | None
    partitions: int | None
    complete: bool | None
    remaining: list[int] | None  # The indices of the ops that no delegate took.


def delegation(loaded: Loaded) -> Delegation:
    total, facts = len(loaded.entry.subgraph.operators), loaded.delegation
    if (taken := loaded.taken) is not None:
        remaining = [index for index in range(total) if index not in taken]
        return Delegation(total, len(taken), len(facts["partitions"]), not remaining, remaining)
    if facts.get("complete"):
        return Delegation(total, total, None, True, [])
    config = loaded.worker.config
    if config.backend in ("builtin", "reference", "micro") and not config.delegate:
        return Delegation(total, 0, 0, False, list(range(total)))
    return Delegation(total, None, None, facts.get("complete"), None)
