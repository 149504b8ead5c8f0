"""Where a model errs, for the view of `evaluate`: by class, and case by case."""

from collections.abc import Sequence

from litegauge.accuracy.evaluate.result import ClassScore, EvaluateResult, ModelScore
from litegauge.render.blocks import Cut, Section, Table, Text

_MAX_CLASSES = 12
_TOP_CONFUSED = 5
_TOP_CASES = 5


def classes(result: EvaluateResult) -> Section:
    """Recall and precision: of each class, or else of those that do worst on the last side."""
    if result.task != "classification":
        return []
    by_side = [{each.index: each for each in score.classes or ()} for score in result.models]
    shown = [each for each in by_side[-1].values() if each.count]
    if len(shown) > 1 and all(score.correct == score.count for score in result.models):
        return []
    heading = "By class"
    if len(shown) > _MAX_CLASSES:
        heading = "By class, from the lowest recall up"
        shown = sorted(shown, key=lambda each: each.recall or 0)
    rows = []
    for each in shown:
        recalls = [_rate(side[each.index].recall) for side in by_side]
        precisions = [_rate(side[each.index].precision) for side in by_side]
        rows.append((each.name, f"{each.count:,}", *recalls, *precisions))
    sides = [" A", " B"] if len(by_side) > 1 else [""]
    headers = [f"{figure}{side}" for figure in ("recall", "precision") for side in sides]
    # A class with no name but its number would pass for any figure in a warning.
    names = [f"'{each.name}'" if each.name.isdecimal() else each.name for each in shown]
    weights = [-(each.recall or 0) for each in shown]
    cut = Cut("class", _MAX_CLASSES, weights, names, plural="classes")
    table = Table(("class", "cases", *headers), "wr" + "r" * len(headers), rows, cut)
    return [Text(heading, "heading"), table]


def confusion(result: EvaluateResult) -> Section:
    """One side's confusion matrix, or its commonest mistakes if that would be too large."""
    score = result.models[0]
    if len(result.models) > 1 or not score.confused:
        return []
    present = score.classes or []
    if score.confusion is None or len(present) > _MAX_CLASSES:
        rows = [(each.label, each.answer, f"{each.count:,}") for each in score.confused]
        table = Table(("label", "answer", "cases"), "wwr", rows, Cut("mistake", _TOP_CONFUSED))
        return [Text("Commonest mistakes", "heading"), table]
    heading = Text("Confusion: a row for each label, a column for each answer", "heading")
    return [heading, _matrix(score.confusion, present)]


def cases(result: EvaluateResult) -> Section:
    """The worst cases of one side, or those that changed between two."""
    difference = result.difference
    if difference is None:
        return _worst(result.models[0])
    if not difference.cases:
        return []
    rows = [(each.name, each.label, each.a, each.b) for each in difference.cases]
    heading = "Changed cases, B's losses first"
    if difference.changed > len(rows):
        heading += f" (the result keeps {len(rows):,} of {difference.changed:,})"
    command = result.diff_command or "Call litegauge.diff() with the same inputs."
    return [
        Text(heading, "heading"),
        Table(("case", "label", "A", "B"), "nwww", rows, Cut("case", _TOP_CASES)),
        # In a column that never wraps, the command can be copied as one line.
        Table(("To find the layer to blame",), "l", [(command,)]),
    ]


def _matrix(matrix: Sequence[Sequence[int]], present: Sequence[ClassScore]) -> Table:
    rows = []
    for label in present:
        name = label.name if label.name == str(label.index) else f"{label.index} {label.name}"
        counts = [matrix[label.index][answer.index] for answer in present]
        rows.append((name, *(str(count or ".") for count in counts)))
    return Table(("", *(str(each.index) for each in present)), "w" + "r" * len(present), rows)


def _worst(score: ModelScore) -> Section:
    rows = [
        (each.name, each.label, each.answer, "" if each.error is None else f"{each.error:.3g}")
        for each in score.worst
    ]
    table = Table(("case", "label", "answer", "off by"), "nwwr", rows, Cut("case", _TOP_CASES))
    return [Text("Worst cases", "heading"), table] if rows else []


def _rate(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
