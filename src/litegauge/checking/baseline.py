"""What --baseline names: a folder of earlier models, one such model, or a saved check."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from litegauge.checking.result import CheckedModel, CheckResult
from litegauge.errors import UsageError
from litegauge.files import PathLike
from litegauge.model.file import Model, ModelLike
from litegauge.model.folder import models_in
from litegauge.results import json_file
from litegauge.results.records import Notice


@dataclass(frozen=True)
class Baseline:
    """The earlier models, or else the earlier rows, by name."""

    models: Mapping[str, ModelLike] = field(default_factory=dict)
    rows: Mapping[str, CheckedModel] = field(default_factory=dict)

    def missing(self, names: Sequence[str]) -> list[str]:
        """Its names that are not among these."""
        present = set(names)
        return [name for name in (*self.models, *self.rows) if name not in present]

    def warnings(self, names: Sequence[str]) -> Iterator[Notice]:
        """Warn if it has none of these names."""
        if not any(name in self.models or name in self.rows for name in names):
            yield Notice(
                "nothing-paired",
                "Nothing was compared, since no model has a counterpart in the baseline. "
                f"Models are paired by names like '{names[0]}'.",
            )


def baseline_folder(given: object) -> str | None:
    """The path of a baseline that is a folder."""
    is_folder = isinstance(given, str | os.PathLike) and os.path.isdir(given)  # noqa: PTH112
    return str(given) if is_folder else None


def read_baseline(given: PathLike | CheckResult, names: Sequence[str]) -> Baseline:
    """Read the baseline for the models of these names."""
    folder = baseline_folder(given)
    if folder:
        return Baseline(models=models_in(folder))
    if not isinstance(given, CheckResult) and json_file.is_saved_result(given):
        given = json_file.read(given, _check_only)
    if isinstance(given, CheckResult):
        return Baseline(rows={row.name: row for row in given.models})
    Model(given)  # This explains a path that leads to nothing usable.
    if len(names) > 1:
        message = f"the baseline {given} is one model, but there are {len(names):,} to check"
        raise UsageError(message, "Give a folder, or a file that check --save wrote.")
    return Baseline(models={names[0]: given})


def _check_only(kind: str) -> type[CheckResult]:
    if kind != "check":
        message = f"a baseline must be a result of check, not of '{kind}'"
        raise UsageError(message, "Save one with check --save.")
    return CheckResult
