"""LiteRT's interpreter: the xnnpack, builtin and reference backends, and external delegates."""

from functools import partial
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

from .runtime import Array, Runtime, Spec

_RESOLVERS = {
    "xnnpack": OpResolverType.AUTO,
    "builtin": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "reference": OpResolverType.BUILTIN_REF,
}


class LiteRT(Runtime):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        source = "model_path" if isinstance(spec.model, str) else "model_content"
        self._owner = Interpreter(
            **{source: spec.model},
            num_threads=spec.threads,
            experimental_op_resolver_type=_RESOLVERS[spec.backend],
            **spec.tuning,
        )
        # Only this object under the Python class can address a subgraph other than 0.
        self._native = native = self._owner._interpreter
        self._op_count = native.NumNodes()
        for index, shape in zip(spec.inputs, spec.resize, strict=True):
            if shape is not None:
                native.ResizeInputTensor(index, np.array(shape, np.int32), False, spec.subgraph)
        # The delegate is applied after the resize, so that it sees the real shapes, and is
        # stored last, so that it is freed after the interpreter.
        self._delegate = None
        if spec.delegate:
            self._delegate = load_delegate(spec.delegate, spec.delegate_options)
            native.ModifyGraphWithDelegate(self._delegate._get_native_delegate_pointer())
        self._external = native.NumNodes() - self._op_count
        native.AllocateTensors(spec.subgraph)
        self.invoke = partial(native.Invoke, spec.subgraph) if spec.subgraph else native.Invoke

    def __del__(self) -> None:
        for name in ("invoke", "_native", "_owner"):
            vars(self).pop(name, None)

    def write(self, position: int, values: Array) -> None:
        self._native.SetTensor(self.spec.inputs[position], values, self.spec.subgraph)

    def read(self, position: int) -> Array:
        place = self.spec.outputs[position], self.spec.subgraph
        if 0 in (shape := self._native.TensorSize(*place).tolist()):
            return np.empty(shape, self._native.TensorType(*place))  # GetTensor refuses these.
        return np.asarray(self._native.GetTensor(*place))

    def delegation(self) -> dict[str, Any]:
        if self.spec.subgraph:
            return {}  # The wheel lists the nodes of subgraph 0 only.
        native = self._native
        nodes = [
            (native.NodeInputs(node).tolist(), native.NodeOutputs(node).tolist())
            for node in range(native.NumNodes())
        ]
        # A delegate appends one node for each partition that it takes.
        ops, delegated = nodes[: self._op_count], nodes[self._op_count :]
        return {"partitions": _members(ops, delegated), "external": self._external}


_Node = tuple[list[int], list[int]]


def _members(ops: list[_Node], partitions: list[_Node]) -> list[list[int]]:
    """The ops inside each partition, found by walking back from its outputs to its inputs."""
    producer = {tensor: index for index, (_, outputs) in enumerate(ops) for tensor in outputs}
    sinks = [index for index, (_, outputs) in enumerate(ops) if not outputs]
    found = []
    for inputs, outputs in partitions:
        inside: set[int] = set()
        seen, pending = set(inputs), list(outputs)
        while pending:
            tensor = pending.pop()
            if tensor not in seen and tensor in producer:
                seen.add(tensor)
                inside.add(producer[tensor])
                pending += ops[producer[tensor]][0]
        # An op without outputs is inside if it reads a tensor that never leaves the partition.
        private = seen - {*inputs, *outputs}
        inside.update(index for index in sinks if private.intersection(ops[index][0]))
        found.append(sorted(inside))
    return found


RUNTIME = LiteRT
