"""A plot as inline SVG. Its x is in percent and its y in pixels, so that it takes any width
while its text keeps its size."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from markupsafe import Markup

from litegauge.render.html import plain

Span = tuple[float, float]


def round_steps(
    span: Span, count: int, *, whole: bool = False, binary: bool = False
) -> list[float]:
    """About `count` round values inside a span."""
    rough = max((span[1] - span[0]) / count, 1 if whole else 1e-300)
    power = 10 ** math.floor(math.log10(rough))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
    step = 2 ** math.ceil(math.log2(rough)) if binary else step
    return [n * step for n in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]


@dataclass
class Plot:
    title: str
    x: Span
    y: Span
    height: int = 150
    legend: dict[str, str] = field(default_factory=dict)  # Words by class.
    knee: float | None = None  # Above this y, the scale is logarithmic.
    _marks: list[str] = field(default_factory=list)

    def _x(self, value: float) -> float:
        return 100 * (value - self.x[0]) / (self.x[1] - self.x[0] or 1)

    def _y(self, value: float) -> float:
        share = (value - self.y[0]) / (self.y[1] - self.y[0] or 1)
        if self.knee:
            share = math.log1p(value / self.knee) / math.log1p(self.y[1] / self.knee)
        return self.height * (1 - min(max(share, 0), 1))

    def box(self, x: Span, y: Span, kind: str, *details: str, least: float = 1) -> None:
        """A rectangle at least `least` pixels tall. `details` are the lines shown on hover."""
        tall = max(self._y(y[0]) - self._y(y[1]), least)
        tip = f"<title>{'&#10;'.join(map(plain, details))}</title>" if details else ""
        self._marks.append(
            f'<rect class="{kind}" x="{self._x(x[0]):.3f}%" y="{self._y(y[0]) - tall:.1f}" '
            f'width="{self._x(x[1]) - self._x(x[0]):.3f}%" height="{tall:.1f}">{tip}</rect>'
        )

    def rule(self, x: float, words: str = "", kind: str = "rule") -> None:
        """A vertical line, with words above it."""
        at = self._x(x)
        self._marks.append(
            f'<line class="{kind}" x1="{at:.2f}%" x2="{at:.2f}%" y2="{self.height}"/>'
        )
        self.note(x, words)

    def note(self, x: float, words: str) -> None:
        at = self._x(x)
        anchor = "start" if at < 30 else "end" if at > 70 else "middle"
        self._text(at, -6, words, f"note {anchor}")

    def x_axis(self, values: Iterable[float], words: Callable[[float], str]) -> None:
        for value in values:
            self._text(self._x(value), self.height + 16, words(value), "middle")

    def y_axis(self, values: Iterable[float], words: Callable[[float], str]) -> None:
        for value in values:
            at = self._y(value)
            self._marks.append(f'<line class="guide" x2="100%" y1="{at:.1f}" y2="{at:.1f}"/>')
            self._text(0, at + 4, words(value) if value else "0", "end beside")

    def _text(self, x: float, y: float, words: str, kind: str) -> None:
        if words:
            self._marks.append(
                f'<text class="{kind}" x="{x:.2f}%" y="{y:.1f}">{plain(words)}</text>'
            )

    def __html__(self) -> Markup:
        keys = "".join(
            f'<span><i class="{kind}"></i>{plain(words)}</span>'
            for kind, words in self.legend.items()
        )
        base = f'<line class="axis" x2="100%" y1="{self.height}" y2="{self.height}"/>'
        return Markup(
            f"<figure><figcaption>{plain(self.title)}</figcaption>"
            f'<div class="plot"><svg role="img" aria-label="{plain(self.title)}" width="100%" '
            f'height="{self.height}">{"".join(self._marks)}{base}</svg></div>'
            f'<div class="legend">{keys}</div></figure>'
        )
