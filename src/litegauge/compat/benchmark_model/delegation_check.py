"""How much of the model the first explicit delegate took, which upstream may require to be all."""

from collections.abc import Sequence

from litegauge.compat import log
from litegauge.compat.flags import Flags
from litegauge.errors import RunError
from litegauge.model import edit
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Partitioning


def check_delegation(flags: Flags, loaded: LoadedModel, shapes: Sequence[Sequence[int]]) -> None:
    facts, is_required = loaded.partitioning, flags["require_full_delegation"]
    name = "EXTERNAL" if flags["external_delegate_path"] else "XNNPACK"
    if name == "XNNPACK" and not flags["use_xnnpack"]:
        if is_required:
            log.warn("--require_full_delegation has no effect without an explicit delegate")
        return
    if is_required and facts == Partitioning():
        facts = _as_subgraph_0(loaded, shapes)
    partitions = facts.partitions or []
    if name == "EXTERNAL":
        partitions = partitions[: facts.external]
    sizes = [len(each) for each in partitions]
    applied = f"Explicitly applied {name} delegate, and the model graph will be"
    if facts.complete or sizes == [len(loaded.entry.subgraph.operators)]:
        log.info(f"{applied} completely executed by the delegate.")
    elif is_required:
        raise RunError("Disallowed CPU fallback detected.")
    elif sizes:
        log.info(f"{applied} partially executed by the delegate w/ {len(sizes)} delegate kernels.")
    elif facts.partitions is not None:
        log.info(
            f"Though {name} delegate is explicitly applied, the model graph will not be executed "
            "by the delegate."
        )


def _as_subgraph_0(loaded: LoadedModel, shapes: Sequence[Sequence[int]]) -> Partitioning:
    """The wheel lists only subgraph 0's nodes. Another worker keeps the copy out of the memory."""
    entry = loaded.entry
    model = Model.from_graph(edit.rooted(entry.model.graph, entry.subgraph), entry.model.name)
    with open_session(loaded.session.config) as session:
        return session.load(select(model), shapes).partitioning
