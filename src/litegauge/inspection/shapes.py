"""The shapes for which `inspect` counts, and its warnings about them."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litegauge.model.entry import Entry
from litegauge.model.graph import needs_shape, op_label, placeholder_shape
from litegauge.model.shapes import Shape
from litegauge.model.shapes.inference import Inferred, declared_shape, infer_shapes, unknown_shape
from litegauge.results.records import Notice
from litegauge.units import dims, listed


def asked_shapes(entry: Entry, shape: Mapping[Any, Sequence[int]] | None) -> dict[int, Shape]:
    """Check what --shape says, and return it by the inputs' positions."""
    if shape is None:
        return {}
    # Lazily, as these bring in the readers of tensor files.
    from litegauge.tensors.input_shapes import checked_shape
    from litegauge.tensors.user_inputs import by_position

    asked = by_position(entry.inputs, shape, "--shape")
    return {
        position: checked_shape(entry.inputs[position], each) for position, each in asked.items()
    }


def infer_subgraphs(entry: Entry, asked: Mapping[int, Shape]) -> list[Inferred]:
    """The shapes in each of the model's subgraphs, when the entry's inputs are as `asked`."""
    graph = entry.model.graph
    entry_shapes = [
        asked.get(port.position, placeholder_shape(port.tensor)) for port in entry.inputs
    ]
    is_as_exported = entry_shapes == [placeholder_shape(port.tensor) for port in entry.inputs]
    called = {index for _, _, op in graph.operators() for index in op.subgraphs}

    inferred = []
    for index, subgraph in enumerate(graph.subgraphs):
        inputs = subgraph.present(subgraph.inputs)
        if index == entry.index:
            shapes = entry_shapes
        elif index not in called:
            shapes = [placeholder_shape(tensor) for tensor in inputs]
        elif is_as_exported:
            shapes = [declared_shape(tensor) for tensor in inputs]
        else:
            shapes = [unknown_shape(tensor) for tensor in inputs]
        inferred.append(infer_shapes(subgraph, shapes))
    return inferred


def shape_warnings(
    entry: Entry, asked: Mapping[int, Shape], inferred: Inferred
) -> Iterator[Notice]:
    """Warn of a dynamic input whose shape was not set, and of an op that the shapes do not fit."""
    unset = [
        port for port in entry.inputs if needs_shape(port.tensor) and port.position not in asked
    ]
    if unset:
        shapes = listed(
            f"'{port.name}' as {dims(placeholder_shape(port.tensor))}" for port in unset
        )
        example = f"{shlex.quote(unset[0].name)}={dims(placeholder_shape(unset[0].tensor))}"
        yield Notice(
            "dynamic-shape",
            f"An input has a dynamic dimension. Shapes and MACs are for {shapes}. "
            f"Set another with --shape {example}.",
        )
    misfit = inferred.misfit
    if misfit:
        op = op_label(entry.index, misfit.position, misfit.op)
        yield Notice(
            "shape-misfit",
            f"The inputs' shapes do not suit {op}: {misfit.reason}. What follows from that op "
            "has no count. Give the shape that the model was made for with --shape.",
        )
