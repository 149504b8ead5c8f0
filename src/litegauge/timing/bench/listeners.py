"""Hooks that follow a benchmark."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import TYPE_CHECKING, Any

from litegauge.errors import UsageError

if TYPE_CHECKING:
    from litegauge.timing.bench.params import Params
    from litegauge.timing.bench.result import Benchmark

_HOOKS = ("on_benchmark_start", "on_single_run_start", "on_single_run_end", "on_benchmark_end")


class RunType(str, Enum):
    WARMUP = "warmup"
    REGULAR = "regular"

    def __str__(self) -> str:
        return self.value


class Listener:
    """Subclass this, or pass plain callbacks: `Listener(on_benchmark_end=print)`.

    Hooks run in the caller's process, outside the timing. An exception in one ends the benchmark.
    """

    def __init__(
        self,
        *,
        on_benchmark_start: "Callable[[Params], object] | None" = None,
        on_single_run_start: Callable[[RunType], object] | None = None,
        on_single_run_end: Callable[[], object] | None = None,
        on_benchmark_end: "Callable[[Benchmark], object] | None" = None,
    ) -> None:
        callbacks = (on_benchmark_start, on_single_run_start, on_single_run_end, on_benchmark_end)
        for hook, callback in zip(_HOOKS, callbacks, strict=True):
            if callback is not None:
                setattr(self, hook, callback)

    def on_benchmark_start(self, params: "Params") -> None:
        """The model is loaded and its inputs are ready."""

    def on_single_run_start(self, run_type: RunType) -> None:
        """One invoke is about to start."""

    def on_single_run_end(self) -> None:
        """That invoke has ended."""

    def on_benchmark_end(self, result: "Benchmark") -> None:
        """Every run succeeded and every worker exited cleanly."""


class Audience:
    """Any number of listeners, told of each event in the order given."""

    def __init__(self, listeners: Iterable[object] = ()) -> None:
        self._hooks: dict[str, list[Callable[..., object]]] = {hook: [] for hook in _HOOKS}
        for listener in listeners:
            if isinstance(listener, type) or not any(hasattr(listener, hook) for hook in _HOOKS):
                hint = "Give an instance, such as Listener(on_benchmark_end=function)."
                raise UsageError(f"{listener!r} is not a listener", hint)
            for name, hooks in self._hooks.items():
                hook = getattr(listener, name, None)
                if hook and getattr(hook, "__func__", None) is not getattr(Listener, name):
                    hooks.append(hook)

    @property
    def is_empty(self) -> bool:
        return not any(self._hooks.values())

    @property
    def follows_runs(self) -> bool:
        """Whether runs must go one at a time, so that a hook brackets the real run."""
        return bool(self._hooks["on_single_run_start"] or self._hooks["on_single_run_end"])

    def tell(self, hook: str, *arguments: Any) -> None:
        for callback in self._hooks[hook]:
            callback(*arguments)
