"""Inputs in the `name:v,v,v` files of upstream's kernel tests."""

import math

import numpy as np

from litegauge import files
from litegauge.compat.random_numbers import Gaussian
from litegauge.errors import UsageError, choices
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port, select
from litegauge.model.file import Model, ModelLike
from litegauge.tensors import glibc_rand
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats import names, text
from litegauge.tensors.formats.read import Item, read_tensors
from litegauge.tensors.formats.write import check_capacity

RANGES = {"float32": (-1, 1), "int8": (-128, 127), "uint8": (0, 255)}
_DEFAULT_SIGNATURE = "serving_default"
_DISTRIBUTIONS = ("UNIFORM", "GAUSSIAN")


class InputGenerator:
    """Generates, reads and writes one set of a model's inputs, as upstream's class does.

        generator = InputGenerator("model.tflite")
        generator.generate_input("UNIFORM")
        generator.write_inputs_to_file("inputs.txt")

    Generating or reading replaces the inputs that it holds.
    """

    def __init__(self, model: ModelLike | None = None, signature: str | None = None) -> None:
        self._entry: Entry | None = None
        self._inputs: list[tuple[str, str]] = []
        if model is not None:
            self.load_model(model, signature)

    def load_model(self, model: ModelLike, signature: str | None = None) -> None:
        """The default is the only signature, or `serving_default`; with none, subgraph 0."""
        self._entry = default_entry(Model(model), signature)
        self._inputs = []

    def generate_input(self, distribution: str = "GAUSSIAN", seed: int | None = None) -> None:
        """Without a seed, float32, int8 and uint8 inputs get the values that upstream gives on
        Linux. Other types, and all with a seed, get those of `litegauge.inputs`."""
        if self._entry is None:
            raise UsageError("there is no model to generate inputs for", "Call load_model() first.")
        counts = [(port.tensor.type, port.tensor.count) for port in self._entry.inputs]
        check_capacity("the inputs' text", "named", counts)
        found = generate(self._entry, distribution, seed)
        self._inputs = [(p.name, text.line(found[p.position])) for p in by_name(self._entry.inputs)]

    def read_inputs_from_file(self, path: files.PathLike) -> None:
        """Take each line's name and values as text. This needs no model."""
        items = read_named(path)
        self._inputs = [(str(each.name), row.text.strip()) for each in items for row in rows(each)]

    def write_inputs_to_file(self, path: files.PathLike) -> None:
        if not self._inputs:
            raise UsageError("there are no inputs to write", "Generate or read them first.")
        lines = (f"{names.to_file(name)}:{values}\n" for name, values in self._inputs)
        files.write(path, "".join(lines))

    def get_inputs(self) -> list[tuple[str, str]]:
        """Each input's name, and its values joined by commas."""
        return list(self._inputs)


def default_entry(model: Model, signature: str | None = None) -> Entry:
    keys = [each.key for each in model.graph.signatures]
    if signature is None and keys:
        signature = keys[0] if len(keys) == 1 else _DEFAULT_SIGNATURE
    return select(model, signature)


def by_name(ports: tuple[Port, ...]) -> list[Port]:
    return sorted(ports, key=lambda port: port.name)  # The order of code points is UTF-8's too.


def generate(entry: Entry, distribution: str, seed: int | None = None) -> list[Array]:
    """An array for each input, in the model's order."""
    if (kind := str(distribution).upper()) not in _DISTRIBUTIONS:
        raise UsageError(f"Unsupported distribution {distribution}.", choices(kind, _DISTRIBUTIONS))
    key = entry.signature.key if entry.signature else None
    arrays = Feed(entry.model, signature=key, distribution=kind, seed=seed).case(0)
    ports = [port for port in by_name(entry.inputs) if port.tensor.type in RANGES and seed is None]
    # One stream of rand() serves all inputs, but each type has a Gaussian engine of its own.
    engines = {name: Gaussian() for name in RANGES}
    total = sum(arrays[port.position].size for port in ports)
    uniform = glibc_rand.rand(1, total if kind == "UNIFORM" else 0).astype(np.float32)
    for port in ports:
        (low, high), shape = RANGES[port.tensor.type], arrays[port.position].shape
        if kind == "UNIFORM":
            draws, uniform = np.split(uniform, [math.prod(shape)])
            values = np.float32(low) + np.float32(high - low) * draws / np.float32(2**31)
        else:
            values = engines[port.tensor.type].between(math.prod(shape), low, high)
        arrays[port.position] = values.astype(port.tensor.type).reshape(shape)
    return arrays


def read_named(path: files.PathLike) -> list[Item]:
    """The tensors in a file of `name:v,v,v` lines, whatever its suffix."""
    items = read_tensors(path, "named")
    if items[0].name is None or not isinstance(items[0].content, list):
        raise UsageError(f"Expected <name>:<value> lines in {path}")
    return items


def rows(item: Item) -> list[text.Row]:
    return item.content if isinstance(item.content, list) else []
