"""The work and the weights of each op, from its shapes."""

import math

from litegauge.model.graph import ABSENT, Operator, Subgraph

# Ops that multiply, but by an amount that the stored shapes do not settle.
_UNKNOWN = ("STABLEHLO_CONVOLUTION", "STABLEHLO_DOT_GENERAL", "STABLEHLO_CUSTOM_CALL")
_RECURRENT = ("LSTM", "RNN")
# Where the table stands among a lookup's inputs.
_TABLES = {"GATHER": slice(0, 1), "GATHER_ND": slice(0, 1), "EMBEDDING_LOOKUP": slice(1, 2)}


def macs(subgraph: Subgraph, op: Operator) -> int | None:
    """Multiply-accumulates with weights, padding taps included; None if unknown.

    Elementwise ops and pooling count as 0. Custom ops, control flow and ops whose shapes exist
    only at run time are unknown.
    """
    if op.custom or op.subgraphs or op.name in _UNKNOWN or op.name.startswith("BUILTIN_"):
        return None
    try:
        count = _macs(subgraph, op)
    except (IndexError, ZeroDivisionError):
        return None
    return None if count and sized_at_run_time(subgraph, op) else count


def sized_at_run_time(subgraph: Subgraph, op: Operator) -> bool:
    """Whether the op's stored shapes are placeholders that no input's shape accounts for."""
    if not any(tensor.dynamic for tensor in subgraph.present((*op.inputs, *op.outputs))):
        return False
    return not any(tensor.dynamic for tensor in subgraph.present(subgraph.inputs))


def _macs(subgraph: Subgraph, op: Operator) -> int:
    def shape(position: int) -> tuple[int, ...]:
        tensor = subgraph.input(op, position)
        return tensor.shape if tensor else ()

    results = sum(tensor.count for tensor in subgraph.present(op.outputs[:1]))
    match op.name:
        case "CONV_2D" | "FULLY_CONNECTED":
            return results * math.prod(shape(1)) // shape(1)[0]
        case "DEPTHWISE_CONV_2D":
            return results * shape(1)[1] * shape(1)[2]
        case "CONV_3D":
            return results * math.prod(shape(1)[:-1])
        case "TRANSPOSE_CONV" | "CONV_3D_TRANSPOSE":
            return math.prod(shape(2)[:-1]) * math.prod(shape(1))
        case "BATCH_MATMUL":
            return results * shape(0)[-2 if op.option("adjX") else -1]
        case "SVDF":
            return shape(0)[0] * (math.prod(shape(1)) + math.prod(shape(2)))
    if op.name.endswith(_RECURRENT):
        # Each weight matrix meets one vector per step and batch; the states are variables.
        matrices = [t for t in subgraph.present(op.inputs[1:]) if len(t.shape) == 2 and t.constant]
        return math.prod(shape(0)[:-1]) * sum(matrix.count for matrix in matrices)
    return 0


def weight_bytes(subgraph: Subgraph, op: Operator) -> int:
    """The stored size of the constants that the op reads."""
    tensors = subgraph.present(tuple(set(op.inputs)))
    return sum(len(t.data) if t.data else t.nbytes for t in tensors if t.constant)


def moved_bytes(subgraph: Subgraph, op: Operator) -> int:
    """The bytes that the op must read and write. A lookup reads only the rows that it takes."""
    written = sum(tensor.nbytes for tensor in subgraph.present(op.outputs))
    sizes = {i: subgraph.tensors[i].nbytes for i in op.inputs if i != ABSENT}
    for table in op.inputs[_TABLES.get(op.name, slice(0))]:
        sizes[table] = min(sizes.get(table, 0), written)
    return written + sum(sizes.values())
