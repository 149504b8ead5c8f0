"""The base of the results of `inputs` and `run`, which can hold the tensors themselves."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from msgspec.structs import force_setattr, replace

from litegauge.errors import UsageError
from litegauge.model.dtypes import Array
from litegauge.results.records import Result


class CasesResult(Result, frozen=True, kw_only=True, dict=True):
    """A result whose tensors are in `file` or, without one, in `arrays`."""

    file: str | None
    cases: int

    # Each tensor's cases. msgspec would put any field into JSON, `==` and `repr`, so this is
    # declared as a ClassVar, which it ignores, and `_keep` shadows it on the instance.
    _kept: ClassVar[dict[str, list[Array]] | None] = None

    def _keep(self, kept: dict[str, list[Array]] | None) -> None:
        force_setattr(self, "_kept", kept)

    # msgspec pickles and copies only the fields, and the tensors are in the instance's dict.
    def __reduce__(self) -> tuple[Any, ...]:
        for_fields = super().__reduce__()
        return for_fields[0], for_fields[1], dict(vars(self))

    def __copy__(self) -> "CasesResult":
        duplicate = replace(self)
        vars(duplicate).update(vars(self))
        return duplicate

    @cached_property
    def arrays(self) -> dict[str, Any]:
        """The tensors by name, as an .npz holds them: several cases get a leading axis.

        Cases that differ in shape come as a list.

        Raises:
            UsageError: The tensors went to a file, or the result was loaded from JSON.
        """
        kept = self._kept
        if kept is None:
            not_kept = "a saved result has none, nor has one made with keep_arrays=False"
            where = f"they are in {self.file}" if self.file else not_kept
            raise UsageError(
                f"this result holds no arrays: {where}",
                f"Call {self.kind}() without output= to keep them in memory.",
            )
        self._keep(None)  # Stacking copies the cases, and one copy is enough.
        return {name: _stacked(cases) for name, cases in kept.items()}


def _stacked(cases: list[Array]) -> Array | list[Array]:
    if len({case.shape for case in cases}) > 1:
        return cases
    return np.stack(cases) if len(cases) > 1 else cases[0]
