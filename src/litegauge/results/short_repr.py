"""The `repr` of records and results, which fits a screen however much they hold."""

import msgspec

from litegauge.units import counted

_MAX_ITEMS = 8  # A longer list or dict is only counted.
_MAX_TEXT = 400  # Room for a warning's whole message.
_MAX_NESTED = 100
_LINE_WIDTH = 100


def on_one_line(record: msgspec.Struct) -> str:
    """Show each field of a record, with what is long abridged."""
    fields = []
    for name, value in msgspec.structs.asdict(record).items():
        width = _MAX_TEXT if isinstance(value, str) else _MAX_NESTED
        fields.append(f"{name}={_abridged(value, width)}")
    return f"{type(record).__name__}({', '.join(fields)})"


def field_by_field(record: msgspec.Struct) -> str:
    """Show each field of a record on a line of its own."""
    lines = [f"{type(record).__name__}("]
    for name, value in msgspec.structs.asdict(record).items():
        start = f"    {name}="
        lines.append(f"{start}{_abridged(value, _LINE_WIDTH - len(start) - 1)},")
    return "\n".join([*lines, ")"])


def _abridged(value: object, width: int) -> str:
    if isinstance(value, list | tuple | dict):
        if len(value) <= _MAX_ITEMS and len(text := repr(value)) <= width:
            return text
        return f"<{type(value).__name__} of {counted(len(value), 'item')}>"
    text = repr(value)
    return text if len(text) <= width else f"{text[: width - 3]}..."
