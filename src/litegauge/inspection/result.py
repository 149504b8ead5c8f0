"""What `inspect` returns."""

from litegauge.results.records import Record, Result


class PortInfo(Record, frozen=True, kw_only=True):
    """An input or an output.

    `name` is its signature key if it has one, or else its tensor's name, or its position where
    those are empty or not unique. `shape_signature` has -1 for each dynamic dimension, for which
    `shape` has a placeholder. `size_bytes` is null for strings. `scales` and `zero_points` are
    empty unless it is quantized, and a scale that is not finite is null.
    """

    name: str
    tensor_name: str
    type: str
    shape: list[int]
    shape_signature: list[int] | None
    size_bytes: int | None
    scales: list[float | None]
    zero_points: list[int]


class SignatureInfo(Record, frozen=True):
    """A signature: the index of its subgraph, and the keys of its inputs and outputs."""

    key: str
    subgraph: int
    inputs: list[str]
    outputs: list[str]


class OperatorInfo(Record, frozen=True, kw_only=True):
    """One op. `name` is the builtin's name, or the code of a custom op.

    `type` is that of its first output. The shapes follow from those of the model's inputs. An
    absent input's shape is null, and a dimension that cannot be known without a run is -1. `macs`
    counts multiply-accumulates with weights, and is null where that is unknown, as for a custom op.
    `weight_bytes` is the size of the constants that the op reads, and `subgraphs` has the indices
    of those that it calls.
    """

    index: int
    name: str
    custom: bool
    version: int
    type: str | None
    input_shapes: list[list[int] | None]
    output_shapes: list[list[int]]
    macs: int | None
    weight_bytes: int
    subgraphs: list[int]


class SubgraphInfo(Record, frozen=True):
    """A subgraph and its ops, in the order that they run."""

    index: int
    name: str
    operators: list[OperatorInfo]


class InspectResult(Result, frozen=True, kw_only=True):
    """What is in a model. `inputs`, `outputs`, `macs` and `operators` are those of `subgraph`.

    `subgraph` is the index of the one that would run. `macs` sums the multiply-accumulates of the
    ops whose count is known, and `macs_complete` says whether that is all of them. If it is not,
    and the sum is 0, `macs` is null. `weight_bytes` is for the whole file, with shared weights
    counted once. `metadata` has the names of the model's metadata entries.
    """

    description: str
    metadata: list[str]
    signatures: list[SignatureInfo]
    subgraph: int
    inputs: list[PortInfo]
    outputs: list[PortInfo]
    macs: int | None
    macs_complete: bool
    weight_bytes: int
    operators: list[OperatorInfo]
    other_subgraphs: list[SubgraphInfo]
