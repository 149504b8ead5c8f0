"""The methods of MicroMutableOpResolver, with which firmware registers the kernels it needs."""

from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS, CUSTOM_KERNELS, kernel_of
from litegauge.model.analysis.custom_ops import ETHOS_U
from litegauge.model.graph import Graph, Operator

_IRREGULAR_METHODS = {
    "BATCH_MATMUL": "AddBatchMatMul",
    "CUMSUM": "AddCumSum",
    "PADV2": "AddPadV2",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": "AddUnidirectionalSequenceLSTM",
    "TFLM_DECODE": "AddDecode",
    "TFLite_Detection_PostProcess": "AddDetectionPostprocess",
}


def resolver_method(op: Operator) -> str | None:
    """The method that registers an op, such as "AddConv2D", or None if there is none."""
    if kernel_of(op) is None:
        return "AddEthosU" if op.name == ETHOS_U else None
    if op.name in _IRREGULAR_METHODS:
        return _IRREGULAR_METHODS[op.name]
    if op.name.startswith("Signal"):
        return op.name.replace("Signal", "Add")
    words = [word if word[0].isdigit() else word.capitalize() for word in op.name.split("_")]
    return "Add" + "".join(words)


def all_methods() -> dict[str, str]:
    """The method of every op that has a kernel, by the op's name."""
    ops = [Operator(name, (), ()) for name in sorted(BUILTIN_KERNELS)]
    ops += [Operator(name, (), (), custom=True) for name in sorted(CUSTOM_KERNELS)]
    return {op.name: method for op in ops if (method := resolver_method(op))}


def registrations(graph: Graph) -> list[str]:
    """The methods that a model's ops need, in all its subgraphs, each once and sorted."""
    methods = {resolver_method(op) for _, _, op in graph.operators()}
    return sorted(method for method in methods if method is not None)
