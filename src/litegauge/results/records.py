"""The parts that every result shares."""

import re
from typing import Any, Literal, TypeAlias

import msgspec

from litegauge.results import notebook, short_repr
from litegauge.results.encoding import encode
from litegauge.results.table import MainTable

SCHEMA_VERSION = 1

# How a check against a limit came out. One that could not judge is undecided, and never passed.
Gate: TypeAlias = Literal["passed", "failed", "undecided"]


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """Immutable data that converts to and from JSON."""

    def __repr__(self) -> str:
        return short_repr.on_one_line(self)


class Notice(Record, frozen=True):
    """A warning. Scripts match `code`; `message` quotes the figure and names the next step."""

    code: str
    message: str


class ModelInfo(Record, frozen=True):
    """Identifies a model. The hash is that of the user's own flatbuffer, never a repaired copy."""

    name: str
    sha256: str
    size_bytes: int


class ConnectedBoard(Record, frozen=True):
    """What the board at a serial port says of itself."""

    name: str
    clock_hz: int | None  # Of its processor.
    tick_hz: int  # Of the counter that times models.
    tick_bits: int
    ram_bytes: int  # What the firmware sets aside for models, their inputs and the arena.
    ops: tuple[str, ...]
    build: str
    flash_model_sha256: str | None

    def has_in_flash(self, model: ModelInfo) -> bool:
        """Whether the model is the firmware's own. Any other is sent into RAM."""
        return model.sha256 == self.flash_model_sha256


class Adapter(Record, frozen=True):
    """The GPU that LiteRT chose, or the driver that imitates one. What it does not say is None."""

    name: str | None = None
    type: Literal["discrete", "integrated", "software", "unknown"] = "unknown"
    api: str | None = None  # Such as "Vulkan".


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
    board: ConnectedBoard | None = None
    adapter: Adapter | None = None  # Only where the model ran on one.
    tflite_runtime: str | None = None  # Only where that package stands in for LiteRT's.


def _kind(class_name: str) -> str:
    """Name a result's kind after its class: DiffTensorsResult is 'diff-tensors', as its command."""
    words = re.findall("[A-Z][a-z]*", class_name.removesuffix("Result"))
    return "-".join(words).lower()


class Result(Record, frozen=True, kw_only=True, tag_field="kind", tag=_kind):
    """What a command returns.

    Attributes:
        schema_version: The version of the JSON format.
        model: The model's name, hash and size, or None if the command takes no model.
        settings: The options that were in force.
        host: The machine on which litegauge itself ran.
        warnings: Each has a `code` for scripts and a `message` for people.
    """

    schema_version: int = SCHEMA_VERSION
    model: ModelInfo | None
    settings: dict[str, Any]
    host: Machine
    warnings: list[Notice]

    @property
    def kind(self) -> str:
        """The name of the command that made it."""
        return str(self.__struct_config__.tag)

    @property
    def exit_code(self) -> int:
        """The command's exit code: 0 done, 1 a check failed, 2 or 3 a part could not run."""
        return 0

    def to_dict(self) -> dict[str, Any]:
        """All of it as dicts, lists and plain values: the same as the JSON of --json."""
        document: dict[str, Any] = msgspec.json.decode(encode(self))
        return document

    def rows(self) -> list[dict[str, Any]]:
        """Its main table, which `pandas.DataFrame` takes as it is, and which --csv writes.

        Every row has the same keys, and each value is text, a number, a bool or None.
        """
        return self._table().rows()

    def _table(self) -> MainTable:
        """Each kind of result says here what its main table is."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return short_repr.field_by_field(self)

    def _repr_html_(self) -> str:
        """What Jupyter shows."""
        return notebook.render(self)
