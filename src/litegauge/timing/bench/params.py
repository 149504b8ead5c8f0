"""A benchmark's settings by name."""

import os
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from litegauge.errors import UsageError, choices
from litegauge.options.table import DEFAULT_TIMEOUT

_TYPES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (Integral,),
    "float": (Real,),
    "str": (str,),
    "path": (str, os.PathLike),
    "duration": (Real, str),
    "mapping": (Mapping,),
    "path or arrays": (str, os.PathLike, Mapping, list, tuple),
}
# Each of bench()'s settings: its type and its default. None leaves the choice to litegauge.
_BUILT_IN: dict[str, tuple[str, Any]] = {
    "backend": ("str", "xnnpack"),
    "threads": ("int", 1),
    "delegate": ("path", None),
    "delegate_option": ("mapping", None),
    "accelerator": ("str", "cpu"),
    "python": ("path", None),
    "host": ("str", None),
    "timeout": ("duration", DEFAULT_TIMEOUT),
    "signature": ("str", None),
    "shape": ("mapping", None),
    "range": ("mapping", None),
    "distribution": ("str", "uniform"),
    "seed": ("int", 0),
    "inputs": ("path or arrays", None),
    "input": ("mapping", None),
    "quantize": ("bool", False),
    "runs": ("int", None),
    "warmup": ("int", None),
    "processes": ("int", None),
    "min_time": ("duration", None),
    "max_time": ("duration", None),
    "delay": ("duration", None),
    "frequency": ("float", None),
    "max_median": ("duration", None),
}
_SWEPT = ("backend", "threads", "accelerator", "python", "host")


class Params:
    """Typed settings. It starts with every keyword of `bench`, and takes your own with `add`.

    An unknown name or a value of the wrong type raises UsageError.

        params = Params(runs=50)
        params.add("board", "rpi5")
        params["threads"] = 4
        litegauge.bench(model, params=params)
    """

    def __init__(self, **values: Any) -> None:
        self._declared = dict(_BUILT_IN)
        self._set: dict[str, Any] = {}
        for name, value in values.items():
            self.set(name, value)

    def add(self, name: str, default: bool | int | float | str) -> None:
        """Declare a setting of your own, or replace one. Its type is that of `default`."""
        if name in _BUILT_IN:
            raise UsageError(f"'{name}' is one of litegauge's own settings", "Use set().")
        if type(default).__name__ not in ("bool", "int", "float", "str"):
            raise UsageError(f"'{name}' must default to a bool, int, float or str: {default!r}")
        self._declared[name] = (type(default).__name__, default)
        self._set.pop(name, None)

    def has(self, name: str) -> bool:
        return name in self._declared

    def is_set(self, name: str) -> bool:
        """Whether a value was set, even to the default."""
        self._lookup(name)
        return name in self._set

    def get(self, name: str) -> Any:
        return self._set.get(name, self._lookup(name)[1])

    def set(self, name: str, value: Any) -> None:
        """Set a value. None restores the default."""
        kind = self._lookup(name)[0]
        if value is None:
            self._set.pop(name, None)
            return
        several = name in _SWEPT and isinstance(value, list | tuple)
        for item in value if several else [value]:
            if not isinstance(item, _TYPES[kind]) or isinstance(item, bool) != (kind == "bool"):
                raise UsageError(f"'{name}' takes {kind} values, not {item!r}")
        plain: Any = {"int": int, "float": float}.get(kind, lambda item: item)
        self._set[name] = [plain(item) for item in value] if several else plain(value)

    def copy(self, **values: Any) -> "Params":
        """Another Params with these settings, and `values` set on top."""
        other = Params()
        other._declared, other._set = dict(self._declared), dict(self._set)
        for name, value in values.items():
            other.set(name, value)
        return other

    def _lookup(self, name: str) -> tuple[str, Any]:
        if name not in self._declared:
            raise UsageError(f"there is no setting '{name}'", choices(name, self._declared))
        return self._declared[name]

    __contains__ = has
    __getitem__ = get
    __setitem__ = set

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_declared", ()):
            raise AttributeError(f"Params has no setting '{name}'")
        return self.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            super().__setattr__(name, value)
        else:
            self.set(name, value)

    def __iter__(self) -> Iterator[str]:
        return iter(self._declared)

    def __repr__(self) -> str:
        return f"Params({', '.join(f'{name}={value!r}' for name, value in self._set.items())})"


def given(params: Params) -> dict[str, Any]:
    """The built-in settings that were set."""
    return {name: params[name] for name in _BUILT_IN if params.is_set(name)}


def added(params: Params) -> dict[str, Any]:
    """The user's own settings."""
    return {name: params[name] for name in params if name not in _BUILT_IN}
