"""The inputs of one run of a command: given, generated, or some of each."""

import copy
import math
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from litegauge.errors import RunError, UsageError, choices, reworded
from litegauge.files import path_text
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port, select
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.results.records import Notice
from litegauge.tensors import generate, user_inputs
from litegauge.tensors.formats.bind import Cases
from litegauge.tensors.input_info import InputInfo, describe
from litegauge.tensors.ranges.propagate import input_domains, suspects
from litegauge.units import counted, dims, listed, size

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_CASE_BYTES = 2 * 2**30
MAX_CASES = 1_000_000


class Feed:
    """Checks the input options against a model, then yields one list of arrays for each case."""

    def __init__(
        self,
        model: Model,
        *,
        cases: int | None = None,
        default_cases: int = 1,
        resizable: bool = True,
        **options: "Unpack[InputOptions]",
    ) -> None:
        """Unless `resizable`, a given array never sets a dynamic shape: its rows are cases."""
        for name in options.keys() - InputOptions.__annotations__.keys():
            hint = choices(name, InputOptions.__annotations__)
            raise UsageError(f"there is no option '{name}'", hint)
        self.entry = select(model, options.get("signature"))
        self.warnings = list(self.entry.warnings)
        ports, quantize = self.entry.inputs, bool(options.get("quantize"))
        self._seed = _whole(options.get("seed"), "--seed", 0, 2**64 - 1) or 0
        self._distribution = str(options.get("distribution") or "uniform").lower()
        if self._distribution not in generate.DISTRIBUTIONS:
            hint = choices(self._distribution, generate.DISTRIBUTIONS)
            raise UsageError(f"there is no distribution '{self._distribution}'", hint)
        for port in ports:
            if port.tensor.type != "string" and dtypes.bits(port.tensor.type) is None:
                raise UsageError(f"{port} is a {port.tensor.type} tensor, which takes no values")

        asked = user_inputs.by_position(ports, options.get("shape"), "--shape")
        ranges = user_inputs.by_position(ports, options.get("range"), "--range")
        items = user_inputs.given_items(ports, options.get("inputs"), options.get("input"))
        for position in ranges.keys() & items.keys():
            raise UsageError(f"{ports[position]} has both given values and a --range", "Drop one.")
        chosen = {p: user_inputs.asked_shape(ports[p], shape) for p, shape in asked.items()}
        self.shapes = [
            chosen[p] if p in chosen else self._shape(port, items.get(p) if resizable else None)
            for p, port in enumerate(ports)
        ]
        self._given = {
            p: Cases(item, ports[p], self.shapes[p], quantize=quantize) for p, item in items.items()
        }
        self.count = self._count(_whole(cases, "--cases", 1, MAX_CASES), default_cases)

        generated = [port for port in ports if port.position not in items]
        self._check_size(generated)
        domains = input_domains(self.entry, self.shapes) if generated else []
        self._spans: dict[int, generate.Span] = {}
        self.inputs: list[InputInfo] = []
        for p, port in enumerate(ports):
            if p in items:
                self.inputs.append(self._info(port, "given", file=items[p].source))
            elif p in ranges:
                self._spans[p] = generate.given_span(port, ranges[p], real=quantize)
                self.inputs.append(self._info(port, "range"))
            else:
                self._spans[p] = generate.inferred_span(port.tensor, domain := domains[p])
                reason = domain.reason if domain else None
                self.inputs.append(self._info(port, "inferred" if domain else "default", reason))

        self.settings: dict[str, Any] = {
            "signature": self.entry.signature and self.entry.signature.key,
            "shape": {ports[p].name: list(shape) for p, shape in chosen.items()},
            "range": {ports[p].name: [np.asarray(n).item() for n in r] for p, r in ranges.items()},
            "distribution": self._distribution,
            "seed": self._seed,
            "inputs": _label(options.get("inputs")),
            "input": {str(k): _label(v) for k, v in (options.get("input") or {}).items()},
            "quantize": quantize,
        }
        self.files = [item.source for item in items.values()]

    def case(self, number: int) -> list[Array]:
        """One case's arrays, in the model's order. They do not depend on the number of cases."""
        return [self._values(port, number) for port in self.entry.inputs]

    def with_count(self, count: int) -> "Feed":
        """A copy with another number of cases. Generated ones do not depend on their number."""
        changed = copy.copy(self)
        changed.count = count
        return changed

    def __iter__(self) -> Iterator[list[Array]]:
        return map(self.case, range(self.count))

    def explain(self, error: RunError) -> RunError:
        """Add to a failed invoke's error the generated input that may have caused it."""
        ports = [port for port in suspects(self.entry, error) if port.position in self._spans]
        if not ports:
            return error
        # An integer is likelier to be an index or a size than an activation is.
        plain = [p for p in ports if dtypes.is_integer(p.tensor.type) and not p.tensor.quantized]
        ports = plain or ports
        likely = listed((f"{p} ({self.inputs[p.position].origin})" for p in ports), 3)
        name = shlex.quote(ports[0].name)
        hint = (
            f"The generated values of {likely} may be the cause. Set valid ones with "
            f"--range {name}=LOW,HIGH or --input {name}=FILE."
        )
        return reworded(error, hint=f"{hint}\n{error.hint}".strip())

    def _values(self, port: Port, number: int) -> Array:
        if (cases := self._given.get(port.position)) is not None:
            return cases[number % len(cases)]
        shape, span = self.shapes[port.position], self._spans[port.position]
        seed = (number, port.position, self._seed)
        return generate.draw(port.tensor.type, shape, span, self._distribution, seed)

    def _shape(self, port: Port, item: Any) -> tuple[int, ...]:
        if shape := user_inputs.array_shape(port, item):
            return shape
        shape = tuple(1 if n < 0 else n for n in port.tensor.shape)
        if -1 in (pattern := user_inputs.open_shape(port)):
            message = (
                f"Input '{port.name}' has the dynamic shape {dims(pattern)} and runs as "
                f"{dims(shape)}. Set another with --shape {shlex.quote(port.name)}={dims(shape)}."
            )
            self.warnings.append(Notice(code="dynamic-shape", message=message))
        return shape

    def _count(self, asked: int | None, default: int) -> int:
        """An input that is given once serves every case."""
        counts = {str(self.entry.inputs[p]): len(cases) for p, cases in self._given.items()}
        if len(set(counts.values()) - {1}) > 1:
            held = listed(f"{count:,} for {port}" for port, count in counts.items())
            raise UsageError(f"the given inputs differ in their number of cases: {held}")
        held_cases = max(counts.values(), default=default)
        is_open = len(counts) < len(self.entry.inputs) and max(counts.values(), default=1) == 1
        if asked and asked > held_cases and counts and not is_open:
            raise UsageError(f"--cases is {asked:,}, but {counted(held_cases, 'case')} are given")
        return asked or held_cases

    def _check_size(self, ports: Sequence[Port]) -> None:
        widths = {port.position: dtypes.held_bytes(port.tensor.type) for port in ports}
        # numpy refuses huge dimensions even beside a 0.
        sizes = {p: math.prod(n or 1 for n in self.shapes[p]) * each for p, each in widths.items()}
        if sum(sizes.values()) > MAX_CASE_BYTES:
            largest = max(sizes, key=sizes.__getitem__)
            raise UsageError(
                f"the generated inputs would take {size(sum(sizes.values()))} a case; "
                f"the limit is {size(MAX_CASE_BYTES)}",
                f"Give {self.entry.inputs[largest]} a --shape below {dims(self.shapes[largest])}.",
            )

    def _info(
        self, port: Port, source: str, reason: str | None = None, file: str | None = None
    ) -> InputInfo:
        tensor = replace(port.tensor, name=port.name, shape=self.shapes[port.position])
        strings = self._values(port, 0) if tensor.type == "string" else None
        return describe(tensor, self._spans.get(port.position), strings, source, reason, file)


def _whole(value: Any, flag: str, low: int, high: int) -> int | None:
    if value is not None and not (isinstance(value, int | np.integer) and low <= value <= high):
        raise UsageError(f"{flag} must be a whole number from {low} to {high:,}, not {value!r}")
    return None if value is None else int(value)


def _label(source: Any) -> str | None:
    if isinstance(source, str | os.PathLike):
        return path_text(source)
    return None if source is None else "arrays"
