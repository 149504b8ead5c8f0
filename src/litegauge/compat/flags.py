"""Upstream's flag syntax, in which only `--name=value` counts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from litegauge.compat import log
from litegauge.errors import UsageError

Value: TypeAlias = bool | int | float | str
Status: TypeAlias = Literal[
    "same",  # It works as upstream's does.
    "different",  # It works, with a difference that docs/upstream.md gives.
    "inert",  # It cannot change the measurement. Any value but the default earns a warning.
    "unavailable",  # Any value but the default is an error.
]

INT32_MIN = -(2**31)
INT32_MAX = 2**31 - 1
_FLOAT32_MAX = 3.4e38
_BOOLS = {"true": True, "1": True, "false": False, "0": False}
_INT = re.compile(r"\s*[-+]?[0-9]{1,400}")
_FLOAT = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_TYPE_NAMES = {bool: "bool", int: "int32", float: "float", str: "string"}


@dataclass(frozen=True)
class Flag:
    """One flag of one of upstream's tools."""

    name: str
    default: Value  # Its type is the flag's type.
    note: str  # What it does, or why it cannot.
    status: Status = "same"

    @property
    def example(self) -> str:
        """The flag with its default, as it would be typed."""
        text = f"{self.default:g}" if isinstance(self.default, float) else str(self.default)
        return f"--{self.name}={text.lower()}"

    @property
    def summary(self) -> str:
        """The flag's line of help."""
        if self.status in ("same", "different"):
            return self.note
        return f"{self.status}: {self.note}"

    def parse(self, text: str) -> Value | None:
        """Read a value of the flag's type, or return None if the text holds none.

        Numbers are read as a C++ stream reads them: the longest prefix counts, and they saturate.
        """
        if isinstance(self.default, bool):
            return _BOOLS.get(text)
        if isinstance(self.default, int):
            match = _INT.match(text)
            return max(INT32_MIN, min(int(match[0]), INT32_MAX)) if match else None
        if isinstance(self.default, float):
            match = _FLOAT.match(text)
            return max(-_FLOAT32_MAX, min(float(match[0]), _FLOAT32_MAX)) if match else None
        return text


class Flags:
    """The values of a tool's flags. `flags[name]` is the given value, or else the default."""

    def __init__(self, known: Iterable[Flag], given: Mapping[str, Value] | None = None) -> None:
        self.known = {flag.name: flag for flag in known}
        self.given = dict(given or {})  # In the command line's order.

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name, self.known[name].default)

    def changed(self, **values: Value) -> "Flags":
        """Make a copy in which these values are given too."""
        return Flags(self.known.values(), self.given | values)

    def parse(
        self, arguments: Sequence[str], *, last_wins: bool = False
    ) -> tuple["Flags", list[str]]:
        """Return a copy with the flags among `arguments` on top, and the unconsumed arguments.

        Unless `last_wins`, the first of a repeated flag counts and the others are unconsumed.
        """
        values: dict[str, Value] = {}
        unconsumed = []
        for argument in arguments:
            name, equals, text = argument.removeprefix("--").partition("=")
            is_flag = argument.startswith("--") and bool(equals) and name in self.known
            if not is_flag or (name in values and not last_wins):
                unconsumed.append(argument)
                continue
            value = self.known[name].parse(text)
            if value is None:
                raise UsageError(f"Failed to parse flag '{name}' against argv '{argument}'")
            values[name] = value
        return self.changed(**values), unconsumed

    def check_available(self) -> None:
        """Refuse an unavailable flag, and warn of an inert one, unless it has its default."""
        for name, value in self.given.items():
            flag = self.known[name]
            if value == flag.default:
                continue
            if flag.status == "unavailable":
                raise UsageError(f"--{name} is not available in litegauge: {flag.note}")
            if flag.status == "inert":
                log.warn(f"--{name} has no effect: {flag.note}")


def parse_or_print_usage(tool: str, earlier: Flags, arguments: Sequence[str]) -> Flags | None:
    """Parse a command line as benchmark_model does, on top of the `earlier` values.

    After a bad value or a request for help, print the usage and return None.
    """
    try:
        flags, unconsumed = earlier.parse(arguments)
    except UsageError as error:
        log.failure(error)
        _print_usage(tool, earlier)
        return None
    wants_help = flags["help"] or unconsumed[:1] == ["--help"]
    if wants_help:
        _print_usage(tool, flags)
        return None
    _warn_of_unconsumed(unconsumed, stderr=False)
    return flags


def parse_kernel_test_flags(known: Iterable[Flag], arguments: Sequence[str]) -> Flags:
    """Parse a command line as the kernel-test tools do: the last of a repeated flag wins."""
    flags, unconsumed = Flags(known).parse(arguments, last_wins=True)
    _warn_of_unconsumed(unconsumed, stderr=True)
    return flags


def _warn_of_unconsumed(arguments: list[str], *, stderr: bool) -> None:
    if arguments:
        log.warn(f"Unconsumed cmdline flags: {' '.join(arguments)}", stderr=stderr)


def _print_usage(tool: str, flags: Flags) -> None:
    log.error(f"usage: litegauge {tool} <flags>")
    log.plain("Flags:", stderr=True)
    width = max(len(flag.example) for flag in flags.known.values())
    for flag in flags.known.values():
        type_name = _TYPE_NAMES[type(flag.default)]
        log.plain(f"\t{flag.example:{width}}\t{type_name}\toptional\t{flag.summary}", stderr=True)
