"""What `inspect` returns."""

from litegauge.results.records import Record, Result


class PortInfo(Record, frozen=True, kw_only=True):
    """An input or output. `name` is its signature key if it has one."""

    name: str
    tensor_name: str
    type: str
    shape: list[int]
    shape_signature: list[int] | None
    size_bytes: int | None
    scales: list[float | None]
    zero_points: list[int]


class SignatureInfo(Record, frozen=True):
    key: str
    subgraph: int
    inputs: list[str]
    outputs: list[str]


class OperatorInfo(Record, frozen=True, kw_only=True):
    """`macs` is null where it is unknown, as for a custom op.

    An absent input has no shape, and a dimension that exists only at run time is -1.
    """

    index: int
    name: str
    custom: bool
    version: int
    type: str | None  # Of its first output.
    input_shapes: list[list[int] | None]
    output_shapes: list[list[int]]
    macs: int | None
    weight_bytes: int
    subgraphs: list[int]


class SubgraphInfo(Record, frozen=True):
    index: int
    name: str
    operators: list[OperatorInfo]


class InspectResult(Result, frozen=True, kw_only=True):
    """The subgraph that would run. `macs` sums the ops whose count is known, and is null if
    unknown ops are all that could count."""

    description: str
    metadata: list[str]
    signatures: list[SignatureInfo]
    subgraph: int
    inputs: list[PortInfo]
    outputs: list[PortInfo]
    macs: int | None
    macs_complete: bool
    weight_bytes: int  # In the whole file, with shared weights counted once.
    operators: list[OperatorInfo]
    other_subgraphs: list[SubgraphInfo]
