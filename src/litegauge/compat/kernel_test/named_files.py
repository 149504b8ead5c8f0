"""The files of upstream's kernel tests, which have a `name:v,v,v` line for each tensor."""

from collections.abc import Sequence

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.entry import Port
from litegauge.tensors.formats.read import Item, read_tensors
from litegauge.tensors.formats.write import check_capacity


def read_named(path: files.PathLike) -> list[Item]:
    """Read the tensors in a file of `name:v,v,v` lines, whatever its suffix."""
    items = read_tensors(path, "named")
    if items[0].name is None or not items[0].is_text:
        raise UsageError(f"Expected <name>:<value> lines in {path}")
    return items


def in_name_order(ports: Sequence[Port]) -> list[Port]:
    """Sort ports as upstream does, by their names' bytes. Code points sort as their UTF-8 does."""
    return sorted(ports, key=lambda port: port.name)


def check_text_size(destination: str, ports: Sequence[Port]) -> None:
    """Refuse tensors whose text would be too large to read back. The error names `destination`."""
    counts = [(port.tensor.type, port.tensor.count) for port in ports]
    check_capacity(destination, "named", counts)
