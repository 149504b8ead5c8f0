"""The parts that every result shares."""

from typing import Any

import msgspec

from litegauge.results import notebook

SCHEMA_VERSION = 1


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """Immutable data that converts to and from JSON."""


class Notice(Record, frozen=True):
    """A warning. Scripts match `code`; `message` quotes the figure and names the next step."""

    code: str
    message: str


class ModelInfo(Record, frozen=True):
    """Identifies a model. The hash is that of the user's own flatbuffer, never a repaired copy."""

    name: str
    sha256: str
    size_bytes: int


class Machine(Record, frozen=True):
    """A machine and the software on it. A runtime that is not installed has no version."""

    name: str
    system: str
    machine: str
    cpu: str
    cpu_count: int
    python: str
    numpy: str
    litert: str | None
    micro: str | None
    litegauge: str


def _kind(class_name: str) -> str:
    """DiffTensorsResult is of kind 'diff-tensors': the name of the command that makes it."""
    words = "".join(f"-{c.lower()}" if c.isupper() else c for c in class_name)
    return words.removesuffix("-result").lstrip("-")


class Result(Record, frozen=True, kw_only=True, tag_field="kind", tag=_kind):
    """What a command returns. `host` is the machine on which litegauge itself ran."""

    schema_version: int = SCHEMA_VERSION
    model: ModelInfo | None
    settings: dict[str, Any]
    host: Machine
    warnings: list[Notice]

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    @property
    def exit_code(self) -> int:
        """The command's exit code: 0 done, 1 a check failed, 2 or 3 a part could not run."""
        return 0

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        return notebook.render(self)
