"""The subgraph that runs, and the names by which users refer to its inputs and outputs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from litegauge.errors import UsageError, choices
from litegauge.model.file import Model
from litegauge.model.graph import Signature, Subgraph, Tensor
from litegauge.results.records import Notice
from litegauge.units import listed


@dataclass(frozen=True)
class Port:
    """An input or an output. `name` is unique on its side, and is what litegauge writes."""

    role: str
    position: int
    index: int  # Among the subgraph's tensors.
    name: str
    key: str | None  # In the signature.
    tensor: Tensor

    def __str__(self) -> str:
        return f"{self.role} '{self.name}'"


@dataclass(frozen=True)
class Entry:
    """One way into a model."""

    model: Model
    index: int
    signature: Signature | None
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    warnings: tuple[Notice, ...] = ()

    @property
    def subgraph(self) -> Subgraph:
        return self.model.graph.subgraphs[self.index]


def select(model: Model, key: str | None = None) -> Entry:
    """The entry for a signature; without one, subgraph 0."""
    signatures = {signature.key: signature for signature in model.graph.signatures}
    warnings = []
    if key is None:
        signature = next((each for each in signatures.values() if each.subgraph == 0), None)
        if others := [name for name, each in signatures.items() if each is not signature]:
            ran = f"signature '{signature.key}'" if signature else "subgraph 0"
            message = f"Using {ran}. Choose another with --signature: {listed(others)}."
            warnings.append(Notice(code="other-signatures", message=message))
    elif (signature := signatures.get(key)) is None:
        hint = choices(key, signatures) if signatures else "It has none: leave out --signature."
        raise UsageError(f"{model.name} has no signature '{key}'", hint)
    index = signature.subgraph if signature else 0
    subgraph = model.graph.subgraphs[index]
    inputs = _ports("input", subgraph, subgraph.inputs, signature)
    outputs = _ports("output", subgraph, subgraph.outputs, signature)
    return Entry(model, index, signature, inputs, outputs, tuple(warnings))


def _ports(
    role: str, subgraph: Subgraph, indices: tuple[int, ...], signature: Signature | None
) -> tuple[Port, ...]:
    keys = {index: key for key, index in getattr(signature, f"{role}s", {}).items()}
    names = [keys.get(index) or subgraph.tensors[index].name for index in indices]
    if "" in names or max(Counter(names).values(), default=1) > 1:
        names = [str(position) for position in range(len(indices))]
    return tuple(
        Port(role, position, index, names[position], keys.get(index), subgraph.tensors[index])
        for position, index in enumerate(indices)
    )


def lookup(ports: Sequence[Port], name: str | int) -> Port | None:
    """A port by signature key, tensor name or position, in that order."""
    if isinstance(name, str):
        if found := [port for port in ports if name in (port.name, port.key)]:
            return found[0]
        if len(found := [port for port in ports if port.tensor.name == name]) == 1:
            return found[0]
    return next((port for port in ports if str(port.position) == str(name)), None)


def find(ports: Sequence[Port], name: str | int, where: str) -> Port:
    """Like `lookup`, but a miss is an error about the option or file `where`."""
    if port := lookup(ports, name):
        return port
    role = ports[0].role if ports else "input"
    hint = choices(str(name), [port.name for port in ports])
    raise UsageError(f"{where} names '{name}', but the model has no such {role}", hint)
