"""The subgraph that runs, and the names by which users refer to its inputs and outputs."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from litegauge.errors import UsageError, choices
from litegauge.model.file import Model
from litegauge.model.graph import Signature, Subgraph, Tensor
from litegauge.results.records import Notice
from litegauge.units import listed


class Port(Struct, frozen=True):
    """An input or an output of an entry."""

    role: str  # "input" or "output".
    position: int  # Among the ports of that role.
    index: int  # Among the subgraph's tensors.
    name: str  # What litegauge calls it. No other port of that role has this name.
    key: str | None  # In the signature.
    tensor: Tensor

    def __str__(self) -> str:
        return f"{self.role} '{self.name}'"


class Entry(Struct, frozen=True):
    """The subgraph of a model that a command runs, with its inputs and outputs."""

    model: Model
    index: int  # Among the model's subgraphs.
    signature: Signature | None
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    warnings: tuple[Notice, ...] = ()  # About how this subgraph was chosen.

    @property
    def subgraph(self) -> Subgraph:
        """The subgraph itself."""
        return self.model.graph.subgraphs[self.index]


def select(model: Model, key: str | None = None) -> Entry:
    """The entry for the signature named `key`, or for subgraph 0 if that is None."""
    signatures = {signature.key: signature for signature in model.graph.signatures}
    if key is None:
        default = next((each for each in signatures.values() if each.subgraph == 0), None)
        others = [name for name, each in signatures.items() if each is not default]
        return _entry(model, default, _warn_of_other_signatures(default, others))
    if key not in signatures:
        hint = choices(key, signatures) if signatures else "It has none: leave out --signature."
        raise UsageError(f"{model.name} has no signature '{key}'", hint)
    return _entry(model, signatures[key], ())


def lookup(ports: Sequence[Port], name: str | int) -> Port | None:
    """A port by signature key, tensor name or position, in that order; None if there is none."""
    if isinstance(name, str):
        by_key = [port for port in ports if name in (port.name, port.key)]
        if by_key:
            return by_key[0]
        by_tensor_name = [port for port in ports if port.tensor.name == name]
        if len(by_tensor_name) == 1:
            return by_tensor_name[0]
    return next((port for port in ports if str(port.position) == str(name)), None)


def find(ports: Sequence[Port], name: str | int, where: str) -> Port:
    """Like `lookup`, but a miss is a UsageError about `where`, the option or file with the name."""
    found = lookup(ports, name)
    if found is not None:
        return found
    role = ports[0].role if ports else "input"
    hint = choices(str(name), [port.name for port in ports])
    raise UsageError(f"{where} names '{name}', but the model has no such {role}", hint)


def _warn_of_other_signatures(used: Signature | None, others: list[str]) -> tuple[Notice, ...]:
    if not others:
        return ()
    label = f"signature '{used.key}'" if used else "subgraph 0"
    message = f"Using {label}. Choose another with --signature: {listed(others)}."
    return (Notice(code="other-signatures", message=message),)


def _entry(model: Model, signature: Signature | None, warnings: tuple[Notice, ...]) -> Entry:
    index = signature.subgraph if signature else 0
    subgraph = model.graph.subgraphs[index]
    inputs = _ports("input", subgraph, subgraph.inputs, signature.inputs if signature else {})
    outputs = _ports("output", subgraph, subgraph.outputs, signature.outputs if signature else {})
    return Entry(model, index, signature, inputs, outputs, warnings)


def _ports(
    role: str, subgraph: Subgraph, indices: tuple[int, ...], index_of_key: Mapping[str, int]
) -> tuple[Port, ...]:
    """Name each port by its key or else its tensor; if a name is empty or shared, by position."""
    keys = {index: key for key, index in index_of_key.items()}
    names = [keys.get(index) or subgraph.tensors[index].name for index in indices]
    if "" in names or len(set(names)) < len(names):
        names = [str(position) for position in range(len(indices))]
    return tuple(
        Port(role, position, index, names[position], keys.get(index), subgraph.tensors[index])
        for position, index in enumerate(indices)
    )
