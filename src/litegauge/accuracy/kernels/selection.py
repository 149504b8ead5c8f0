"""Check the options that choose generated cases, and list those cases."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral

from litegauge.accuracy.kernels.case import KernelCase
from litegauge.accuracy.kernels.recipes import RECIPES, TYPES
from litegauge.errors import UsageError, choices

DEFAULT_CASES = 20
DEFAULT_BOARD_CASES = 5  # Each case has to cross a serial line.
MAX_CASES = 1_000_000
MAX_SEED = 2**64 - 1


class Selection:
    """The cases that the options `op`, `type`, `cases` and `seed` of `kernels` choose."""

    def __init__(
        self,
        op: str | Iterable[str] | None,
        type: str | Iterable[str] | None,
        cases: int | None,
        seed: int | None,
    ) -> None:
        self.ops = _chosen_names(op, sorted(RECIPES), "op")
        self.types = _chosen_names(type, TYPES, "type")
        if cases is None:
            cases = DEFAULT_CASES
        self.cases_per_kernel = _whole_number(cases, "--cases", 1, MAX_CASES)
        self.seed = _whole_number(seed or 0, "--seed", 0, MAX_SEED)
        self.kernels = list(_kernels_with_recipes(self.ops, self.types))
        if not self.kernels:
            first_op = self.ops[0]
            raise UsageError(
                f"there are no {' or '.join(self.types)} cases for {first_op}",
                f"It has: {', '.join(RECIPES[first_op].types)}.",
            )

    def cases_of(self, op: str, type: str) -> Iterator[KernelCase]:
        """Yield the cases of one of the `kernels`."""
        for number in range(self.cases_per_kernel):
            yield KernelCase(op, type, self.seed, number)


def _kernels_with_recipes(ops: Sequence[str], types: Sequence[str]) -> Iterator[tuple[str, str]]:
    for op in ops:
        for type in types:
            if type in RECIPES[op].types:
                yield op, type


def _chosen_names(given: str | Iterable[str] | None, known: Sequence[str], noun: str) -> list[str]:
    """Spell the given names as `known` does, without repeats. To give none is to choose all."""
    spellings = {name.lower(): name for name in known}
    chosen = []
    for word in _words(given):
        name = spellings.get(word.lower())
        if name is None:
            raise UsageError(f"there are no cases for {noun} '{word}'", choices(word, known))
        if name not in chosen:
            chosen.append(name)
    return chosen or list(known)


def _words(given: str | Iterable[str] | None) -> Iterator[str]:
    """Split a text, or each of several, at commas and spaces."""
    if isinstance(given, str):
        given = [given]
    for text in given or ():
        yield from str(text).replace(",", " ").split()


def _whole_number(value: int, flag: str, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= value <= high:
        raise UsageError(f"{flag} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)
