"""Where the cases of `inputs` and `run` go: to a file one by one, or into the result."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from litegauge.errors import UsageError
from litegauge.execution.cases_result import CasesResult
from litegauge.files import PathLike, check_writable, path_text
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.file import ModelLike, source_file
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.suffixes import MAX_FILE_BYTES
from litegauge.tensors.formats.write import AddCase, check_capacity, output_format, tensor_writer
from litegauge.units import size


class Destination:
    """The file, or the memory, that takes a command's tensors.

    Making one checks, before any work, that the tensors can go there.

    Args:
        path: The file to write, or None to keep the tensors in memory.
        model: The model as the user gave it. If that is a path, it must not be written over.
        feed: Gives the number of cases, and the other files that must not be written over.
        types: Each tensor's type by its name, in the order of a case's arrays.
        shapes: Each tensor's shape in one case.
        keep: Whether to keep the tensors in memory if there is no file. If not, they are dropped.
    """

    def __init__(
        self,
        path: PathLike | None,
        model: ModelLike,
        feed: Feed,
        types: Mapping[str, str],
        shapes: Sequence[Sequence[int]],
        *,
        keep: bool = True,
    ) -> None:
        self._path = path
        self._types = types
        self._kept: dict[str, list[Array]] | None = None
        value_counts = [math.prod(shape) * feed.count for shape in shapes]
        typed_counts = list(zip(types.values(), value_counts, strict=True))
        if path is not None:
            check_writable(path, model, source_file(feed.entry.model), *feed.files)
            check_capacity(path, output_format(path, types), typed_counts)
        elif keep:
            _check_memory(typed_counts)
            self._kept = {name: [] for name in types}

    @property
    def file(self) -> str | None:
        """The path as a result holds it, or None if the tensors stay in memory."""
        return None if self._path is None else path_text(self._path)

    @contextmanager
    def open(self) -> Iterator[AddCase]:
        """Yield a function that adds one case. A file appears only if the block ends well."""
        if self._path is None:
            yield self._add_in_memory
        else:
            with tensor_writer(self._path, self._types) as add:
                yield add

    def attach(self, result: CasesResult) -> None:
        """Make the tensors that stayed in memory the `arrays` of a result."""
        if self._kept is not None:
            result._keep(self._kept)

    def _add_in_memory(self, case: Sequence[Array]) -> None:
        if self._kept is None:
            return
        for cases, values in zip(self._kept.values(), case, strict=True):
            cases.append(values)


def _check_memory(typed_counts: Sequence[tuple[str, int]]) -> None:
    """Memory may take as many bytes as a file may."""
    total = sum(dtypes.held_bytes(type_name) * count for type_name, count in typed_counts)
    if total > MAX_FILE_BYTES:
        message = f"the cases would take {size(total)}; the limit is {size(MAX_FILE_BYTES)}"
        raise UsageError(message, "Use fewer --cases.")
