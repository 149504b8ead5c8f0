"""Write a model as you would write numpy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from litegauge.errors import UsageError, choices
from litegauge.model import dtypes
from litegauge.model.builder import constants, operands
from litegauge.model.builder.node import Node, Operand
from litegauge.model.builder.op_options import make_options
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Graph, Operator, Signature, Subgraph, Tensor
from litegauge.model.schema import OP_CODES


class Builder:
    """Builds one subgraph; the first one builds the model.

    Every builtin op is a method named after it in lower case:

        b = Builder()
        x = b.input((1, 8, 8, 3), "int8", scale=0.05)
        y = b.conv_2d(x, np.ones((4, 3, 3, 3)), stride=2, activation="relu", scale=0.5)
        model = b.build(y)
    """

    def __init__(self, name: str = "main") -> None:
        self._name = name
        # Empty while it is alone: a cycle would keep its weights until a garbage collection.
        self._family: list[Builder] = []
        self._tensors: list[Tensor] = []
        self._operators: list[Operator] = []
        self._inputs: list[int] = []
        self._outputs: dict[str, int] = {}
        self._signature: str | None = None

    def subgraph(self, name: str = "") -> "Builder":
        """Start another subgraph of this model. Pass it as an option of IF, WHILE and the like."""
        self._family = self._family or [self]
        child = Builder(name or f"subgraph_{len(self._family)}")
        child._family = self._family
        self._family.append(child)
        return child

    def input(
        self,
        shape: Sequence[int],
        dtype: object = "float32",
        *,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike = 0,
        name: str = "",
    ) -> Node:
        """Add an input. A dimension of -1 is dynamic, and is stored as 1."""
        name = name or f"input_{len(self._inputs)}"
        if any(self._tensors[index].name == name for index in self._inputs):
            raise UsageError(f"there is already an input '{name}'", "Give each its own name.")
        tensor = operands.placeholder(shape, dtype, scale=scale, zero_point=zero_point, name=name)
        node = self._add(tensor)
        self._inputs.append(node.index)
        return node

    def variable(
        self,
        shape: Sequence[int],
        dtype: object = "float32",
        *,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike = 0,
        name: str = "",
    ) -> Node:
        """Add a variable tensor: state that an op such as SVDF keeps between invokes."""
        tensor = operands.placeholder(shape, dtype, scale=scale, zero_point=zero_point, name=name)
        return self._add(replace(tensor, variable=True))

    def constant(self, values: Tensor | ArrayLike, dtype: object = None, *, name: str = "") -> Node:
        """Add a constant, to share it between ops. An op also takes values directly."""
        tensor = values if isinstance(values, Tensor) else constants.tensor(values, dtype)
        return self._add(replace(tensor, name=name or tensor.name))

    def op(
        self,
        op: str,
        /,
        *inputs: Operand,
        shape: Any = None,
        dtype: object = None,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike | None = None,
        name: str = "",
        outputs: Sequence[Tensor] | None = None,
        intermediates: Sequence[Tensor] = (),
        version: int | None = None,
        **options: Any,
    ) -> Any:
        """Add a builtin op, and return its output: a Node, or a list if there is not exactly one.

        `shape`, `dtype`, `scale`, `zero_point` and `name` describe the output where it cannot be
        inferred; `outputs` describes each one in full. Other keywords are the op's options;
        one that is named like a keyword of this method takes a trailing underscore.
        Floats given beside a quantized input are quantized as the converter would.
        """
        op = op.upper()
        if op not in OP_CODES:
            raise UsageError(f"'{op}' is not a builtin op", choices(op, OP_CODES))
        given = [each.tensor if isinstance(each, Node) else each for each in inputs]
        tensors = operands.complete(op, given)
        called = [each for each in options.values() if isinstance(each, Builder)]
        keywords = {key: self._option(value) for key, value in options.items()}
        implied = operands.implied_options(op, tensors, keywords, dtype)
        if version is None:
            version = 2 if op == "BROADCAST_TO" else 1  # LiteRT has no version 1 of that op.
        operator = Operator(op, (), (), make_options(op, keywords, implied), version=version)
        if outputs is None and op == "IF" and called and shape is None:
            branch = called[0]
            outputs = [operands.blank(branch._tensors[i]) for i in branch._outputs.values()]
        if outputs is None:
            outputs = operands.infer(operator, tensors, shape, dtype, scale, zero_point, name)
        return self._link(operator, inputs, tensors, outputs, intermediates)

    def custom(
        self,
        code: str,
        /,
        *inputs: Operand,
        options: Mapping[str, Any] | bytes | None = None,
        shape: Any = None,
        dtype: object = None,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike | None = None,
        name: str = "",
        outputs: Sequence[Tensor] | None = None,
    ) -> Any:
        """Add a custom op. A mapping of options is stored as a FlexBuffer.

        The output is like the first input unless it is described as for `op`.
        """
        if isinstance(options, Mapping):
            from flatbuffers import flexbuffers

            options = bytes(flexbuffers.Dumps(dict(options)))
        operator = Operator(code, (), (), custom=True, custom_options=options)
        tensors = operands.complete("", [x.tensor if isinstance(x, Node) else x for x in inputs])
        if outputs is None:
            if shape is None and tensors and tensors[0]:
                shape = tensors[0].shape
            outputs = operands.infer(operator, tensors, shape, dtype, scale, zero_point, name)
        return self._link(operator, inputs, tensors, outputs, ())

    def __getattr__(self, op: str) -> Callable[..., Any]:
        """`b.conv_2d(...)` is `b.op("CONV_2D", ...)`. Keywords take an underscore: `b.if_`."""
        if op.upper().rstrip("_") not in OP_CODES:
            hint = choices(op, [name.lower() for name in OP_CODES])
            raise AttributeError(f"Builder has no method or builtin op '{op}'. {hint}")
        return partial(self.op, op.rstrip("_"))

    def output(self, *outputs: Node, signature: str | None = None, **named: Node) -> None:
        """Set the subgraph's outputs. With `signature`, keywords are its output keys."""
        pairs = {f"output_{position}": node for position, node in enumerate(outputs)} | named
        self._outputs = {key: self._own(node) for key, node in pairs.items()}
        self._signature = signature

    def build(
        self,
        *outputs: Node,
        signature: str | None = None,
        metadata: Mapping[str, bytes | str] | None = None,
        description: str = "",
        **named: Node,
    ) -> Model:
        """Write the model, after setting this subgraph's outputs if any are given."""
        if outputs or named:
            self.output(*outputs, signature=signature, **named)
        self._signature = signature or self._signature
        entries = tuple(
            (key, memoryview(value.encode() if isinstance(value, str) else bytes(value)))
            for key, value in (metadata or {}).items()
        )
        subgraphs, signatures = [], []
        for number, part in enumerate(self._family or [self]):
            results = tuple(part._outputs.values())
            tensors, inputs = tuple(part._tensors), tuple(part._inputs)
            subgraphs.append(Subgraph(tensors, tuple(part._operators), inputs, results, part._name))
            if part._signature is not None:
                keys = {tensors[index].name: index for index in inputs}
                signatures.append(Signature(part._signature, number, keys, dict(part._outputs)))
        return Model.from_graph(Graph(tuple(subgraphs), tuple(signatures), entries, description))

    def _add(self, tensor: Tensor, stem: str = "") -> Node:
        index = len(self._tensors)
        if not tensor.name:
            stem = stem or ("variable" if tensor.variable else "constant")
            tensor = replace(tensor, name=f"{stem}_{index}")
        dtypes.type_name(tensor.type)
        self._tensors.append(tensor)
        return Node(self, index, tensor)

    def _own(self, node: Node) -> int:
        if not isinstance(node, Node):
            raise UsageError(f"expected a tensor of this builder, not {type(node).__name__}")
        if node.builder is not self:
            raise UsageError(f"tensor '{node.tensor.name}' belongs to another subgraph or builder")
        return node.index

    def _option(self, value: Any) -> Any:
        if not isinstance(value, Builder):
            return value
        if value not in self._family:
            raise UsageError("a called subgraph must come from this builder's subgraph()")
        return self._family.index(value)

    def _link(
        self,
        operator: Operator,
        given: Sequence[Operand],
        tensors: Sequence[Tensor | None],
        outputs: Sequence[Tensor],
        intermediates: Sequence[Tensor],
    ) -> Any:
        nodes = {place: self._own(x) for place, x in enumerate(given) if isinstance(x, Node)}
        inputs = tuple(
            nodes[place] if place in nodes else self._add(tensor).index if tensor else ABSENT
            for place, tensor in enumerate(tensors)
        )
        inner = tuple(self._add(tensor, "intermediate").index for tensor in intermediates)
        results = [self._add(tensor, operator.name.lower()) for tensor in outputs]
        indices = tuple(node.index for node in results)
        linked = replace(operator, inputs=inputs, outputs=indices, intermediates=inner)
        self._operators.append(linked)
        return results[0] if len(results) == 1 else results
