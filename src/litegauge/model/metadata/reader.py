"""Read a model's TFLite metadata, and the files that are appended to the model.

Each function raises UsageError for damage in the part that it reads, so call one only when its
answer is needed. The numbers of fields and members are those of upstream's metadata_schema.fbs.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from litegauge.errors import UsageError
from litegauge.files import decode_text
from litegauge.model.entry import Entry, Port
from litegauge.model.file import Model
from litegauge.model.metadata.table import Damaged, Table
from litegauge.model.schema import IDENTIFIER_SPAN
from litegauge.units import counted

if TYPE_CHECKING:
    from litegauge.model.formats.archive import Archive

MAX_LABEL_FILE_BYTES = 2 * 2**20

_ENTRY_NAME = "TFLITE_METADATA"
_IDENTIFIER = b"M001"
_COLOR_SPACES = {1: "rgb", 2: "grayscale"}
_AXIS_LABELS = 2  # Of AssociatedFileType.
_VALUE_LABELS = 3
_IMAGE_PROPERTIES = 2  # Of the union ContentProperties.
_AUDIO_PROPERTIES = 4
_NORMALIZATION_OPTIONS = 1  # Of the union ProcessUnitOptions.


@dataclass(frozen=True)
class PortMetadata:
    """What the metadata says about an input or an output. What it leaves out is empty or None.

    Attributes:
        mean: With `std`, the normalization: real value = (pixel - mean) / std. Each has one
            number, or one for each channel. They are as stored, so a `std` can be 0.
        color_space: "rgb" or "grayscale".
        axis_label_file: The appended file that names the places along an axis, as of a classifier.
        value_label_file: The one that names the tensor's values, as of a detector's classes.
    """

    name: str = ""
    description: str = ""
    mean: tuple[float, ...] = ()
    std: tuple[float, ...] = ()
    color_space: str | None = None
    sample_rate_hz: int | None = None
    channels: int | None = None
    axis_label_file: str | None = None
    value_label_file: str | None = None


@dataclass(frozen=True)
class Metadata:
    """A model's TFLite metadata. `inputs` and `outputs` describe those of subgraph 0."""

    name: str = ""
    description: str = ""
    version: str = ""
    author: str = ""
    license: str = ""
    inputs: tuple[PortMetadata, ...] = ()
    outputs: tuple[PortMetadata, ...] = ()


def read_metadata(model: Model) -> Metadata:
    """Read a model's metadata. If it has none, every field is empty."""
    data = dict(model.graph.metadata).get(_ENTRY_NAME)
    if not data:
        return Metadata()
    try:
        return _metadata(data)
    except Damaged as error:
        raise UsageError(f"the metadata of {model.name} is damaged: {error}") from None


def port_metadata(entry: Entry, port: Port) -> PortMetadata:
    """Read the metadata of one input or output. If it has none, every field is empty."""
    if entry.index != 0:
        return PortMetadata()
    metadata = read_metadata(entry.model)
    described = metadata.inputs if port.role == "input" else metadata.outputs
    ports = entry.inputs if port.role == "input" else entry.outputs
    if not described:
        return PortMetadata()
    if len(described) != len(ports):
        raise UsageError(
            f"the metadata of {entry.model.name} describes {counted(len(described), port.role)}, "
            f"but the model has {len(ports):,}"
        )
    return described[port.position]


def appended_files(model: Model) -> dict[str, int]:
    """The size in bytes of each file that is appended to a model, by its name."""
    return _archive(model).sizes


def read_labels(model: Model, file: str) -> list[str]:
    """Read the lines of an appended file. A blank line holds a place, and gives an empty label."""
    archive = _archive(model)
    subject = f"the label file '{file}' of {model.name}"
    if file not in archive.sizes:
        raise UsageError(f"{subject} is named in its metadata, but is missing or damaged")
    return text_lines(archive.read(file, MAX_LABEL_FILE_BYTES, subject))


def text_lines(data: bytes) -> list[str]:
    """Split a text file into lines, without the spaces around each."""
    return [line.strip() for line in decode_text(data).splitlines()]


def _archive(model: Model) -> "Archive":
    from litegauge.model.formats.archive import Archive  # Lazily, as zipfile is slow to import.

    return Archive(model.data)


def _metadata(data: memoryview) -> Metadata:
    if data[IDENTIFIER_SPAN] != _IDENTIFIER:
        raise Damaged(f"its bytes 4 to 7 are not '{_IDENTIFIER.decode()}'")
    root = Table.root(data)
    subgraphs = root.tables(3)
    inputs = subgraphs[0].tables(2) if subgraphs else []
    outputs = subgraphs[0].tables(3) if subgraphs else []
    return Metadata(
        name=root.text(0),
        description=root.text(1),
        version=root.text(2),
        author=root.text(4),
        license=root.text(5),
        inputs=tuple(map(_port_metadata, inputs)),
        outputs=tuple(map(_port_metadata, outputs)),
    )


def _port_metadata(tensor: Table) -> PortMetadata:
    content = tensor.table(3)
    image = content.union(0, _IMAGE_PROPERTIES)
    audio = content.union(0, _AUDIO_PROPERTIES)
    mean, std = _normalization(tensor.tables(4))
    files = tensor.tables(6)
    return PortMetadata(
        name=tensor.text(0),
        description=tensor.text(1),
        mean=mean,
        std=std,
        color_space=_COLOR_SPACES.get(image.integer(0, "b")),
        sample_rate_hz=audio.integer(0, "I") or None,
        channels=audio.integer(1, "I") or None,
        axis_label_file=_first_file(files, _AXIS_LABELS),
        value_label_file=_first_file(files, _VALUE_LABELS),
    )


def _normalization(process_units: list[Table]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    for unit in process_units:
        options = unit.union(0, _NORMALIZATION_OPTIONS)
        mean = options.floats(0)
        std = options.floats(1)
        if mean and std:
            return mean, std
    return (), ()


def _first_file(files: list[Table], file_type: int) -> str | None:
    """The name of the first file of a type. Any later ones are its translations."""
    return next((file.text(0) for file in files if file.integer(2, "b") == file_type), None)
