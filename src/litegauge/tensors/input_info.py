"""What a result says about each input."""

import numpy as np

from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.results.records import Record
from litegauge.tensors.generate import Span


class InputInfo(Record, frozen=True):
    """An input as it runs, and where its values come from.

    `source` is 'given' (then see `file`), 'range' (from --range), 'inferred' (then see `reason`)
    or 'default'. `low` and `high` bound the generated stored values, or the lengths of strings.
    `values` lists them where the model allows only one choice, as for a shape.
    """

    name: str
    type: str
    shape: list[int]
    size_bytes: int
    source: str
    file: str | None = None
    low: int | float | None = None
    high: int | float | None = None
    values: list[int | float] | None = None
    reason: str | None = None

    @property
    def origin(self) -> str:
        """Where the values come from, in words."""
        if self.source == "given":
            return f"from {self.file}"
        if self.low is None or self.high is None:
            return "none"
        span = f"{_number(self.low)} to {_number(self.high)}"
        span += " letters" if self.type == "string" else ""
        span = ",".join(map(_number, self.values)) if self.values else span
        return f"{span}: {self.reason}" if self.reason else span


def _number(value: float) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def describe(
    tensor: Tensor,
    span: Span | None,
    strings: Array | None,
    source: str,
    reason: str | None,
    file: str | None,
) -> InputInfo:
    """`tensor` has the name and shape that it runs with. Strings take their size from a case."""
    low = high = values = None
    if span and span.low.size:
        low, high = span.low.min().item(), span.high.max().item()
        if tensor.count <= 16 and (span.low == span.high).all() and strings is None:
            values = np.broadcast_to(span.low, tensor.shape).ravel().tolist()
    return InputInfo(
        name=tensor.name,
        type=tensor.type,
        shape=list(tensor.shape),
        size_bytes=tensor.nbytes if strings is None else len(dtypes.encode(strings, "string")),
        source=source,
        file=file,
        low=low,
        high=high,
        values=values,
        reason=reason,
    )
