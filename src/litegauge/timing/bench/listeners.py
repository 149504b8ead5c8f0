"""Hooks that are called at the start and end of a benchmark, and of each of its runs."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import TYPE_CHECKING, Any

from litegauge.errors import UsageError

if TYPE_CHECKING:
    from litegauge.timing.bench.params import Params
    from litegauge.timing.bench.result import Benchmark

_HOOKS = ("on_benchmark_start", "on_single_run_start", "on_single_run_end", "on_benchmark_end")


class RunType(str, Enum):
    """Whether a run is part of the warm-up, or one of the regular runs that give the latency."""

    WARMUP = "warmup"
    REGULAR = "regular"

    def __str__(self) -> str:
        return self.value


class Listener:
    """Follows a benchmark. Subclass it, or pass callbacks: `Listener(on_benchmark_end=print)`.

    Hooks run in the caller's process, outside the timing. An exception in one ends the benchmark.

    Args:
        on_benchmark_start: Called with the `Params`, before the first run.
        on_single_run_start: Called with the `RunType`, before each run.
        on_single_run_end: Called without arguments, after each run.
        on_benchmark_end: Called with the finished `Benchmark`.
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
        """Called when the model is loaded and its inputs are ready.

        Args:
            params: The settings of this row of the result.
        """

    def on_single_run_start(self, run_type: RunType) -> None:
        """Called when one invoke is about to start.

        Args:
            run_type: Whether it is a warm-up run or a regular one.
        """

    def on_single_run_end(self) -> None:
        """Called when one invoke has ended."""

    def on_benchmark_end(self, result: "Benchmark") -> None:
        """Called when every run has succeeded and every worker has exited cleanly.

        Args:
            result: This row of the result.
        """


class ListenerGroup:
    """Any number of listeners, whose hooks are called in the order in which they were given.

    A listener is any object with at least one of `Listener`'s hooks.
    """

    def __init__(self, listeners: Iterable[object] = ()) -> None:
        self._callbacks: dict[str, list[Callable[..., object]]] = {hook: [] for hook in _HOOKS}
        for listener in listeners:
            _check_listener(listener)
            for hook, callbacks in self._callbacks.items():
                callback = getattr(listener, hook, None)
                if callback and not _is_default(callback, hook):
                    callbacks.append(callback)

    @property
    def is_empty(self) -> bool:
        """Whether there is no hook to call."""
        return not any(self._callbacks.values())

    @property
    def follows_runs(self) -> bool:
        """Whether there is a hook for single runs. They must then go one at a time."""
        return bool(self._callbacks["on_single_run_start"] or self._callbacks["on_single_run_end"])

    def notify(self, hook: str, *arguments: Any) -> None:
        """Call each listener's hook of this name."""
        for callback in self._callbacks[hook]:
            callback(*arguments)


def _check_listener(listener: object) -> None:
    has_hook = any(hasattr(listener, hook) for hook in _HOOKS)
    if isinstance(listener, type) or not has_hook:
        hint = "Give an instance, such as Listener(on_benchmark_end=function)."
        raise UsageError(f"{listener!r} is not a listener", hint)


def _is_default(callback: object, hook: str) -> bool:
    """Whether this is `Listener`'s own method, which does nothing."""
    return getattr(callback, "__func__", None) is getattr(Listener, hook)
