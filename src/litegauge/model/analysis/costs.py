"""What an op costs in multiply-accumulates (MACs), weights and memory traffic, from its shapes."""

import math

from litegauge.model.graph import ABSENT, Graph, Operator, Subgraph

# Ops that multiply, but by an amount that the stored shapes do not settle.
_UNKNOWN_MACS = ("STABLEHLO_CONVOLUTION", "STABLEHLO_DOT_GENERAL", "STABLEHLO_CUSTOM_CALL")
_RECURRENT_SUFFIXES = ("LSTM", "RNN")
# The position of the table among each lookup's inputs.
_TABLE_INPUTS = {"GATHER": 0, "GATHER_ND": 0, "EMBEDDING_LOOKUP": 1}


def macs(subgraph: Subgraph, op: Operator) -> int | None:
    """Multiply-accumulates with weights, padding taps included; None if unknown.

    Elementwise ops and pooling count as 0. Custom ops, control flow and ops whose shapes exist
    only at run time are unknown.
    """
    is_newer_than_schema = op.name.startswith("BUILTIN_")
    if op.custom or op.subgraphs or op.name in _UNKNOWN_MACS or is_newer_than_schema:
        return None
    try:
        count = _macs_by_stored_shapes(subgraph, op)
    except (IndexError, ZeroDivisionError):
        return None  # An input or a dimension is missing or empty.
    if count and sized_at_run_time(subgraph, op):
        return None
    return count


def sized_at_run_time(subgraph: Subgraph, op: Operator) -> bool:
    """Whether the op's stored shapes are placeholders that no input's shape accounts for."""
    if not any(tensor.dynamic for tensor in subgraph.present((*op.inputs, *op.outputs))):
        return False
    return not any(tensor.dynamic for tensor in subgraph.present(subgraph.inputs))


def weight_bytes(subgraph: Subgraph, op: Operator) -> int:
    """The stored size of the constants that the op reads."""
    inputs = subgraph.present(tuple(set(op.inputs)))
    constants = [tensor for tensor in inputs if tensor.constant]
    # A constant in an external buffer has no `data`.
    return sum(len(tensor.data) if tensor.data else tensor.nbytes for tensor in constants)


def total_weight_bytes(graph: Graph) -> int:
    """The size of all constants. Tensors that share a buffer hold one object, counted once."""
    sizes = {}
    for subgraph in graph.subgraphs:
        for tensor in subgraph.tensors:
            if tensor.data:
                sizes[id(tensor.data)] = len(tensor.data)
    return sum(sizes.values())


def moved_bytes(subgraph: Subgraph, op: Operator) -> int:
    """The bytes that the op must read and write. A lookup reads only the rows that it takes."""
    written = sum(tensor.nbytes for tensor in subgraph.present(op.outputs))
    read = {index: subgraph.tensors[index].nbytes for index in op.inputs if index != ABSENT}
    table_position = _TABLE_INPUTS.get(op.name)
    if table_position is not None and subgraph.input(op, table_position):
        table = op.inputs[table_position]
        read[table] = min(read[table], written)
    return written + sum(read.values())


def _macs_by_stored_shapes(subgraph: Subgraph, op: Operator) -> int:
    def shape(position: int) -> tuple[int, ...]:
        tensor = subgraph.input(op, position)
        return tensor.shape if tensor else ()

    output_count = sum(tensor.count for tensor in subgraph.present(op.outputs[:1]))
    weights = shape(1)
    match op.name:
        case "CONV_2D" | "FULLY_CONNECTED":  # Output channels come first in the weights.
            return output_count * math.prod(weights) // weights[0]
        case "DEPTHWISE_CONV_2D":  # The weights are (1, height, width, channels).
            return output_count * weights[1] * weights[2]
        case "CONV_3D":  # Output channels come last in the weights.
            return output_count * math.prod(weights[:-1])
        case "TRANSPOSE_CONV" | "CONV_3D_TRANSPOSE":  # Each position of input 2 meets every weight.
            return math.prod(shape(2)[:-1]) * math.prod(weights)
        case "BATCH_MATMUL":
            inner_axis = -2 if op.option("adjX") else -1
            return output_count * shape(0)[inner_axis]
        case "SVDF":  # Each batch meets the feature weights and the time weights.
            return shape(0)[0] * (math.prod(weights) + math.prod(shape(2)))
    if op.name.endswith(_RECURRENT_SUFFIXES):
        # Each weight matrix meets one vector per step and batch; the states are variables.
        others = subgraph.present(op.inputs[1:])
        matrices = [tensor for tensor in others if len(tensor.shape) == 2 and tensor.constant]
        return math.prod(shape(0)[:-1]) * sum(matrix.count for matrix in matrices)
    return 0
