"""Write a model as you would write numpy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from litegauge.errors import UsageError, choices
from litegauge.model.builder import constants, operands
from litegauge.model.builder.draft import SubgraphDraft
from litegauge.model.builder.node import Node, Operand
from litegauge.model.builder.op_options import implied_options, make_options
from litegauge.model.builder.outputs import OutputKeywords, branch_outputs, infer_outputs
from litegauge.model.file import Model
from litegauge.model.graph import Graph, Operator, Tensor
from litegauge.model.schema import OP_CODES

_FIRST_VERSIONS = {"BROADCAST_TO": 2}  # LiteRT has no version 1 of these ops.


class Builder:
    """Builds a model, op by op. Each further subgraph has a Builder of its own: see `subgraph`.

    Every builtin op is a method named after it in lower case, with the keywords of `op`:

        b = Builder()
        x = b.input((1, 8, 8, 3), "int8", scale=0.05)
        y = b.conv_2d(x, np.ones((4, 3, 3, 3)), stride=2, activation="relu", scale=0.5)
        model = b.build(y)

    Args:
        name: The name of the subgraph.
    """

    def __init__(self, name: str = "main") -> None:
        self._draft = SubgraphDraft(name)
        # The builders of all the model's subgraphs, which share this list. It is empty while
        # there is only one: a cycle would keep the weights until a garbage collection.
        self._builders: list[Builder] = []

    def subgraph(self, name: str = "") -> "Builder":
        """Start another subgraph of this model.

        Args:
            name: The subgraph's name. By default it is 'subgraph_' and its index.

        Returns:
            Its Builder. Pass that as an option of IF, WHILE and the like, or give it a signature.
        """
        if not self._builders:
            self._builders.append(self)
        child = Builder(name or f"subgraph_{len(self._builders)}")
        child._builders = self._builders
        self._builders.append(child)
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
        """Add an input of the subgraph.

        Args:
            shape: Its dimensions. One of -1 is dynamic, and is stored as 1.
            dtype: Its element type, as a name or a numpy type.
            scale: The real size of one step, if it is quantized.
            zero_point: The stored value that means 0. It counts only beside `scale`.
            name: Its name, and its key in a signature. By default it is 'input_' and its position.

        Returns:
            The new tensor.

        Raises:
            UsageError: The name is taken, or the shape, type or scale is not valid.
        """
        draft = self._draft
        name = name or f"input_{len(draft.inputs)}"
        if any(draft.tensors[index].name == name for index in draft.inputs):
            raise UsageError(f"there is already an input '{name}'", "Give each its own name.")
        tensor = operands.placeholder(shape, dtype, scale=scale, zero_point=zero_point, name=name)
        index = draft.add_tensor(tensor)
        draft.inputs.append(index)
        return self._node(index)

    def variable(
        self,
        shape: Sequence[int],
        dtype: object = "float32",
        *,
        scale: ArrayLike | None = None,
        zero_point: ArrayLike = 0,
        name: str = "",
    ) -> Node:
        """Add a variable tensor: state that an op such as SVDF keeps between invokes.

        Args:
            shape: Its dimensions.
            dtype: Its element type, as a name or a numpy type.
            scale: The real size of one step, if it is quantized.
            zero_point: The stored value that means 0. It counts only beside `scale`.
            name: Its name. By default it is 'variable_' and its index.

        Returns:
            The new tensor.

        Raises:
            UsageError: The shape, type or scale is not valid.
        """
        tensor = operands.placeholder(shape, dtype, scale=scale, zero_point=zero_point, name=name)
        return self._node(self._draft.add_tensor(replace(tensor, variable=True)))

    def constant(self, values: Tensor | ArrayLike, dtype: object = None, *, name: str = "") -> Node:
        """Add a constant, to share it between ops. An op also takes values directly.

        Args:
            values: A Tensor, such as one from `weights`, or values to store as `tensor` does.
            dtype: The element type of plain values. A Tensor keeps its own.
            name: Its name. By default it is the Tensor's, or 'constant_' and its index.

        Returns:
            The new tensor.

        Raises:
            UsageError: The type cannot hold the values.
        """
        tensor = values if isinstance(values, Tensor) else constants.tensor(values, dtype)
        return self._node(self._draft.add_tensor(replace(tensor, name=name or tensor.name)))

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
        """Add a builtin op. By default, its output is inferred from its inputs and options.

        Args:
            op: The op's name in the schema, in either case.
            *inputs: Nodes, Tensors, plain values, or None to leave an optional input out. Floats
                beside a quantized input are quantized as the converter would.
            shape: The output's shape, or a list with one for each output.
            dtype: The output's element type.
            scale: The output's scale.
            zero_point: The output's zero point.
            name: The output's name. Several outputs each get their position as a suffix.
            outputs: A `placeholder` for each output, in place of the five keywords above.
            intermediates: A `placeholder` for each intermediate tensor, as an int8 LSTM has.
            version: The op's version. By default it is 1, or 2 for BROADCAST_TO.
            **options: The fields of the op's options table, with enums by name and a subgraph by
                its Builder. `activation` is short for `fused_activation_function`. `stride`,
                `dilation` and `filter` take one number or (height, width). A field that is named
                like a keyword of this method takes a trailing underscore.

        Returns:
            The output's Node, or a list of them if there is not exactly one.

        Raises:
            UsageError: The op or an option is unknown, the operands do not fit together, or the
                output cannot be inferred.
        """
        op = op.upper()
        if op not in OP_CODES:
            raise UsageError(f"'{op}' is not a builtin op", choices(op, OP_CODES))
        tensors = operands.as_tensors(op, inputs)
        called = [value for value in options.values() if isinstance(value, Builder)]
        keywords = {key: self._option_value(value) for key, value in options.items()}
        table = make_options(op, keywords, implied_options(op, tensors, keywords, dtype))
        if version is None:
            version = _FIRST_VERSIONS.get(op, 1)
        operator = Operator(op, (), (), table, version=version)
        if outputs is None and op == "IF" and called and shape is None:
            outputs = branch_outputs(called[0]._draft)
        if outputs is None:
            given = OutputKeywords(shape, dtype, scale, zero_point, name)
            outputs = infer_outputs(operator, tensors, given)
        return self._add_operator(operator, inputs, tensors, outputs, intermediates)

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
        """Add a custom op. By default, its output is like its first input.

        Args:
            code: The name under which a runtime registers the op.
            *inputs: Nodes, Tensors, plain values, or None to leave an optional input out.
            options: The op's options: bytes as they are, or a mapping to store as a FlexBuffer.
            shape: The output's shape, or a list with one for each output.
            dtype: The output's element type.
            scale: The output's scale.
            zero_point: The output's zero point.
            name: The output's name. Several outputs each get their position as a suffix.
            outputs: A `placeholder` for each output, in place of the five keywords above.

        Returns:
            The output's Node, or a list of them if there is not exactly one.

        Raises:
            UsageError: An input belongs to another builder, or the output has no shape.
        """
        if isinstance(options, Mapping):
            from flatbuffers import flexbuffers

            options = bytes(flexbuffers.Dumps(dict(options)))
        operator = Operator(code, (), (), custom=True, custom_options=options)
        tensors = operands.as_tensors("CUSTOM", inputs)
        if outputs is None:
            if shape is None and tensors and tensors[0]:
                shape = tensors[0].shape
            given = OutputKeywords(shape, dtype, scale, zero_point, name)
            outputs = infer_outputs(operator, tensors, given)
        return self._add_operator(operator, inputs, tensors, outputs, ())

    def __getattr__(self, op: str) -> Callable[..., Any]:
        """Make `b.conv_2d(...)` mean `b.op("CONV_2D", ...)`.

        Args:
            op: A builtin op's name. One that is a Python keyword takes an underscore: `b.if_`.

        Returns:
            The method `op`, with that op's name filled in.

        Raises:
            AttributeError: There is no such op.
        """
        op_name = op.rstrip("_")
        if op_name.upper() not in OP_CODES:
            hint = choices(op, [name.lower() for name in OP_CODES])
            raise AttributeError(f"Builder has no method or builtin op '{op}'. {hint}")
        return partial(self.op, op_name)

    def output(self, *outputs: Node, signature: str | None = None, **named: Node) -> None:
        """Set the subgraph's outputs and its signature, in place of any earlier ones.

        Args:
            *outputs: The first outputs. Their keys in a signature are 'output_0' and so on.
            signature: The key of the subgraph's signature, or None for no signature.
            **named: Further outputs, each under its key in the signature.

        Raises:
            UsageError: An output is not a Node of this builder.
        """
        nodes = {f"output_{position}": node for position, node in enumerate(outputs)}
        nodes.update(named)
        self._draft.outputs = {key: self._index_of(node) for key, node in nodes.items()}
        self._draft.signature_key = signature

    def build(
        self,
        *outputs: Node,
        signature: str | None = None,
        metadata: Mapping[str, bytes | str] | None = None,
        description: str = "",
        **named: Node,
    ) -> Model:
        """Write the model, after setting this subgraph's outputs if any are given.

        Args:
            *outputs: This subgraph's first outputs, as for `output`.
            signature: The key of this subgraph's signature.
            metadata: The model's metadata entries, by name. Text is stored as UTF-8.
            description: The model's description.
            **named: Further outputs, each under its key in the signature.

        Returns:
            The model, with all its subgraphs.

        Raises:
            UsageError: An output is not a Node of this builder, or a value does not fit its field.
        """
        if outputs or named:
            self.output(*outputs, signature=signature, **named)
        elif signature:
            self._draft.signature_key = signature
        drafts = [builder._draft for builder in self._builders or [self]]
        signatures = [draft.signature(index) for index, draft in enumerate(drafts)]
        graph = Graph(
            subgraphs=tuple(draft.subgraph() for draft in drafts),
            signatures=tuple(each for each in signatures if each is not None),
            metadata=tuple((key, _as_buffer(value)) for key, value in (metadata or {}).items()),
            description=description,
        )
        return Model.from_graph(graph)

    def _node(self, index: int) -> Node:
        return Node(self, index, self._draft.tensors[index])

    def _index_of(self, node: Node) -> int:
        if not isinstance(node, Node):
            raise UsageError(f"expected a tensor of this builder, not {type(node).__name__}")
        if node.builder is not self:
            raise UsageError(f"tensor '{node.tensor.name}' belongs to another subgraph or builder")
        return node.index

    def _option_value(self, value: Any) -> Any:
        """An option as the model stores it: a Builder becomes its subgraph's index."""
        if not isinstance(value, Builder):
            return value
        if value not in self._builders:
            raise UsageError("a called subgraph must come from this builder's subgraph()")
        return self._builders.index(value)

    def _add_operator(
        self,
        operator: Operator,
        given: Sequence[Operand],
        tensors: Sequence[Tensor | None],
        outputs: Sequence[Tensor],
        intermediates: Sequence[Tensor],
    ) -> Node | list[Node]:
        """Add an op whose inputs are `tensors`. Those that were `given` as Nodes exist already."""
        inputs: list[int | Tensor | None] = list(tensors)
        for position, operand in enumerate(given):
            if isinstance(operand, Node):
                inputs[position] = self._index_of(operand)
        indices = self._draft.add_operator(operator, inputs, outputs, intermediates)
        nodes = [self._node(index) for index in indices]
        return nodes[0] if len(nodes) == 1 else nodes


def _as_buffer(value: bytes | str) -> memoryview:
    return memoryview(value.encode() if isinstance(value, str) else bytes(value))
