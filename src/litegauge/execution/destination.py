"""Where the cases of `inputs` and `run` go: to a file one by one, or into the result."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.files import path_text
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.results.records import Result
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.read import MAX_FILE_BYTES
from litegauge.tensors.formats.write import check_capacity, output_format, tensor_writer
from litegauge.units import size


class CasesResult(Result, frozen=True, kw_only=True, dict=True):
    """A result whose tensors are in `file` or, without one, in `arrays`."""

    file: str | None
    cases: int

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """The tensors by name, as an .npz holds them: several cases get a leading axis.

        Cases that differ in shape come as a list.
        """
        if (kept := vars(self).pop("_kept", None)) is None:
            where = f"they are in {self.file}" if self.file else "a saved result has none"
            raise UsageError(
                f"this result holds no arrays: {where}",
                f"Call {self.kind}() without output= to keep them in memory.",
            )
        return {name: _stacked(cases) for name, cases in kept.items()}


def _stacked(cases: list[Array]) -> Array | list[Array]:
    if len({case.shape for case in cases}) > 1:
        return cases
    return np.stack(cases) if len(cases) > 1 else cases[0]


class Destination:
    """Checks, before any work, that the tensors can go where they are meant to."""

    def __init__(
        self,
        path: files.PathLike | None,
        source: object,
        feed: Feed,
        types: Mapping[str, str],
        shapes: Sequence[Sequence[int]],
    ) -> None:
        self._path, self._types = path, types
        self._kept: dict[str, list[Array]] = {name: [] for name in types}
        totals = (math.prod(shape) * feed.count for shape in shapes)
        counts = list(zip(types.values(), totals, strict=True))
        if path is not None:
            files.check_writable(path, source, feed.entry.model.path, *feed.files)
            check_capacity(path, output_format(path, types), counts)
        elif (total := sum(dtypes.held_bytes(kind) * n for kind, n in counts)) > MAX_FILE_BYTES:
            message = f"the cases would take {size(total)}; the limit is {size(MAX_FILE_BYTES)}"
            raise UsageError(message, "Use fewer --cases.")

    @property
    def file(self) -> str | None:
        return None if self._path is None else path_text(self._path)

    @contextmanager
    def open(self) -> Iterator[Callable[[Sequence[Array]], None]]:
        """Yield a function that adds one case. A file appears only if the block ends well."""
        if self._path is None:
            yield self._keep
        else:
            with tensor_writer(self._path, self._types) as add:
                yield add

    def attach(self, result: CasesResult) -> None:
        """Hand the kept arrays to a result, outside its fields so that JSON never holds them."""
        if self._path is None:
            vars(result)["_kept"] = self._kept

    def _keep(self, case: Sequence[Array]) -> None:
        for cases, values in zip(self._kept.values(), case, strict=True):
            cases.append(values)
