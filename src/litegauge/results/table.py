"""A result's main table, as flat rows for a data frame or a CSV file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from litegauge import files
from litegauge.units import dims


class MainTable(NamedTuple):
    """A row for each item, which is a record or a dict.

    A column is the path of its value within an item, and is named after the last step, as
    "latency.median_ns" is, or explicitly, as in "model.name as model". A path that meets None,
    or a key that a dict lacks, gives None.
    """

    items: Iterable[object]
    columns: Sequence[str]

    def rows(self) -> list[dict[str, Any]]:
        """Each row's values by the names of the columns."""
        paths = self._paths_by_name()
        return [{name: _cell(item, path) for name, path in paths.items()} for item in self.items]

    def write_csv(self, path: files.PathLike) -> None:
        """Write the rows under a header, which an empty table has too."""
        files.write_csv(path, [self._paths_by_name(), *(row.values() for row in self.rows())])

    def _paths_by_name(self) -> dict[str, list[str]]:
        paths = {}
        for column in self.columns:
            path, _, name = column.partition(" as ")
            steps = path.split(".")
            paths[name or steps[-1]] = steps
        return paths


def _cell(item: object, path: Sequence[str]) -> object:
    """Give the value at a path. A shape or another list becomes text."""
    value: Any = item
    for step in path:
        value = value.get(step) if isinstance(value, Mapping) else getattr(value, step)
        if value is None:
            return None
    if path[-1] == "shape":
        return dims(value)
    if path[-1].endswith("_shapes"):
        return " ".join("none" if shape is None else dims(shape) for shape in value)
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return value
