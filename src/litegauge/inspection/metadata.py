"""What `inspect` reports of a model's TFLite metadata and appended files."""

import math
from dataclasses import asdict

from litegauge.errors import UsageError
from litegauge.inspection.result import AppendedFile, MetadataInfo, PortMetadataInfo
from litegauge.model.file import Model
from litegauge.model.metadata.reader import (
    MAX_LABEL_FILE_BYTES,
    Metadata,
    PortMetadata,
    appended_files,
    read_labels,
    read_metadata,
)
from litegauge.results.records import Notice

_MAX_LABEL_FILES = 16


def metadata_info(model: Model) -> tuple[MetadataInfo | None, list[Notice]]:
    """Describe as much of the metadata as can be read, and warn of the rest."""
    warnings = []
    try:
        metadata = read_metadata(model)
    except UsageError as error:
        metadata = Metadata()
        warnings.append(_unreadable(error))
    sizes = appended_files(model)
    if metadata == Metadata() and not sizes:
        return None, warnings

    labels = {}
    for file in _label_files(metadata, sizes):
        try:
            labels[file] = read_labels(model, file)
        except UsageError as error:
            warnings.append(_unreadable(error))
    info = MetadataInfo(
        name=metadata.name,
        description=metadata.description,
        version=metadata.version,
        author=metadata.author,
        license=metadata.license,
        inputs=[_port_info(port) for port in metadata.inputs],
        outputs=[_port_info(port) for port in metadata.outputs],
        files=[AppendedFile(name, size, labels.get(name)) for name, size in sizes.items()],
    )
    return info, warnings


def _label_files(metadata: Metadata, sizes: dict[str, int]) -> list[str]:
    """The outputs' label files, as many as fit together within the limit for one."""
    named = [port.axis_label_file or port.value_label_file for port in metadata.outputs]
    chosen: list[str] = []
    total_bytes = 0
    for file in dict.fromkeys(filter(None, named)):
        total_bytes += sizes.get(file, 0)
        if not chosen or total_bytes <= MAX_LABEL_FILE_BYTES:
            chosen.append(file)
    return chosen[:_MAX_LABEL_FILES]


def _port_info(port: PortMetadata) -> PortMetadataInfo:
    fields = asdict(port)
    for key in ("mean", "std"):
        fields[key] = [value if math.isfinite(value) else None for value in fields[key]]
    return PortMetadataInfo(**fields)


def _unreadable(error: UsageError) -> Notice:
    return Notice("unreadable-metadata", f"Not shown: {error.message}. The model runs without it.")
