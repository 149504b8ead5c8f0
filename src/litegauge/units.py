"""Quantities as people type and read them."""

import math
import re
from collections.abc import Iterable, Mapping

from litegauge.errors import UsageError

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0}
_BYTES = {"": 1, "b": 1, "k": 2**10, "kib": 2**10, "m": 2**20, "mib": 2**20, "gib": 2**30}
_HERTZ = {"": 1.0, "hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}
_CLOCK_RANGE_HZ = (1e4, 1e11)  # A bare 64 is meant as MHz, but a figure must not rest on a guess.
_ROUNDS_TO_ONE = 0.9995  # With three figures. So 999.7 ns is "1.00 us", and not "1,000 ns".
_NAME_END = 36


def _quantity(text: str, units: Mapping[str, float], what: str, example: str) -> float:
    """Read a number and its unit. `what` and `example` are for the error."""
    match = re.fullmatch(r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\S*)\s*", text.lower())
    if not match or match[2] not in units or not math.isfinite(float(match[1])):
        raise UsageError(f"'{text}' is not {what}", f"Write it like {example}.")
    return float(match[1]) * units[match[2]]


def parse_seconds(value: float | str, *, need_unit: bool = False) -> float:
    """Read seconds from a number or from text such as '5ms'."""
    if need_unit and isinstance(value, str):
        return _quantity(value, _SECONDS, "a duration with a unit", "5ms, 250us or 1.5s")
    return _quantity(str(value), {"": 1.0, **_SECONDS}, "a duration", "2, 1.5s or 250ms")


def parse_bytes(value: int | str) -> int:
    """Read bytes from a number or from text such as '64KiB'."""
    if re.search(r"\d\s*[kmg]b\s*$", str(value).lower()):
        # Data sheets mean 1,024 by KB and standards mean 1,000: a gate must not guess.
        raise UsageError(f"the size '{value}' is ambiguous", "Use KiB or MiB, or give bytes.")
    return int(_quantity(str(value), _BYTES, "a size", "65536 or 64KiB"))


def parse_hertz(value: float | str) -> float:
    """Read a processor's clock rate from a number or from text such as '64MHz'."""
    hertz = _quantity(str(value), _HERTZ, "a clock rate", "64MHz")
    if not _CLOCK_RANGE_HZ[0] <= hertz <= _CLOCK_RANGE_HZ[1]:
        raise UsageError(f"no processor has a clock of {hertz:g} Hz", "Write it like 64MHz.")
    return hertz


def parse_share(value: float | str) -> float:
    """Read a fraction from a number such as 0.02 or from text such as '2%'."""
    units = {"%": 0.01} if isinstance(value, str) else {"": 1.0}
    return _quantity(str(value), units, "a percentage", "2%")


def _figures(value: float) -> str:
    """Write at least three significant figures, without an exponent."""
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    if abs(value) >= 9.995:
        return f"{value:.1f}"
    return f"{value:.2f}"


def duration(ns: float) -> str:
    """Write nanoseconds in the unit that suits them, such as "15.3 us"."""
    for unit, scale in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if abs(ns) >= scale * _ROUNDS_TO_ONE:
            return f"{_figures(ns / scale)} {unit}"
    return f"{ns:.0f} ns"


def size(count: float) -> str:
    """Write bytes in the unit that suits them, such as "22.3 KiB"."""
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if abs(count) >= scale:
            return f"{_figures(count / scale)} {unit}"
    return f"{count:,.0f} B"


def megahertz(hertz: float) -> str:
    """Write a clock rate, such as "64 MHz"."""
    return f"{hertz / 1e6:g} MHz"


def magnitude(count: float) -> str:
    """Write a large count briefly, such as "2.66M"."""
    for unit, scale in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(count) >= scale * _ROUNDS_TO_ONE:
            return f"{_figures(count / scale)}{unit}"
    return f"{count:.0f}"


def dims(shape: Iterable[int]) -> str:
    """Write a shape as --shape takes it; a dynamic dimension shows as '?'."""
    return "x".join("?" if n < 0 else str(n) for n in shape) or "scalar"


def brief_name(name: str) -> str:
    """Keep the two ends of a long tensor name. The converter joins the names of all it fused."""
    if len(name) <= 2 * _NAME_END + len("..."):
        return name
    return f"{name[:_NAME_END]}...{name[-_NAME_END:]}"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a count with its noun, such as "1 op" or "1,024 ops"."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {plural or noun + 's'}"


def listed(items: Iterable[object], limit: int = 8) -> str:
    """Join items by commas, and cut the list short so that a message stays readable."""
    names = [str(item) for item in items]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
