"""Pair the inputs or the outputs of two models, and find those that are lost or have moved."""

from collections.abc import Sequence
from typing import NamedTuple

from litegauge.model.entry import Port
from litegauge.model.graph import squeezed


class PortPair(NamedTuple):
    """An input or output of the first model, and the corresponding one of the second."""

    first: Port
    second: Port


def pair_ports(first_ports: Sequence[Port], second_ports: Sequence[Port]) -> list[PortPair]:
    """Pair ports by name, then the rest by shape, then the rest in order."""
    partners: dict[int, Port] = {}
    unpaired = list(second_ports)
    for rule in (_have_same_key, _have_same_name, _have_same_shape, _any_ports):
        for first in first_ports:
            if first.position in partners:
                continue
            partner = next((second for second in unpaired if rule(first, second)), None)
            if partner:
                partners[first.position] = partner
                unpaired.remove(partner)
    return [PortPair(first_ports[position], partners[position]) for position in sorted(partners)]


def describe_port_change(first_ports: Sequence[Port], pairs: Sequence[PortPair]) -> str | None:
    """Say which of the first model's ports the second lacks or has at another position, if any."""
    paired_positions = {pair.first.position for pair in pairs}
    for port in first_ports:
        if port.position not in paired_positions:
            return f"{port} of the first model is missing"
    for first, second in pairs:
        if first.position != second.position:
            return (
                f"{first} has moved from position {first.position} to {second.position}, "
                f"and firmware finds an {first.role} by its position"
            )
    return None


def _have_same_key(first: Port, second: Port) -> bool:
    return first.key is not None and first.key == second.key


def _have_same_name(first: Port, second: Port) -> bool:
    if first.name == second.name:
        return True
    return bool(first.tensor.name) and first.tensor.name == second.tensor.name


def _have_same_shape(first: Port, second: Port) -> bool:
    return squeezed(first.tensor.shape) == squeezed(second.tensor.shape)


def _any_ports(first: Port, second: Port) -> bool:
    return True
