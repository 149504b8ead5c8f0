"""What a result says about each input."""

from litegauge.results.records import Record


class InputInfo(Record, frozen=True):
    """One of a model's inputs as it runs, and where its values come from.

    `source` is 'given' (then see `file`), 'range' (from --range), 'inferred' from the ops that
    consume the input (then see `reason`) or 'default'. `low` and `high` bound the generated stored
    values, or the lengths of strings. `values` lists them where the model allows only one choice,
    as for a shape. `preparation` says what was done to given values, such as resizing and scaling
    images. `sample_rate_hz` is that of WAV files.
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
    preparation: str | None = None
    sample_rate_hz: int | None = None

    @property
    def origin(self) -> str:
        """Where the values come from, in words."""
        if self.source == "given":
            return f"from {self.file}"
        if self.low is None or self.high is None:
            return "none"
        if self.values:
            span = ",".join(_number(value) for value in self.values)
        elif self.type == "string":
            span = f"{_number(self.low)} to {_number(self.high)} letters"
        else:
            span = f"{_number(self.low)} to {_number(self.high)}"
        return f"{span}: {self.reason}" if self.reason else span


def _number(value: float) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
