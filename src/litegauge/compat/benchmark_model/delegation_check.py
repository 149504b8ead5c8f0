"""How much of the model the first explicit delegate took, which upstream may require to be all."""

from collections.abc import Sequence
from typing import Any

from litegauge.compat import log
from litegauge.compat.flags import Flags
from litegauge.errors import RunError
from litegauge.model import edit
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.session.worker import Loaded, Worker


def check_delegation(flags: Flags, loaded: Loaded, shapes: Sequence[Sequence[int]]) -> None:
    facts, is_required = loaded.delegation, flags["require_full_delegation"]
    name = "EXTERNAL" if flags["external_delegate_path"] else "XNNPACK"
    if name == "XNNPACK" and not flags["use_xnnpack"]:
        if is_required:
            log.warn("--require_full_delegation has no effect without an explicit delegate")
        return
    if is_required and not facts:
        facts = _as_subgraph_0(loaded, shapes)
    partitions = facts.get("partitions", [])
    if name == "EXTERNAL":
        partitions = partitions[: facts.get("external")]
    sizes = [len(each) for each in partitions]
    applied = f"Explicitly applied {name} delegate, and the model graph will be"
    if facts.get("complete") or sizes == [len(loaded.entry.subgraph.operators)]:
        log.info(f"{applied} completely executed by the delegate.")
    elif is_required:
        raise RunError("Disallowed CPU fallback detected.")
    elif sizes:
        log.info(f"{applied} partially executed by the delegate w/ {len(sizes)} delegate kernels.")
    elif "partitions" in facts:
        log.info(
            f"Though {name} delegate is explicitly applied, the model graph will not be executed "
            "by the delegate."
        )


def _as_subgraph_0(loaded: Loaded, shapes: Sequence[Sequence[int]]) -> dict[str, Any]:
    """The wheel lists only subgraph 0's nodes. Another worker keeps the copy out of the memory."""
    entry = loaded.entry
    model = Model.from_graph(edit.rooted(entry.model.graph, entry.subgraph), entry.model.name)
    with Worker(loaded.worker.config) as worker:
        return worker.load(select(model), shapes).delegation
