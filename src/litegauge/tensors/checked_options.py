"""The input options of a command, checked against its model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from msgspec import Struct, structs

from litegauge.errors import UsageError, choices
from litegauge.files import path_text
from litegauge.model import dtypes
from litegauge.model.entry import Entry, Port, find, select
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.options.table import DISTRIBUTIONS, INPUT_OPTIONS, OPTIONS
from litegauge.options.values import preprocess_label
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.input_shapes import checked_shape
from litegauge.tensors.media.options import MediaOptions, media_options
from litegauge.tensors.streams.file_list import FileList
from litegauge.tensors.twins import Twin, twins_in_first, twins_of
from litegauge.tensors.user_inputs import GivenValues, by_position, files_of, given_values

_MAX_SEED = 2**64 - 1


class CheckedOptions(Struct, frozen=True):
    """The input options with their defaults filled in. The dicts are keyed by input position."""

    entry: Entry
    seed: int
    distribution: str
    quantize: bool
    shapes: dict[int, Shape]  # From --shape.
    ranges: dict[int, Any]  # From --range. `spans.given_span` checks the bounds.
    given: GivenValues
    media: MediaOptions
    twins: dict[int, Twin]
    as_passed: InputOptions

    def for_twin(self, second: Entry) -> "CheckedOptions":
        """The same options and given values, for the inputs of a second model."""
        twins = twins_in_first(self.entry, second)
        moved = {twin.port.position: position for position, twin in twins.items()}

        def at_own_positions(by_first: Mapping[int, Any]) -> dict[int, Any]:
            return {moved[position]: value for position, value in by_first.items()}

        in_step = [moved[position] for position in self.given.in_step]
        return structs.replace(
            self,
            entry=second,
            shapes=at_own_positions(self.shapes),
            ranges=at_own_positions(self.ranges),
            given=GivenValues(at_own_positions(self.given.by_input), in_step),
            twins=twins,
        )

    def settings(self) -> dict[str, Any]:
        """The options as a result's `settings` hold them."""
        ports = self.entry.inputs
        signature = self.entry.signature
        shapes = {ports[position].name: list(shape) for position, shape in self.shapes.items()}
        ranges = {ports[position].name: _plain(ends) for position, ends in self.ranges.items()}
        some_inputs = {
            str(name): _source_label(source, find(ports, name, "--input"))
            for name, source in (self.as_passed.get("input") or {}).items()
        }
        preprocess = self.as_passed.get("preprocess")
        return {
            "signature": signature.key if signature else None,
            "shape": shapes,
            "range": ranges,
            "distribution": self.distribution,
            "seed": self.seed,
            "inputs": _source_label(self.as_passed.get("inputs")),
            "input": some_inputs,
            "quantize": self.quantize,
            **self.media.settings(),
            **({} if preprocess is None else {"preprocess": preprocess_label(preprocess)}),
        }


def check_options(
    model: Model, options: InputOptions, twin: Entry | None, cases: int | None
) -> CheckedOptions:
    """Choose the model's entry, resolve the names in the options, and read the files they give."""
    _refuse_unknown(options)
    entry = select(model, options.get("signature"))
    ports = entry.inputs
    seed = _seed(options.get("seed"))
    distribution = _distribution(options.get("distribution"))
    for port in ports:
        _check_takes_values(port)
    asked_shapes = by_position(ports, options.get("shape"), "--shape")
    ranges = by_position(ports, options.get("range"), "--range")
    media = media_options(options)
    given = given_values(ports, options, cases)
    media.refuse_unused(
        [each.kind for each in given.by_input.values() if isinstance(each, FileList)]
    )
    with_both = ranges.keys() & given.by_input.keys()
    if with_both:
        port = ports[with_both.pop()]
        raise UsageError(f"{port} has both given values and a --range", "Drop one.")
    shapes = {
        position: checked_shape(ports[position], shape) for position, shape in asked_shapes.items()
    }
    quantize = bool(options.get("quantize"))
    twins = twins_of(entry, twin)
    return CheckedOptions(
        entry, seed, distribution, quantize, shapes, ranges, given, media, twins, options
    )


def whole_number(value: Any, flag: str, low: int, high: int) -> int:
    """Check that an option's value is an integer from `low` to `high`."""
    if not (isinstance(value, int | np.integer) and low <= value <= high):
        raise UsageError(f"{flag} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def _refuse_unknown(options: InputOptions) -> None:
    known = [option.name for option in INPUT_OPTIONS]
    for name in options:
        if name not in known:
            raise UsageError(f"there is no option '{name}'", choices(name, known))


def _seed(asked: object) -> int:
    seed = OPTIONS["seed"].default if asked is None else asked
    return whole_number(seed, "--seed", 0, _MAX_SEED)


def _distribution(asked: object) -> str:
    name = str(asked or OPTIONS["distribution"].default).lower()
    if name not in DISTRIBUTIONS:
        raise UsageError(f"there is no distribution '{name}'", choices(name, DISTRIBUTIONS))
    return name


def _check_takes_values(port: Port) -> None:
    type_name = port.tensor.type
    if type_name != "string" and dtypes.bits(type_name) is None:
        raise UsageError(f"{port} is a {type_name} tensor, which takes no values")


def _plain(numbers: Any) -> list[Any]:
    """Python's or numpy's numbers as a list that JSON can hold."""
    return [np.asarray(number).item() for number in numbers]


def _source_label(source: object, port: Port | None = None) -> str | list[str] | None:
    if source is None:
        return None
    paths = [path_text(path) for path in files_of(source, port)]
    if len(paths) > 1:
        return paths
    return paths[0] if paths else "arrays"
