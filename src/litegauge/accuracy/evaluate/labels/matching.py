"""Give each case its label: by its folder, by its file's name, or by its place in the order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from litegauge.accuracy.evaluate.labels.file_finder import FileFinder, absolute_parts
from litegauge.accuracy.evaluate.labels.table import LabelTable, as_numbers
from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.units import counted, listed

_MAX_LISTED = 3


@dataclass(frozen=True)
class Labels:
    """A label for each case.

    Attributes:
        source: What messages call them.
        origin: How they were matched to the cases, in words.
        values: A number, a name, or a row of numbers for each case.
        files: Each case's file, if it has one.
        class_count: The number of classes, if the labels tell it, as one-hot rows and MLPerf's
            do. They are then indices, even where a class's name is a number.
        columns: What a header calls each value of a row.
    """

    source: str
    origin: str
    values: Array
    files: Sequence[str | None]
    class_count: int | None = None
    columns: Sequence[str] = ()

    @property
    def numbers(self) -> Array | None:
        """The labels as numbers, or None if they are names. A folder "7" is a number."""
        return as_numbers(self.values.tolist()) if self.values.dtype.kind == "U" else self.values

    def case_name(self, index: int) -> str:
        """A case's file, followed by its place there if that holds others too, as in x.npy[12]."""
        file = self.files[index]
        start = self.files.index(file)
        is_alone = start == index and file not in self.files[index + 1 : index + 2]
        return file if file and is_alone else f"{file or 'case'}[{index - start}]"


def match_labels(
    table: LabelTable | None, files: Sequence[str | None], roots: Sequence[str]
) -> Labels:
    """Label the cases that come from `files`. `roots` are the paths that --inputs was given."""
    if table is None:
        return _by_folder(files, roots)
    if table.values.dtype.kind == "f" and not np.isfinite(table.values).all():
        place = np.argwhere(~np.isfinite(table.values))[0, 0] + 1
        raise UsageError(f"label {place:,} of {table.source} is NaN or infinite", "Fill it in.")
    has_own_files = all(files) and (len(set(files)) > 1 or len(files) == 1)
    if table.keys is None or (_counts_rows(table.keys) and not has_own_files):
        labels = _in_order(table, files)
    elif table.mlperf and not has_own_files:
        labels = replace(_in_order(table, files), files=table.keys)
    else:
        labels = _by_file(table, table.keys, files)
    class_count = table.mlperf.class_count if table.mlperf else None
    return replace(labels, class_count=class_count, columns=table.columns)


def _by_folder(files: Sequence[str | None], roots: Sequence[str]) -> Labels:
    names = [_class_folder(file, roots) if file else None for file in files]
    if not any(names):
        raise UsageError(
            "the cases have no labels",
            "Give --labels FILE, or put the files of --inputs into a folder for each class.",
        )
    if not all(names):
        raise UsageError(
            f"{files[names.index(None)] or 'a case'} is not in the folder of a class",
            "Move it into one, or give --labels FILE.",
        )
    return Labels("the folders", "the name of each file's folder", np.array(names), files)


def _class_folder(file: str, roots: Sequence[str]) -> str | None:
    """The first folder below the one that was given. Among several, that may be a class itself."""
    path = PurePath(file)
    for root in roots:
        below = path.relative_to(root).parts if path.is_relative_to(root) else ()
        if len(below) > 1:
            return below[0]
        if path.is_relative_to(root) and len(roots) == 1:
            return None
    return absolute_parts(file)[-2] or None


def _counts_rows(keys: Sequence[str]) -> bool:
    return any(keys == [str(start + n) for n in range(len(keys))] for start in (0, 1))


def _in_order(table: LabelTable, files: Sequence[str | None]) -> Labels:
    values = table.values
    if len(values) != len(files):
        hint = "Give one label a case."
        if len(values) == len(files) + 1:
            hint = "If the first line is a header, delete it or begin it with #."
        raise UsageError(
            f"{table.source} holds {counted(len(values), 'label')}, "
            f"but the inputs hold {counted(len(files), 'case')}",
            hint,
        )
    origin = f"{table.source}, in the order of the cases"
    distinct = list(dict.fromkeys(files))
    if len(distinct) > 1:
        origin += f": {listed(distinct, _MAX_LISTED)}"
    return Labels(table.source, origin, values, files)


def _by_file(table: LabelTable, keys: Sequence[str], files: Sequence[str | None]) -> Labels:
    finder = FileFinder([file for file in dict.fromkeys(files) if file])
    row_of_file: dict[str | None, int] = {}
    unknown = []
    for row, key in enumerate(keys):
        found = finder.find(key)
        if len(found) > 1:
            message = f"'{key}' in {table.source} could be {listed(found, _MAX_LISTED)}"
            raise UsageError(message, "Write its folder and its suffix too.")
        if not found:
            unknown.append(f"'{key}'")
            continue
        first_row = row_of_file.setdefault(found[0], row)
        if not np.array_equal(table.values[first_row], table.values[row]):
            raise UsageError(f"{table.source} gives {found[0]} two labels", "Delete one.")
    if unknown:
        raise UsageError(
            f"{table.source} names files that the inputs lack: {listed(unknown, _MAX_LISTED)}",
            "Give their folder with --inputs, or delete their lines.",
        )
    missing = [file for file in dict.fromkeys(files) if file not in row_of_file]
    if missing:
        message = f"{table.source} has no label for {listed(missing, _MAX_LISTED)}"
        raise UsageError(message, "Add a line for each, or move them away.")
    values = table.values[[row_of_file[file] for file in files]]
    return Labels(table.source, f"{table.source}, by the name of each file", values, files)
