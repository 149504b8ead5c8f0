"""Report how much of the model the first explicit delegate took, and fail if all was required."""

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
    """Print upstream's line about the delegate, and apply --require_full_delegation.

    A delegate is explicit if a flag asks for it. The XNNPACK that applies by default is not.
    """
    is_required = flags["require_full_delegation"]
    is_external = bool(flags["external_delegate_path"])
    if not is_external and not flags["use_xnnpack"]:
        if is_required:
            log.warn("--require_full_delegation has no effect without an explicit delegate")
        return

    partitioning = loaded.partitioning
    is_unknown = partitioning == Partitioning()
    if is_required and is_unknown:
        partitioning = _partitioning_as_subgraph_0(loaded, shapes)
    partitions = partitioning.partitions or []
    if is_external:
        partitions = partitions[: partitioning.external]
    op_counts = [len(partition) for partition in partitions]

    name = "EXTERNAL" if is_external else "XNNPACK"
    applied = f"Explicitly applied {name} delegate, and the model graph will be"
    if partitioning.complete or op_counts == [len(loaded.entry.subgraph.operators)]:
        log.info(f"{applied} completely executed by the delegate.")
    elif is_required:
        raise RunError("Disallowed CPU fallback detected.", kind="unsupported", phase="load")
    elif partitions:
        kernels = f"{len(partitions)} delegate kernels"
        log.info(f"{applied} partially executed by the delegate w/ {kernels}.")
    elif partitioning.partitions is not None:
        log.info(
            f"Though {name} delegate is explicitly applied, the model graph will not be executed "
            "by the delegate."
        )


def _partitioning_as_subgraph_0(
    loaded: LoadedModel, shapes: Sequence[Sequence[int]]
) -> Partitioning:
    """Load a copy of the model whose subgraph 0 is the entry: LiteRT lists the ops of no other.

    The copy gets a session of its own, so that it stays out of the memory figures.
    """
    entry = loaded.entry
    model = Model.from_graph(edit.rooted(entry.model.graph, entry.subgraph), entry.model.name)
    with open_session(loaded.session.config) as session:
        return session.load(select(model), shapes).partitioning
