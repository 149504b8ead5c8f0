"""Given values as a row of parts. A part is one file, or one case of an iterable."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from litegauge.files import PathLike
from litegauge.options.values import CaseStream, preprocess_label
from litegauge.tensors.formats.read import Item, read_tensors
from litegauge.tensors.formats.suffixes import AUDIO, IMAGES
from litegauge.tensors.streams.file_list import FileList, list_files
from litegauge.tensors.streams.lazy import Lazy
from litegauge.units import counted


class Parts(Struct, frozen=True):
    """One input's item in each part.

    Attributes:
        label: What messages call them all.
        items: They are read on demand.
        files: The file of each part, if they come from files.
        preparation: What was done to the files, in words.
    """

    label: str
    items: Lazy[Item]
    files: FileList | None = None
    preparation: str | None = None


class Tensors(Struct, frozen=True):
    """All the items in each part, before they are matched to inputs. The rest is as in `Parts`."""

    parts: Lazy[list[Item]]
    files: FileList | None = None
    preparation: str | None = None

    def of_input(self, items: Lazy[Item]) -> Parts:
        """The same parts, with one item of each."""
        label = self.files.label if self.files else "the given cases"
        return Parts(label, items, self.files, self.preparation)


def read_given(
    given: Sequence[PathLike] | CaseStream, input_count: int, preprocess: Any, limit: int | None
) -> Tensors | FileList:
    """The tensors in files or in an iterable. Images and WAV files stay a list of files.

    Args:
        given: The paths or the iterable.
        input_count: How many inputs a case is for.
        preprocess: The option, if the user's function is to read the files.
        limit: Python code is asked for no more parts than this.
    """
    if isinstance(given, CaseStream):
        return Tensors(_streamed(given, input_count, limit))
    files = list_files(given, any_kind=preprocess is not None)
    if preprocess is not None:
        return _preprocessed(files, input_count, preprocess, limit)
    if files.kind in (IMAGES, AUDIO):
        return files
    return Tensors(Lazy(len(files.paths), lambda number: read_tensors(files.paths[number])), files)


def _streamed(stream: CaseStream, input_count: int, limit: int | None) -> Lazy[list[Item]]:
    from litegauge.tensors.streams.scratch import case_items, kept

    if stream.kept is None:
        cases = enumerate(stream.cases, 1)
        parts = (case_items(case, f"given case {number:,}", input_count) for number, case in cases)
        stream.kept = kept(parts, limit)
    held: Lazy[list[Item]] = stream.kept
    return held


def _preprocessed(files: FileList, input_count: int, option: Any, limit: int | None) -> Tensors:
    from litegauge.tensors.streams.preprocess import preprocessed
    from litegauge.tensors.streams.scratch import kept

    parts = kept(preprocessed(option, files.paths, input_count), limit)
    return Tensors(
        parts, files, f"{counted(len(parts), 'file')} read by {preprocess_label(option)}"
    )
