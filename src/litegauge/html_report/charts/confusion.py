"""A confusion matrix as a picture: the darker a cell, the more of its row's cases are in it."""

from collections.abc import Sequence

from markupsafe import Markup

from litegauge.accuracy.evaluate.result import ClassScore, ModelScore
from litegauge.render.html import escaped
from litegauge.units import counted

_MAX_CLASSES = 24
_MAX_NAME_LENGTH = 20
_KEPT_END = 6  # Long names often differ only there.
_FAINTEST = 0.12  # The opacity of a cell with a single case.
_DARKEST = 0.7  # The count must stay legible.

# In the picture's units, which are pixels unless the page is narrow.
_CELL = 30
_CHARACTER_WIDTH = 7
_GAP = 6
_BASELINE = 4  # From the middle of a line of text.


def chosen_classes(scores: Sequence[ModelScore]) -> list[ClassScore]:
    """The classes to draw for all sides: each that occurs, or those in the commonest mistakes."""
    present = {each.index: each for score in scores for each in score.classes or ()}
    if len(present) > _MAX_CLASSES:
        mistakes = scores[-1].confused or []
        names = [name for each in mistakes for name in (each.label, each.answer)]
        kept = list(dict.fromkeys(names))[:_MAX_CLASSES]
        present = {index: each for index, each in present.items() if each.name in kept}
    return [present[index] for index in sorted(present)]


def matrix(score: ModelScore, classes: Sequence[ClassScore], name: str) -> Markup:
    """Draw the rows and columns of these classes. `name` says which side it is."""
    assert score.confusion is not None
    names = [_shortened(each.name) for each in classes]
    margin = _CHARACTER_WIDTH * max(map(len, names)) + _GAP
    marks = []
    for row, label in enumerate(classes):
        start = margin + row * _CELL
        marks.append(_names(names[row], margin, start + _CELL / 2))
        counts = score.confusion[label.index]
        for column, answer in enumerate(classes):
            marks.append(_cell(margin + column * _CELL, start, label, answer, counts))

    title = f"{name}: labels in rows, answers in columns"
    if len(classes) < len(score.classes or ()):
        title += f", for the {len(classes)} classes in the commonest mistakes"
    side = margin + len(classes) * _CELL + 1
    return Markup(
        f"<figure><figcaption>{escaped(title)}</figcaption>"
        f'<svg class="matrix" role="img" aria-label="{escaped(title)}" width="{side}" '
        f'viewBox="0 0 {side} {side}">{"".join(marks)}</svg></figure>'
    )


def _shortened(name: str) -> str:
    if len(name) <= _MAX_NAME_LENGTH:
        return name
    start = name[: _MAX_NAME_LENGTH - _KEPT_END - 1]
    return f"{start}\N{HORIZONTAL ELLIPSIS}{name[-_KEPT_END:]}"


def _names(name: str, margin: int, middle: float) -> str:
    """Write a class's name beside its row, and upright above its column."""
    edge = margin - _GAP
    line = middle + _BASELINE
    return (
        f'<text class="end" x="{edge}" y="{line}">{escaped(name)}</text>'
        f'<text transform="translate({line} {edge}) rotate(-90)">{escaped(name)}</text>'
    )


def _cell(x: int, y: int, label: ClassScore, answer: ClassScore, counts: Sequence[int]) -> str:
    count = counts[answer.index]
    place = f'x="{x}" y="{y}" width="{_CELL}" height="{_CELL}"'
    if not count:
        return f'<rect class="empty" {place}/>'
    share = count / sum(counts)
    opacity = _FAINTEST + (_DARKEST - _FAINTEST) * share
    css_class = "c0" if label.index == answer.index else "fault"
    tooltip = f"{escaped(label.name)} as {escaped(answer.name)}&#10;{counted(count, 'case')}"
    return (
        f'<rect class="{css_class}" {place} fill-opacity="{opacity:.2f}">'
        f"<title>{tooltip}, {share:.1%} of the row</title></rect>"
        f'<text class="count middle" x="{x + _CELL / 2}" y="{y + _CELL / 2 + _BASELINE}">'
        f"{count}</text>"
    )
