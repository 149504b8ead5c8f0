"""A plot as inline SVG.

Marks are placed in percent of the width, but in pixels of the height. So a plot takes any width,
while its text keeps its size.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markupsafe import Markup

from litegauge.render.html import escaped

_SMALLEST_STEP = 1e-300  # So that an empty span still has a logarithm.
_EDGE_PERCENT = 30  # A note this near to a side is aligned with that side, to stay inside the plot.

# Where the baseline of a text goes, in pixels downwards.
_NOTE_OFFSET = -6  # From the top of the plot.
_X_LABEL_OFFSET = 16  # From the bottom of the plot.
_Y_LABEL_OFFSET = 4  # From its grid line.


class AxisRange(NamedTuple):
    """A range along one axis, in the units of the data."""

    low: float
    high: float

    @property
    def length(self) -> float:
        """The length to divide by, which is 1 for an empty span."""
        return (self.high - self.low) or 1


def round_ticks(
    span: AxisRange, count: int, *, whole: bool = False, binary: bool = False
) -> list[float]:
    """Choose about `count` evenly spaced values inside a span.

    The step is 1, 2 or 5 times a power of ten, or if `binary` a power of two. If `whole`, it is at
    least 1.
    """
    least_step = max((span.high - span.low) / count, 1 if whole else _SMALLEST_STEP)
    if binary:
        step = 2 ** math.ceil(math.log2(least_step))
    else:
        power = 10 ** math.floor(math.log10(least_step))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least_step)
    first = math.ceil(span.low / step)
    last = math.floor(span.high / step)
    return [multiple * step for multiple in range(first, last + 1)]


@dataclass
class Plot:
    """A chart to draw on, in the units of its data. Later marks cover earlier ones."""

    title: str
    x: AxisRange
    y: AxisRange
    height: int  # In pixels.
    legend: dict[str, str] = field(default_factory=dict)  # What each CSS class stands for.
    caption: str = ""  # Stands under the title. Unlike a note, it wraps.
    # If set, the y scale is linear near 0, and logarithmic above this value.
    log_above: float | None = None
    _marks: list[str] = field(default_factory=list)

    def box(
        self,
        x: AxisRange,
        y: AxisRange,
        css_class: str,
        tooltip: Sequence[str] = (),
        min_height: float = 1,
    ) -> None:
        """Draw a rectangle at least `min_height` pixels tall. `tooltip` has its lines for hover."""
        left = self._percent(x.low)
        width = self._percent(x.high) - left
        bottom = self._pixel(y.low)
        height = max(bottom - self._pixel(y.high), min_height)
        title = f"<title>{'&#10;'.join(map(escaped, tooltip))}</title>" if tooltip else ""
        self._marks.append(
            f'<rect class="{css_class}" x="{left:.3f}%" y="{bottom - height:.1f}" '
            f'width="{width:.3f}%" height="{height:.1f}">{title}</rect>'
        )

    def vertical_line(self, x: float, css_class: str) -> None:
        """Draw a line over the plot's whole height."""
        left = self._percent(x)
        self._marks.append(
            f'<line class="{css_class}" x1="{left:.2f}%" x2="{left:.2f}%" y2="{self.height}"/>'
        )

    def note(self, x: float, text: str) -> None:
        """Write a few words above the plot."""
        left = self._percent(x)
        if left < _EDGE_PERCENT:
            anchor = "start"
        elif left > 100 - _EDGE_PERCENT:
            anchor = "end"
        else:
            anchor = "middle"
        self._text(left, _NOTE_OFFSET, text, f"note {anchor}")

    def x_axis(self, ticks: Iterable[float], label: Callable[[float], str]) -> None:
        """Write a label under the plot at each tick."""
        for tick in ticks:
            self._text(self._percent(tick), self.height + _X_LABEL_OFFSET, label(tick), "middle")

    def y_axis(self, ticks: Iterable[float], label: Callable[[float], str]) -> None:
        """Draw a grid line at each tick, with a label to its left."""
        for tick in ticks:
            top = self._pixel(tick)
            self._marks.append(f'<line class="guide" x2="100%" y1="{top:.1f}" y2="{top:.1f}"/>')
            self._text(0, top + _Y_LABEL_OFFSET, label(tick) if tick else "0", "end beside")

    def __html__(self) -> Markup:
        """Make the figure, with its caption and legend. Jinja calls this."""
        title = escaped(self.title)
        baseline = f'<line class="axis" x2="100%" y1="{self.height}" y2="{self.height}"/>'
        legend = "".join(
            f'<span><i class="{css_class}"></i>{escaped(meaning)}</span>'
            for css_class, meaning in self.legend.items()
        )
        caption = f"<p>{escaped(self.caption)}</p>" if self.caption else ""
        return Markup(
            f"<figure><figcaption>{title}{caption}</figcaption>"
            f'<div class="plot"><svg role="img" aria-label="{title}" width="100%" '
            f'height="{self.height}">{"".join(self._marks)}{baseline}</svg></div>'
            f'<div class="legend">{legend}</div></figure>'
        )

    def _percent(self, x: float) -> float:
        """Convert an x to percent of the width, from the left."""
        return 100 * (x - self.x.low) / self.x.length

    def _pixel(self, y: float) -> float:
        """Convert a y to pixels from the top. A value outside the plot goes to its edge."""
        if self.log_above:
            share = math.log1p(y / self.log_above) / math.log1p(self.y.high / self.log_above)
        else:
            share = (y - self.y.low) / self.y.length
        return self.height * (1 - min(max(share, 0), 1))

    def _text(self, left_percent: float, top_pixel: float, text: str, css_class: str) -> None:
        place = f'x="{left_percent:.2f}%" y="{top_pixel:.1f}"'
        self._marks.append(f'<text class="{css_class}" {place}>{escaped(text)}</text>')
