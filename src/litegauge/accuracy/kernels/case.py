"""A generated case: named by its op, type, seed and number, and built only when it is needed."""

import importlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Integral

from litegauge.accuracy.kernels.draw import RECIPES, TYPES, Draw
from litegauge.errors import UsageError, choices
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import Tensor
from litegauge.units import dims

for _module in ("weighted", "arithmetic", "movement"):  # Each registers its recipes.
    importlib.import_module(f"{__package__}.recipes.{_module}")

DEFAULT_CASES = 20
MAX_CASES = 1_000_000


@dataclass(frozen=True)
class Built:
    entry: Entry
    inputs: list[Array]
    choices: Mapping[str, int]
    description: str


@dataclass(frozen=True)
class KernelCase:
    """A one-op `model` with its `inputs`. It is the same whatever other cases are made."""

    op: str
    type: str
    seed: int
    number: int
    # Set only while shrinking: the choices to replay, and which values to draw for them.
    _choices: tuple[tuple[str, int], ...] | None = field(default=None, repr=False)
    _salt: int = field(default=0, repr=False)

    def __str__(self) -> str:
        return f"{self.op}-{self.type}-{self.number}"

    @property
    def __name__(self) -> str:
        """pytest names a parameter after this."""
        return str(self)

    @property
    def model(self) -> Model:
        return build(self).entry.model

    @property
    def inputs(self) -> list[Array]:
        return [each.copy() for each in build(self).inputs]

    @property
    def description(self) -> str:
        """The operands, the options and the result, in a line."""
        return build(self).description


@lru_cache(maxsize=4)  # Not on the case, of which a test suite holds thousands.
def build(case: KernelCase) -> Built:
    fixed = None if case._choices is None else dict(case._choices)
    d = Draw(case.op, case.type, f"{case} {case.seed}", fixed, case._salt)
    results = RECIPES[case.op][0](d)
    model = d.builder.build(*(results if isinstance(results, list) else [results]))
    entry = select(Model(model, name=str(case)))
    (op,) = entry.subgraph.operators
    operands = [_operand(each) for each in entry.subgraph.present(op.inputs)]
    options = [f"{key}={value}" for key, value in d.options.items()]
    outputs = ", ".join(_operand(port.tensor) for port in entry.outputs)
    return Built(entry, d.inputs, d.choices, f"{', '.join(operands + options)} -> {outputs}")


def _operand(tensor: Tensor) -> str:
    if tensor.constant and tensor.type == "int32" and not tensor.quantized:
        return str(tensor.values.tolist())
    shape = "const " * tensor.constant + dims(tensor.shape)
    if not tensor.quantized:
        return shape
    if tensor.quantization and len(tensor.quantization.scales) > 1:
        return f"{shape} (per channel)"
    zero = f", zero {tensor.zero_point}" if tensor.zero_point else ""
    return f"{shape} (scale {tensor.scale:.3g}{zero})"


class Selection:
    """The cases that the options `op`, `type`, `cases` and `seed` choose."""

    def __init__(
        self,
        op: str | Iterable[str] | None,
        type: str | Iterable[str] | None,
        cases: int | None,
        seed: int | None,
    ) -> None:
        self.ops, self.types = _names(op, sorted(RECIPES), "op"), _names(type, TYPES, "type")
        self.cases = _whole(DEFAULT_CASES if cases is None else cases, "--cases", 1, MAX_CASES)
        self.seed = _whole(seed or 0, "--seed", 0, 2**64 - 1)
        self.kernels = [(o, t) for o in self.ops for t in self.types if t in RECIPES[o][1]]
        if not self.kernels:
            has = ", ".join(RECIPES[self.ops[0]][1])
            message = f"there are no {' or '.join(self.types)} cases for {self.ops[0]}"
            raise UsageError(message, f"It has: {has}.")

    def of(self, op: str, type: str) -> Iterator[KernelCase]:
        return (KernelCase(op, type, self.seed, number) for number in range(self.cases))


def _names(given: str | Iterable[str] | None, known: Sequence[str], what: str) -> list[str]:
    items = [given] if isinstance(given, str) else given or ()
    words = [word for item in items for word in str(item).replace(",", " ").split()]
    by_case = {name.lower(): name for name in known}
    for word in words:
        if word.lower() not in by_case:
            raise UsageError(f"there are no cases for {what} '{word}'", choices(word, known))
    return list(dict.fromkeys(by_case[word.lower()] for word in words)) or list(known)


def _whole(value: int, flag: str, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= value <= high:
        raise UsageError(f"{flag} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)
