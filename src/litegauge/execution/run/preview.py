"""Gather what a person wants to read of an output: its top classes, or else its real values."""

from collections.abc import Callable, Sequence

import numpy as np

from litegauge.execution.run.output_summary import OutputSummary, first_values, for_json
from litegauge.execution.run.result import ClassScore, ClassTotal, Preview, PreviewRow
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.graph import squeezed
from litegauge.model.metadata.class_names import ClassNames
from litegauge.model.quantize import to_real

MAX_ROWS = 1000  # Of all outputs together.
_TOP_CLASSES = 5


class Previewer:
    """Keeps one output's first rows, and its totals over all cases.

    Args:
        port: The output.
        classes: The names of its classes, if it has any.
        max_rows: How many rows to keep.
        file_of: Gives the file that a case came from, if any.
    """

    def __init__(
        self,
        port: Port,
        classes: ClassNames | None,
        max_rows: int,
        file_of: Callable[[int], str | None],
    ) -> None:
        self._port = port
        self._classes = classes
        self._names: Sequence[str] = classes.names if classes else ()
        self._max_rows = max_rows
        self._file_of = file_of
        self._summary = OutputSummary(port.name, port.tensor.type)
        self._max_case: int | None = None
        self._rows: list[PreviewRow] = []
        self._row_count = 0
        self._wins = np.zeros(len(self._names), np.int64)
        self._best_scores = np.full(len(self._names), -np.inf)

    def add(self, case: int, stored: Array) -> None:
        """Take in the output's stored values for one case."""
        real = to_real(stored, self._port.tensor)
        earlier_max = self._summary.max
        self._summary.add(real)
        if self._summary.max != earlier_max:
            self._max_case = case

        is_named = bool(self._names) and holds_scores(real, len(self._names))
        if is_named:
            rows = real.reshape(-1, len(self._names))
            self._add_to_totals(rows)
        else:
            is_batch = real.ndim == 2 and min(real.shape) > 1
            rows = real if is_batch else np.atleast_1d(real)[np.newaxis]
        self._row_count += len(rows)
        for number, values in enumerate(rows[: self._max_rows - len(self._rows)]):
            row = PreviewRow(
                case=case,
                row=number if len(rows) > 1 else None,
                file=self._file_of(case),
                top=_top_classes(values, self._names if is_named else ()),
                first_values=first_values(values),
                value_count=values.size,
            )
            self._rows.append(row)

    def preview(self) -> Preview:
        """The cases so far, as the result holds them."""
        summary = self._summary.info()
        winners = [int(each) for each in np.argsort(-self._wins, kind="stable") if self._wins[each]]
        return Preview(
            name=self._port.name,
            class_source=self._classes.source if self._classes else None,
            min=summary.min,
            max=summary.max,
            max_case=self._max_case,
            max_file=None if self._max_case is None else self._file_of(self._max_case),
            row_count=self._row_count,
            rows=self._rows,
            totals=[self._total(index) for index in winners],
        )

    def _add_to_totals(self, rows: Array) -> None:
        ranked = rows[~np.isnan(rows).any(axis=1)]
        if ranked.size:
            np.add.at(self._wins, ranked.argmax(axis=1), 1)
            np.maximum(self._best_scores, ranked.max(axis=0), out=self._best_scores)

    def _total(self, index: int) -> ClassTotal:
        best_score = for_json(float(self._best_scores[index]))
        return ClassTotal(index, self._names[index], int(self._wins[index]), best_score)


def holds_scores(values: Array, class_count: int) -> bool:
    """Whether these are scores for so many classes: one row of them, or several rows."""
    shape = squeezed(values.shape)
    if class_count == 1:
        shape = (*shape, 1)
    return values.dtype.kind in "fiu" and len(shape) <= 2 and shape[-1:] == (class_count,)


def _top_classes(values: Array, names: Sequence[str]) -> list[ClassScore]:
    """The highest values of a row, best first. A NaN leaves the row without an order."""
    is_choice = values.size > 1 or bool(names)
    if not (is_choice and values.size and holds_scores(values, values.size)):
        return []
    scores = values.ravel()
    if np.isnan(scores).any():
        return []
    # Sorting only the candidates keeps a long row cheap. Of equal scores, the first one wins.
    count = min(_TOP_CLASSES, scores.size)
    candidates = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    order = np.argsort(-scores[candidates].astype(float), kind="stable")
    return [
        ClassScore(index, names[index] if names else None, for_json(scores[index].item()))
        for index in candidates[order[:count]].tolist()
    ]
