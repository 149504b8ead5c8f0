"""Upstream's flag syntax, in which only `--name=value` counts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from litegauge.compat import log
from litegauge.errors import UsageError

Value = bool | int | float | str
INT_MAX = 2**31 - 1
_BOOLS = {"true": True, "1": True, "false": False, "0": False}
_INT = re.compile(r"\s*[-+]?[0-9]{1,400}")
_FLOAT = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_TYPE_NAMES = {bool: "bool", int: "int32", float: "float", str: "string"}


@dataclass(frozen=True)
class Flag:
    """The default gives the type. `label` is upstream's name for it where it echoes the value.

    An `unavailable` flag is an error at any value but its default. An `inert` one only tunes
    something unavailable, and earns a warning.
    """

    name: str
    default: Value
    label: str = ""
    status: Literal["same", "different", "inert", "unavailable"] = "same"
    note: str = ""  # What it does, or why it cannot.

    @property
    def example(self) -> str:
        text = f"{self.default:g}" if isinstance(self.default, float) else str(self.default)
        return f"--{self.name}={text.lower()}"

    @property
    def summary(self) -> str:
        return self.note if self.status in ("same", "different") else f"{self.status}: {self.note}"


class Flags:
    """A command line, read against a tool's flags. `given` keeps the command line's order."""

    def __init__(self, known: Iterable[Flag]) -> None:
        self.known = {flag.name: flag for flag in known}
        self.given: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name, self.known[name].default)

    def parse(self, arguments: Sequence[str], *, last_wins: bool = False) -> list[str]:
        """Take the flags, on top of any taken before, and return the other arguments."""
        found: dict[str, Value] = {}
        rest = []
        for argument in arguments:
            name, equals, text = argument.removeprefix("--").partition("=")
            flag = self.known.get(name) if equals and argument.startswith("--") else None
            if flag is None or (name in found and not last_wins):
                rest.append(argument)
            elif (value := _value(flag, text)) is None:
                raise UsageError(f"Failed to parse flag '{name}' against argv '{argument}'")
            else:
                found[name] = value
        self.given |= found
        return rest

    def changed(self, **values: Value) -> "Flags":
        other = Flags(self.known.values())
        other.given = self.given | values
        return other

    def check_available(self) -> None:
        for name, value in self.given.items():
            flag = self.known[name]
            if value != flag.default and flag.status == "unavailable":
                raise UsageError(f"--{name} is not available in litegauge: {flag.note}")
            if value != flag.default and flag.status == "inert":
                log.warn(f"--{name} has no effect: {flag.note}")

    def usage(self, tool: str) -> list[str]:
        rows = (
            f"\t{flag.example}\t{_TYPE_NAMES[type(flag.default)]}\t{flag.summary}"
            for flag in self.known.values()
        )
        return [f"usage: litegauge {tool} <flags>", "Flags:", *rows]


def _value(flag: Flag, text: str) -> Value | None:
    """Numbers are read as a C++ stream reads them: the longest prefix, saturating."""
    if isinstance(flag.default, bool):
        return _BOOLS.get(text)
    if isinstance(flag.default, int):
        match = _INT.match(text)
        return match and max(-INT_MAX - 1, min(int(match[0]), INT_MAX))
    if isinstance(flag.default, float):
        match = _FLOAT.match(text)
        return match and max(-3.4e38, min(float(match[0]), 3.4e38))
    return text


def read(flags: Flags, tool: str, arguments: Sequence[str]) -> bool:
    """Parse as benchmark_model does. False means that the usage was printed instead."""
    try:
        rest = flags.parse(arguments)
    except UsageError as error:
        log.failure(error)
    else:
        if not flags.given.pop("help", False) and rest[:1] != ["--help"]:
            if rest:
                log.warn(f"Unconsumed cmdline flags: {' '.join(rest)}")
            return True
    for line in flags.usage(tool):
        log.plain(line, err=True)
    return False
