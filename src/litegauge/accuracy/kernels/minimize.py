"""Lower a failing case's choices for as long as it fails in the same way."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from litegauge.accuracy.kernels.case import Built, KernelCase, build
from litegauge.accuracy.kernels.judge import Outcome

# How many more cases may be tried. Each that crashes costs a new worker, and a hang the timeout.
_ATTEMPTS = {"mismatch": 1000, "error": 300, "crash": 120, "timeout": 0}
# Smaller tensors hold other values, of which only some may fail, so each is drawn a few times.
_SALTS = {"mismatch": 4}


def shrink(
    case: KernelCase, outcome: Outcome, attempt: Callable[[Built], Outcome | None]
) -> tuple[KernelCase, Outcome]:
    """The simplest case found that fails with the same kind of outcome, and that outcome."""
    left, tried = _ATTEMPTS[outcome.kind], set()
    choices = build(case).choices

    def fails(lower: Mapping[str, int]) -> bool:
        nonlocal case, outcome, choices, left
        key = tuple(sorted((name, value) for name, value in lower.items() if value))
        for salt in range(min(_SALTS.get(outcome.kind, 1), left) * (key not in tried)):
            tried.add(key)
            left -= 1
            candidate = replace(case, _choices=key, _salt=salt)
            if (found := attempt(build(candidate))) and found.kind == outcome.kind:
                case, outcome, choices = candidate, found, build(candidate).choices
                return True
        return False

    # A choice that the case did not make replays as 0, so each success lowers the sum of them all.
    is_shrinking = not fails({})
    while is_shrinking and left:
        before = choices
        for name in before:
            while any(fails({**choices, name: n}) for n in _below(choices.get(name, 0))):
                pass
        is_shrinking = choices != before
    return case, outcome


def _below(value: int) -> Iterator[int]:
    return (n for n in dict.fromkeys((0, 1, value // 2, value - 1)) if 0 <= n < value)
