"""The previews of all outputs, and the choice of those that have named classes."""

from collections.abc import Sequence

from litegauge.errors import UsageError
from litegauge.execution.run.preview import MAX_ROWS, Previewer, holds_scores
from litegauge.execution.run.result import Preview
from litegauge.model.dtypes import Array
from litegauge.model.metadata.class_names import Classes, ClassNames, class_count, class_names
from litegauge.results.records import Notice
from litegauge.tensors.feed import Feed
from litegauge.units import dims, listed


class Previews:
    """Takes in a run's outputs. Classes are named at the first case, when their number is sure.

    Attributes:
        warnings: About labels in the metadata that could not be used.
    """

    def __init__(self, feed: Feed, classes: Classes | None) -> None:
        self._feed = feed
        self._classes = classes
        self._previewers: list[Previewer] = []
        self.warnings: list[Notice] = []

    def add(self, case: int, outputs: Sequence[Array]) -> None:
        """Take in the stored values of one case's outputs."""
        if case == 0:
            ports = self._feed.entry.outputs
            max_rows = max(MAX_ROWS // max(len(ports), 1), 1)
            named = self._name_classes(outputs)
            self._previewers = [
                Previewer(port, named.get(port.position), max_rows, self._feed.file_of)
                for port in ports
            ]
        for previewer, values in zip(self._previewers, outputs, strict=True):
            previewer.add(case, values)

    def results(self) -> list[Preview]:
        """A preview of each output."""
        return [previewer.preview() for previewer in self._previewers]

    def _name_classes(self, outputs: Sequence[Array]) -> dict[int, ClassNames]:
        """The names by each output's position. Given names go to every output that they fit."""
        entry = self._feed.entry
        named = {}
        errors = {}
        for port, values in zip(entry.outputs, outputs, strict=True):
            is_batch_of_scores = values.ndim == 2 and values.shape[1] == 1
            count = 1 if is_batch_of_scores else class_count(values.shape)
            if not count or not holds_scores(values, count):
                continue
            try:
                names = class_names(entry, port, self._classes, count)
            except UsageError as error:
                errors[count] = error
                continue
            if names:
                named[port.position] = names
        if self._classes is not None and not named:
            # The output with the most values is the likeliest to hold the classes.
            raise errors[max(errors)] if errors else _no_scores(outputs)
        if self._classes is None and errors:
            message = f"Classes are not named, since {errors[max(errors)].message}."
            self.warnings.append(Notice("unreadable-metadata", message))
        return named


def _no_scores(outputs: Sequence[Array]) -> UsageError:
    shapes = listed(dims(values.shape) for values in outputs)
    message = f"--classes needs an output with a score for each class, but the outputs are {shapes}"
    return UsageError(message, "Leave out --classes.")
