"""Which rows of an op's input give which rows of its output.

Rows are numbered as in the whole tensor, even where a band holds only some. All that is said of
rows holds for columns and channels too.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple


class Span(NamedTuple):
    """The rows from `start` up to `stop`, which is left out."""

    start: int
    stop: int

    @property
    def size(self) -> int:
        """The number of rows."""
        return self.stop - self.start

    def covers(self, other: "Span") -> bool:
        """Whether it has every row of the other."""
        return self.start <= other.start and other.stop <= self.stop

    def hull(self, other: "Span") -> "Span":
        """The smallest span that covers both."""
        return Span(min(self.start, other.start), max(self.stop, other.stop))

    def overlap(self, other: "Span") -> "Span":
        """The rows that both have."""
        return Span(max(self.start, other.start), min(self.stop, other.stop))


@dataclass(frozen=True)
class Window:
    """The window that a convolution or a pool slides down its input.

    Output row r reads `size` input rows, from row `r * stride - above` on. Rows outside the input
    are padding. An elementwise op has a window of one row.

    A SAME op takes the edges of a band for those of the image, and pads there. So with a 3x3
    kernel, input rows 4 to 9 give output rows 4 to 9, of which 4 and 9 are wrong. Such rows may
    stay in a band, as long as no right row is computed from them.
    """

    rows: int  # Of the whole input.
    size: int = 1  # With the gaps of any dilation.
    stride: int = 1
    is_same: bool = False  # Whether the padding is SAME, and not VALID.

    @property
    def whole_output(self) -> Span:
        """The rows that the op gives for its whole input."""
        return Span(0, self._output_rows(self.rows))

    def reach(self, output: Span) -> Span:
        """The rows under the windows of these output rows, with any padding."""
        above = self._padding_above(self.rows)
        last_window = (output.stop - 1) * self.stride - above
        return Span(output.start * self.stride - above, last_window + self.size)

    def reads(self, output: Span) -> Span:
        """The input rows that these output rows depend on."""
        return self.reach(output).overlap(Span(0, self.rows))

    def computes(self, band: Span) -> Span | None:
        """The rows, right or wrong, that the op gives for a band of its input.

        It is None unless the windows fall where they do on the whole input. The padding must be
        the same too, so that optimized kernels, which choose their code by it, run the same code.
        """
        start, phase = divmod(band.start, self.stride)
        if phase or self._padding_above(band.size) != self._padding_above(self.rows):
            return None
        return Span(start, start + self._output_rows(band.size))

    def gives(self, band: Span, output: Span) -> bool:
        """Whether the op computes at least these output rows, right or wrong, from a band."""
        computed = self.computes(band)
        return computed is not None and computed.covers(output)

    def _output_rows(self, input_rows: int) -> int:
        places = input_rows if self.is_same else input_rows - self.size + 1
        return -(-places // self.stride)

    def _padding_above(self, input_rows: int) -> int:
        if not self.is_same:
            return 0
        covered = (self._output_rows(input_rows) - 1) * self.stride + self.size
        return max(0, covered - input_rows) // 2  # An odd row goes below.


@lru_cache(maxsize=2**16)
def smallest_band(window: Window, right: Span, output: Span) -> Span:
    """The fewest input rows from which an op gives `output`, with the rows `right` of it right."""
    needed = window.reads(right)
    for extra in range(window.rows - needed.size + 1):
        for above in range(extra + 1):
            band = Span(needed.start - above, needed.stop + extra - above)
            if band.start >= 0 and band.stop <= window.rows and window.gives(band, output):
                return band
    raise AssertionError("the whole input gives every row")


@dataclass(frozen=True)
class Border:
    """What a PAD does: output row r is input row `r - above`, or padding if there is none."""

    rows: int  # Of the whole input.
    above: int

    def reach(self, output: Span) -> Span:
        """The input rows at the places of these output rows, with any padding."""
        return Span(output.start - self.above, output.stop - self.above)

    def reads(self, output: Span) -> Span:
        """The input rows among these output rows. If there is none, it is the nearest one."""
        start, stop = self.reach(output)
        return Span(min(max(start, 0), self.rows - 1), max(min(stop, self.rows), 1))
