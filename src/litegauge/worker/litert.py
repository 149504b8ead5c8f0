"""LiteRT's interpreter: the xnnpack, builtin and reference backends, and external delegates."""

from __future__ import annotations

import ctypes
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from .interpreter import Array, Interpreter, LoadSpec
from .machine import version

# tflite-runtime is LiteRT's package under its former name, and the only one for 32-bit Arm.
_IS_TFLITE_RUNTIME = not find_spec("ai_edge_litert") and bool(find_spec("tflite_runtime"))
if _IS_TFLITE_RUNTIME:
    from tflite_runtime import interpreter as api
else:
    from ai_edge_litert import interpreter as api
_IS_BEFORE_LITERT_2 = _IS_TFLITE_RUNTIME or (version("ai_edge_litert") or "").startswith("1.")

_RESOLVERS = {
    "xnnpack": api.OpResolverType.AUTO,
    "builtin": api.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "reference": api.OpResolverType.BUILTIN_REF,
}


class _Operands(NamedTuple):
    """The tensor indices of an op, or of a partition that a delegate took."""

    inputs: list[int]
    outputs: list[int]


class LiteRTInterpreter(Interpreter):
    """LiteRT's Interpreter class, with any external delegate applied."""

    def __init__(self, spec: LoadSpec) -> None:
        super().__init__(spec)
        source = "model_path" if isinstance(spec.model, str) else "model_content"
        self._owner = api.Interpreter(
            **{source: spec.model},
            num_threads=spec.threads,
            experimental_op_resolver_type=_RESOLVERS[spec.backend],
            **spec.tuning,
        )
        # Only this object under the Python class can address a subgraph other than 0.
        native = self._owner._interpreter
        self._native = native
        self._op_count = native.NumNodes()
        for index, shape in zip(spec.inputs, spec.resize):
            if shape is not None:
                native.ResizeInputTensor(index, np.array(shape, np.int32), False, spec.subgraph)
        # The delegate is applied after the resize, so that it sees the real shapes, and is
        # stored last, so that it is freed after the interpreter.
        self._delegate = None
        if spec.delegate:
            _check_library(spec.delegate)
            self._delegate = api.load_delegate(spec.delegate, spec.delegate_options)
            native.ModifyGraphWithDelegate(self._delegate._get_native_delegate_pointer())
        self._external_partitions = native.NumNodes() - self._op_count
        if _IS_BEFORE_LITERT_2:
            native.AllocateTensors()  # Some of those apply XNNPACK only if no subgraph is named.
        native.AllocateTensors(spec.subgraph)
        self.invoke = partial(native.Invoke, spec.subgraph) if spec.subgraph else native.Invoke

    def __del__(self) -> None:
        for name in ("invoke", "_native", "_owner"):
            vars(self).pop(name, None)

    def write(self, position: int, values: Array) -> None:
        self._native.SetTensor(self.spec.inputs[position], values, self.spec.subgraph)

    def read(self, position: int) -> Array:
        index = self.spec.outputs[position]
        subgraph = self.spec.subgraph
        try:
            return np.asarray(self._native.GetTensor(index, subgraph))
        except ValueError:  # It refuses an empty tensor.
            # tflite-runtime's calls take no subgraph, and LiteRT's need one.
            tensor = (index,) if _IS_TFLITE_RUNTIME and not subgraph else (index, subgraph)
            shape = self._native.TensorSize(*tensor).tolist()
            if 0 not in shape:
                raise
            return np.empty(shape, self._native.TensorType(*tensor))

    def partitioning(self) -> dict[str, Any]:
        if self.spec.subgraph:
            return {}  # The package lists the nodes of subgraph 0 only.
        native = self._native
        listed = [
            _Operands(native.NodeInputs(number).tolist(), native.NodeOutputs(number).tolist())
            for number in range(native.NumNodes())
        ]
        # After the model's own ops, a delegate appends one entry for each partition that it takes.
        ops = listed[: self._op_count]
        partitions = listed[self._op_count :]
        unread = [index for index in self._unread_ops(ops) if not self._has_memory(ops[index])]
        members = _members(ops, partitions, unread)
        return {"partitions": members, "external": self._external_partitions}

    def _unread_ops(self, ops: list[_Operands]) -> list[int]:
        """The indices of the ops whose outputs lead to no output of the model, in their order."""
        needed = set(self.spec.outputs)
        unread = []
        for index, op in reversed(list(enumerate(ops))):
            if op.outputs and needed.isdisjoint(op.outputs):
                unread.append(index)
            else:
                needed.update(op.inputs)
        return unread[::-1]

    def _has_memory(self, op: _Operands) -> bool:
        """Whether an op's output is allocated. One that stays inside a delegate is not."""
        try:
            self._native.GetTensor(op.outputs[0], 0)
        except ValueError:
            return False
        return True


def _check_library(name: str) -> None:
    """Raise unless the library loads and is a delegate. LiteRT would also log a traceback."""
    try:
        library = ctypes.pydll.LoadLibrary(name)
    except OSError as error:
        raise RuntimeError(f"the delegate library cannot be used: {error}") from None
    for function in ("tflite_plugin_create_delegate", "tflite_plugin_destroy_delegate"):
        if not hasattr(library, function):
            raise RuntimeError(f"the delegate library cannot be used: it lacks {function}")


def _members(
    ops: list[_Operands], partitions: list[_Operands], unread: list[int]
) -> list[list[int]]:
    """The ops inside each partition, found by walking back from its outputs to its inputs.

    No such walk reaches the `unread` ops, which some partition took although nothing reads them.
    """
    producer = {tensor: index for index, op in enumerate(ops) for tensor in op.outputs}
    without_outputs = [index for index, op in enumerate(ops) if not op.outputs]
    found = []
    for partition in partitions:
        inside: set[int] = set()
        seen = set(partition.inputs)
        pending = list(partition.outputs)
        while pending:
            tensor = pending.pop()
            if tensor not in seen and tensor in producer:
                seen.add(tensor)
                inside.add(producer[tensor])
                pending += ops[producer[tensor]].inputs
        for index in unread:
            if seen.issuperset(tensor for tensor in ops[index].inputs if tensor >= 0):
                inside.add(index)
                seen.update(ops[index].outputs)
        # An op without outputs is inside if it reads a tensor that never leaves the partition.
        private = seen - {*partition.inputs, *partition.outputs}
        inside.update(index for index in without_outputs if private.intersection(ops[index].inputs))
        found.append(sorted(inside))
    return found


INTERPRETER = LiteRTInterpreter
