"""A benchmark's settings by name, with their types checked."""

import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple, Protocol, runtime_checkable

from litegauge.errors import UsageError, choices
from litegauge.options.table import OPTIONS, SWEPT
from litegauge.options.values import CaseStream, with_streams


class _Setting(NamedTuple):
    kind: str  # A key of `_TYPES`.
    default: object = None  # None leaves the choice to litegauge.


@runtime_checkable
class _ArrayLike(Protocol):
    """A numpy array, or an object that numpy can convert to one."""

    def __array__(self) -> Any: ...


@runtime_checkable
class _Function(Protocol):
    """Anything that can be called."""

    def __call__(self) -> Any: ...


_TYPES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (Integral,),
    "float": (Real,),
    "str": (str,),
    "path": (str, os.PathLike),
    "duration": (Real, str),
    "mapping": (Mapping,),
    "path or arrays": (str, os.PathLike, Iterable, _ArrayLike, CaseStream, _Function),
    "numbers": (str, list, tuple, _ArrayLike),
    "function": (str, _Function),
}
_ADDABLE_KINDS = ("bool", "int", "float", "str")

_SETTINGS = {
    **{option.name: _Setting(option.kind, option.default) for option in OPTIONS.values()},
    "runs": _Setting("int"),
    "warmup": _Setting("int"),
    "processes": _Setting("int"),
    "min_time": _Setting("duration"),
    "max_time": _Setting("duration"),
    "delay": _Setting("duration"),
    "frequency": _Setting("float"),
    "max_median": _Setting("duration"),
}
# Programs can see the order of the settings, so any that is not named here comes after these.
_FIRST = (
    "backend threads delegate delegate_option accelerator python host timeout "
    "signature shape range distribution seed inputs input quantize "
    "runs warmup processes min_time max_time delay frequency max_median"
)
_BUILT_IN = {name: _SETTINGS[name] for name in [*_FIRST.split(), *_SETTINGS]}


class Params:
    """Typed settings for `bench`. It starts with those of bench, and takes your own with `add`.

    A setting can also be read and written as an item or an attribute. Iterating gives the names.

        params = Params(runs=50)
        params.add("board", "rpi5")
        params["threads"] = 4
        litegauge.bench(model, params=params)

    Args:
        **values: Values for bench's settings, by the names of its keywords.

    Raises:
        UsageError: A name is unknown, or a value has the wrong type.
    """

    def __init__(self, **values: Any) -> None:
        self._declared = dict(_BUILT_IN)
        self._values: dict[str, Any] = {}
        for name, value in values.items():
            self.set(name, value)

    def add(self, name: str, default: bool | int | float | str) -> None:
        """Declare a setting of your own, or replace one. Listeners and the result get its value.

        Args:
            name: The setting's name.
            default: Its value until another is set. This also fixes its type.

        Raises:
            UsageError: The name is one of bench's settings, or the default has another type.
        """
        if name in _BUILT_IN:
            raise UsageError(f"'{name}' is one of litegauge's own settings", "Use set().")
        kind = type(default).__name__
        if kind not in _ADDABLE_KINDS:
            raise UsageError(f"'{name}' must default to a bool, int, float or str: {default!r}")
        self._declared[name] = _Setting(kind, default)
        self._values.pop(name, None)

    def has(self, name: str) -> bool:
        """Tell whether a setting exists.

        Args:
            name: The name to look for.

        Returns:
            True for one of bench's settings or one that was added, whether or not it is set.
        """
        return name in self._declared

    def is_set(self, name: str) -> bool:
        """Tell whether a setting was given a value.

        Args:
            name: The setting's name.

        Returns:
            True if a value was set, even one that equals the default.

        Raises:
            UsageError: There is no such setting.
        """
        self._check_name(name)
        return name in self._values

    def get(self, name: str) -> Any:
        """Read a setting.

        Args:
            name: The setting's name.

        Returns:
            The value that was set, or else the default.

        Raises:
            UsageError: There is no such setting.
        """
        self._check_name(name)
        return self._values.get(name, self._declared[name].default)

    def set(self, name: str, value: Any) -> None:
        """Give a setting a value.

        Args:
            name: The setting's name.
            value: The value, or a list of them if bench sweeps this setting. None restores the
                default.

        Raises:
            UsageError: There is no such setting, or the value has the wrong type.
        """
        self._check_name(name)
        kind = self._declared[name].kind
        if value is None:
            self._values.pop(name, None)
        elif name in SWEPT and isinstance(value, list | tuple):
            self._values[name] = [_checked(name, kind, item) for item in value]
        else:
            self._values[name] = _checked(name, kind, value)

    def copy(self, **values: Any) -> "Params":
        """Copy these settings, your own included.

        Args:
            **values: Values to set in the copy.

        Returns:
            A new `Params`, which is independent of this one.

        Raises:
            UsageError: A name is unknown, or a value has the wrong type.
        """
        other = Params()
        other._declared = dict(self._declared)
        other._values = dict(self._values)
        for name, value in values.items():
            other.set(name, value)
        return other

    def _check_name(self, name: str) -> None:
        if name not in self._declared:
            raise UsageError(f"there is no setting '{name}'", choices(name, self._declared))

    __contains__ = has
    __getitem__ = get
    __setitem__ = set

    def __getattr__(self, name: str) -> Any:
        # `copy` and `pickle` look for attributes before there is a `_declared`.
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
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"Params({arguments})"


def _checked(name: str, kind: str, value: Any) -> Any:
    """Refuse a value of the wrong type, and turn a numpy number into a plain one."""
    is_stray_bool = isinstance(value, bool) and kind != "bool"  # Python counts it as a number.
    has_type = isinstance(value, _TYPES[kind])
    if is_stray_bool or not has_type:
        raise UsageError(f"'{name}' takes {kind} values, not {value!r}")
    if kind == "int":
        return int(value)
    if kind == "float":
        return float(value)
    return value


def given_settings(params: Params) -> dict[str, Any]:
    """The values of those of bench's settings that were set."""
    return with_streams({name: params[name] for name in _BUILT_IN if params.is_set(name)})


def added_settings(params: Params) -> dict[str, Any]:
    """The values of the settings that the user declared with `Params.add`."""
    return {name: params[name] for name in params if name not in _BUILT_IN}
