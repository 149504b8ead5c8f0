"""Upstream's InputGenerator: the random inputs of its kernel tests."""

from collections.abc import Iterator

import numpy as np

from litegauge import files
from litegauge.compat.kernel_test.named_files import (
    check_text_size,
    in_name_order,
    read_named,
)
from litegauge.compat.random_numbers import Gaussian
from litegauge.errors import UsageError, choices
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model, ModelLike
from litegauge.tensors import glibc_rand
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats import names
from litegauge.tensors.formats.text import text_lines

# The types for which upstream generates values, and their ranges.
VALUE_RANGES = {"float32": (-1, 1), "int8": (-128, 127), "uint8": (0, 255)}
_DEFAULT_SIGNATURE = "serving_default"
_DISTRIBUTIONS = ("UNIFORM", "GAUSSIAN")
_RAND_DEFAULT_SEED = 1
_RAND_MAX = np.float32(2**31 - 1)


class InputGenerator:
    """Generates, reads and writes one set of a model's inputs, as upstream's class does.

        generator = InputGenerator("model.tflite")
        generator.generate_input("UNIFORM")
        generator.write_inputs_to_file("inputs.txt")

    Generating or reading replaces the inputs that it holds.

    Args:
        model: A path, "sample:NAME", bytes or a `Model`. Only `generate_input` needs one, and
            `load_model` can give it later.
        signature: The key of the model's signature to use, with the default of `load_model`.

    Raises:
        UsageError: The model cannot be read, or it has no such signature.
    """

    def __init__(self, model: ModelLike | None = None, signature: str | None = None) -> None:
        self._entry: Entry | None = None
        self._inputs: list[tuple[str, str]] = []
        if model is not None:
            self.load_model(model, signature)

    def load_model(self, model: ModelLike, signature: str | None = None) -> None:
        """Choose the model to generate inputs for, and forget the inputs that are held.

        Args:
            model: A path, "sample:NAME", bytes or a `Model`.
            signature: The key of the signature to use. The default is the model's only one, or
                "serving_default" among several. A model without signatures uses subgraph 0.

        Raises:
            UsageError: The model cannot be read, or it has no such signature.
        """
        self._entry = kernel_test_entry(Model(model), signature)
        self._inputs = []

    def generate_input(self, distribution: str = "GAUSSIAN", seed: int | None = None) -> None:
        """Generate random values for every input of the model.

        Args:
            distribution: "GAUSSIAN" or "UNIFORM", in either letter case.
            seed: Without one, float32, int8 and uint8 inputs get the values that upstream gives
                on Linux. Other types, and all inputs if there is a seed, get the values of
                `litegauge.inputs`.

        Raises:
            UsageError: No model is loaded, the distribution or the seed is not valid, or the
                inputs are too large to hold as text.
        """
        if self._entry is None:
            raise UsageError("there is no model to generate inputs for", "Call load_model() first.")
        check_text_size("the inputs' text", self._entry.inputs)
        arrays = generate_inputs(self._entry, distribution, seed)
        ports = in_name_order(self._entry.inputs)
        self._inputs = [
            (port.name, text_lines.format_values(arrays[port.position])) for port in ports
        ]

    def read_inputs_from_file(self, path: files.PathLike) -> None:
        """Take each line's name and values from a file, as text. This needs no model.

        Args:
            path: A file of `name:v,v,v` lines, with any suffix.

        Raises:
            UsageError: The file cannot be read, or its lines have no names.
        """
        inputs = []
        for item in read_named(path):
            for row in item.rows:
                inputs.append((str(item.name), row.text.strip()))
        self._inputs = inputs

    def write_inputs_to_file(self, path: files.PathLike) -> None:
        """Write a `name:v,v,v` line for each input that is held.

        Args:
            path: The file to create or replace.

        Raises:
            UsageError: No inputs are held, or the file cannot be written.
        """
        if not self._inputs:
            raise UsageError("there are no inputs to write", "Generate or read them first.")
        lines = [f"{names.to_file(name)}:{values}\n" for name, values in self._inputs]
        files.write(path, "".join(lines))

    def get_inputs(self) -> list[tuple[str, str]]:
        """List the inputs that are held.

        Returns:
            A pair for each input: its name, and its values joined by commas. Generated inputs
            are sorted by name.
        """
        return list(self._inputs)


def kernel_test_entry(model: Model, signature: str | None = None) -> Entry:
    """Select a signature. The default is the only one, or `serving_default`, or else subgraph 0."""
    keys = [each.key for each in model.graph.signatures]
    if signature is None and keys:
        signature = keys[0] if len(keys) == 1 else _DEFAULT_SIGNATURE
    return select(model, signature)


def generate_inputs(entry: Entry, distribution: str, seed: int | None = None) -> list[Array]:
    """Make an array for each input, in the model's order, as `generate_input` describes."""
    name = str(distribution).upper()
    if name not in _DISTRIBUTIONS:
        raise UsageError(f"Unsupported distribution {distribution}.", choices(name, _DISTRIBUTIONS))
    signature = entry.signature.key if entry.signature else None
    arrays = Feed(entry.model, signature=signature, distribution=name, seed=seed).case(0)
    if seed is not None:
        return arrays

    ports = [port for port in in_name_order(entry.inputs) if port.tensor.type in VALUE_RANGES]
    counts = [(port.tensor.type, arrays[port.position].size) for port in ports]
    drawn = _uniform_values(counts) if name == "UNIFORM" else _gaussian_values(counts)
    for port, values in zip(ports, drawn, strict=True):
        shape = arrays[port.position].shape
        arrays[port.position] = values.astype(port.tensor.type).reshape(shape)
    return arrays


def _uniform_values(counts: list[tuple[str, int]]) -> Iterator[Array]:
    """Yield upstream's values for each type and count. One sequence of rand() serves all types."""
    total = sum(count for _, count in counts)
    unused = glibc_rand.rand(_RAND_DEFAULT_SEED, total).astype(np.float32)
    for type_name, count in counts:
        low, high = VALUE_RANGES[type_name]
        draws, unused = np.split(unused, [count])
        yield np.float32(low) + np.float32(high - low) * draws / _RAND_MAX


def _gaussian_values(counts: list[tuple[str, int]]) -> Iterator[Array]:
    """Yield upstream's values for each type and count. Each type has a generator of its own."""
    generators = {type_name: Gaussian() for type_name in VALUE_RANGES}
    for type_name, count in counts:
        low, high = VALUE_RANGES[type_name]
        yield generators[type_name].between(count, low, high)
