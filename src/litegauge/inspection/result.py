"""What `inspect` returns."""

from msgspec import field

from litegauge.results.records import Record, Result
from litegauge.results.table import MainTable

_COLUMNS = (
    "index",
    "name",
    "type",
    "custom",
    "version",
    "input_shapes",
    "output_shapes",
    "macs",
    "weight_bytes",
    "weight_type",
    "hybrid",
)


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
    of those that it calls. `weight_type` is the type of its quantized weights of at most 8 bits,
    or null, and it is `hybrid` if it makes floats with those.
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
    input_types: list[str | None] = field(default_factory=list)
    output_types: list[str] = field(default_factory=list)
    weight_type: str | None = None
    hybrid: bool = False


class SubgraphInfo(Record, frozen=True):
    """A subgraph and its ops, in the order that they run."""

    index: int
    name: str
    operators: list[OperatorInfo]


class PortMetadataInfo(Record, frozen=True, kw_only=True):
    """What the metadata says about an input or an output. What it leaves out is empty or null.

    A real value is (pixel - `mean`) / `std`, with one number or one for each channel; one that is
    not finite is null. `color_space` is "rgb" or "grayscale". `axis_label_file` names the places
    along an axis, as of a classifier's scores, and `value_label_file` the tensor's values.
    """

    name: str
    description: str
    mean: list[float | None]
    std: list[float | None]
    color_space: str | None
    sample_rate_hz: int | None
    channels: int | None
    axis_label_file: str | None
    value_label_file: str | None


class AppendedFile(Record, frozen=True):
    """A file appended to the model. `labels` has its lines if it was read as an output's labels."""

    name: str
    size_bytes: int
    labels: list[str] | None


class MetadataInfo(Record, frozen=True, kw_only=True):
    """A model's TFLite metadata. `inputs` and `outputs` are for subgraph 0, in the stored order."""

    name: str
    description: str
    version: str
    author: str
    license: str
    inputs: list[PortMetadataInfo]
    outputs: list[PortMetadataInfo]
    files: list[AppendedFile]


class InspectResult(Result, frozen=True, kw_only=True):
    """What is in a model. `inputs`, `outputs`, `macs` and `operators` are those of `subgraph`.

    `subgraph` is the index of the one that would run. `macs` sums the multiply-accumulates of the
    ops whose count is known, and `macs_complete` says whether that is all of them. If it is not,
    and the sum is 0, `macs` is null. `weight_bytes` is for the whole file, with shared weights
    counted once. `metadata` has the names of the model's metadata entries, and
    `tflite_metadata` what the entry TFLITE_METADATA and the appended files say, or null.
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
    tflite_metadata: MetadataInfo | None = None

    def _table(self) -> MainTable:
        return MainTable(self.operators, _COLUMNS)
