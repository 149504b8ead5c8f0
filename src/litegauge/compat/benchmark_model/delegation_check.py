"""Report how much of the model each explicit delegate took, and fail if all was required."""

from collections.abc import Sequence

from litegauge.compat import log
from litegauge.compat.delegates import EXTERNAL_NAME, explicit_names
from litegauge.compat.flags import Flags
from litegauge.errors import RunError
from litegauge.model import edit
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel, Partitioning
from litegauge.units import counted


def check_has_delegate(flags: Flags) -> None:
    """Fail --require_full_delegation if no flag asks for a delegate."""
    if flags["require_full_delegation"] and not explicit_names(flags):
        raise _fallback_error(
            "--require_full_delegation counts only a delegate that a flag asks for. "
            "Give --use_xnnpack=true or --external_delegate_path."
        )


def check_delegation(flags: Flags, loaded: LoadedModel, shapes: Sequence[Sequence[int]]) -> None:
    """Print upstream's line about each explicit delegate, and apply --require_full_delegation."""
    names = explicit_names(flags)
    if not names:
        return
    if len(names) > 1:
        log.info(f"Going to apply {len(names)} delegates one after another.")

    is_required = flags["require_full_delegation"]
    partitioning = loaded.partitioning
    # An external delegate may be slow to load or hold a device, so only the gate loads it twice.
    may_load_again = is_required or EXTERNAL_NAME not in names
    if partitioning == Partitioning() and may_load_again:
        partitioning = _partitioning_as_subgraph_0(loaded, shapes)

    op_count = len(loaded.entry.subgraph.operators)
    for name in names:
        sizes = _partition_sizes(name, partitioning)
        is_complete = bool(partitioning.complete) or sizes == [op_count]
        if is_required and not is_complete:
            raise _fallback_error(_shortfall(name, sizes, op_count))
        _print_share(name, sizes, is_complete)


def _partition_sizes(name: str, partitioning: Partitioning) -> list[int] | None:
    """The number of ops in each partition that one delegate took, if the runtime says."""
    if partitioning.partitions is None:
        return None
    sizes = [len(partition) for partition in partitioning.partitions]
    external = partitioning.external or 0
    return sizes[:external] if name == EXTERNAL_NAME else sizes[external:]


def _print_share(name: str, sizes: list[int] | None, is_complete: bool) -> None:
    applied = f"Explicitly applied {name} delegate, and the model graph will be"
    if is_complete:
        log.info(f"{applied} completely executed by the delegate.")
    elif sizes:
        log.info(f"{applied} partially executed by the delegate w/ {len(sizes)} delegate kernels.")
    elif sizes is not None:
        log.info(
            f"Though {name} delegate is explicitly applied, the model graph will not be executed "
            "by the delegate."
        )


def _shortfall(name: str, sizes: list[int] | None, op_count: int) -> str:
    if sizes is None:
        return f"The {name} delegate did not take every op."
    taken = f"{sum(sizes):,} of {counted(op_count, 'op')}"
    return f"The {name} delegate took {taken}, in {counted(len(sizes), 'partition')}."


def _fallback_error(hint: str) -> RunError:
    return RunError("Disallowed CPU fallback detected.", hint, kind="unsupported", phase="load")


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
