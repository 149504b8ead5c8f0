"""Find the tensor of a model that a name in a dump means."""

import re
from collections.abc import Sequence

from litegauge.errors import UsageError, choices
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import Tensor
from litegauge.tensors.formats.bind import match, port_named
from litegauge.tensors.formats.read import Item


def find_tensor(entry: Entry, item: Item, computed: set[int]) -> Port:
    """Find an output or input as in any tensor file, and another tensor by name or as tensor_INDEX.

    `computed` holds the indices of the tensors that ops compute, which win if names repeat.
    """
    if item.name is None:
        (position,) = match([item], entry.outputs)
        return entry.outputs[position]
    tensors = entry.subgraph.tensors
    indices = [index for index, tensor in enumerate(tensors) if tensor.name == item.name]
    output = port_named(entry.outputs, item.name)
    # A tensor's exact name beats a loose match of an output, by position or in other letter case.
    if output and (not indices or item.name in (output.name, output.tensor.name)):
        return output

    indices = indices or _by_index(item.name, tensors)
    if indices:
        index = _choose(item, indices, computed)
        return Port("tensor", 0, index, item.name, None, tensors[index])
    model_input = port_named(entry.inputs, item.name)
    if model_input:
        return model_input
    known = [port.name for port in entry.outputs] + [tensors[index].name for index in computed]
    message = f"{item.source} names '{item.name}', but the model has no such tensor"
    raise UsageError(message, choices(item.name, known))


def _by_index(name: str, tensors: Sequence[Tensor]) -> list[int]:
    """The index in a name like tensor_12, if there is such a tensor."""
    found = re.fullmatch(r"tensor_(\d{1,9})", name)
    if found and int(found[1]) < len(tensors):
        return [int(found[1])]
    return []


def _choose(item: Item, indices: Sequence[int], computed: set[int]) -> int:
    """Choose among tensors of one name."""
    candidates = [index for index in indices if index in computed]
    if len(candidates) > 1:
        raise UsageError(
            f"{item} could be any of {len(candidates)} tensors of that name",
            f"Name it by its index, as in tensor_{candidates[0]}.",
        )
    return candidates[0] if candidates else indices[0]
