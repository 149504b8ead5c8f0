"""Put the bands of some tilings in the place of their regions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from litegauge.micro.shrink.tiling.bands import Tiling, add_bands
from litegauge.micro.shrink.tiling.draft import Draft, Stock
from litegauge.model import edit
from litegauge.model.graph import Graph, Signature


def tiled_graph(graph: Graph, tilings: Sequence[Tiling]) -> tuple[Graph, dict[int, int]]:
    """Rewrite regions, which must be in order. Also returns the new index of each kept tensor."""
    main = graph.subgraphs[0]
    draft = Draft(main, Stock())
    done = 0
    for tiling in tilings:
        draft.operators += main.operators[done : tiling.region.start]
        add_bands(draft, tiling)
        done = tiling.region.stop
    draft.operators += main.operators[done:]

    # A tensor that no op uses would still take room in the arena.
    drafted = replace(main, tensors=tuple(draft.tensors))
    used = {*main.inputs, *main.outputs, *edit.used_tensors(drafted, draft.operators)}
    for signature in graph.signatures:
        if signature.subgraph == 0:
            used.update(signature.inputs.values(), signature.outputs.values())
    tensors = {index: draft.tensors[index] for index in sorted(used)}
    for index, tensor in tensors.items():
        if index >= len(main.tensors):
            tensors[index] = replace(tensor, name=f"tile_{index - len(main.tensors)}")
    new_index = {old: new for new, old in enumerate(tensors)}
    new_main = edit.compacted(tensors, draft.operators, main.inputs, main.outputs, main.name)
    tiled = replace(
        graph,
        subgraphs=(replace(new_main, extra=main.extra), *graph.subgraphs[1:]),
        signatures=tuple(_renumbered(each, new_index) for each in graph.signatures),
    )
    return tiled, new_index


def _renumbered(signature: Signature, new_index: Mapping[int, int]) -> Signature:
    if signature.subgraph != 0:
        return signature
    return replace(
        signature,
        inputs={key: new_index[index] for key, index in signature.inputs.items()},
        outputs={key: new_index[index] for key, index in signature.outputs.items()},
    )
