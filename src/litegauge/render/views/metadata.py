"""The section of `inspect` on a model's TFLite metadata."""

from collections.abc import Iterator, Sequence

from litegauge.inspection.result import AppendedFile, MetadataInfo, PortMetadataInfo
from litegauge.render.blocks import Fact, Facts, Section, Text
from litegauge.units import counted, listed, size

_MAX_CHARACTERS = 500  # Of one fact.
_SHOWN_LABELS = 5


def section(metadata: MetadataInfo | None) -> Section:
    """Say what the model is, what its inputs and outputs mean, and which files it carries."""
    if metadata is None:
        return []
    facts = [(label, _one_line(value)) for label, value in _facts(metadata) if value]
    return [Text("Metadata", "heading"), Facts(facts)] if facts else []


def _facts(metadata: MetadataInfo) -> Iterator[Fact]:
    yield "name", metadata.name
    yield "description", metadata.description
    yield "version", metadata.version
    yield "author", metadata.author
    yield "license", metadata.license
    for role, ports in (("input", metadata.inputs), ("output", metadata.outputs)):
        for position, port in enumerate(ports):
            meaning = ": ".join(filter(None, (port.name, port.description)))
            yield f"{role} {position}", meaning or "unnamed"
            yield "  content", _content(port)
            yield "  normalize", _normalization(port)
            yield "  labels", _labels(port, metadata.files)
    yield "files", listed(f"{file.name} ({size(file.size_bytes)})" for file in metadata.files)


def _content(port: PortMetadataInfo) -> str:
    if port.color_space:
        return "RGB image" if port.color_space == "rgb" else "grey image"
    if not port.sample_rate_hz:
        return ""
    channels = f", {counted(port.channels, 'channel')}" if port.channels else ""
    return f"audio at {port.sample_rate_hz:,} Hz{channels}"


def _normalization(port: PortMetadataInfo) -> str:
    return f"mean {_numbers(port.mean)}; std {_numbers(port.std)}" if port.mean else ""


def _numbers(values: Sequence[float | None]) -> str:
    return listed("NaN" if value is None else f"{value:.6g}" for value in values)


def _labels(port: PortMetadataInfo, files: Sequence[AppendedFile]) -> str:
    name = port.axis_label_file or port.value_label_file
    if not name:
        return ""
    labels = next((file.labels for file in files if file.name == name), None)
    return f"{listed(labels, _SHOWN_LABELS)} ({name})" if labels else name


def _one_line(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _MAX_CHARACTERS else f"{words[:_MAX_CHARACTERS]}..."
