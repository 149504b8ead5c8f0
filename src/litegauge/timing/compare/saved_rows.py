"""Read two bench results, and find which row of A goes with which row of B."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import PureWindowsPath  # It splits at either slash, so a result can be from anywhere.
from typing import Any, NamedTuple, TypeAlias

from litegauge.errors import UsageError
from litegauge.options.table import SWEPT
from litegauge.results import json_file
from litegauge.timing.bench.result import Benchmark, BenchResult
from litegauge.units import listed

_Names: TypeAlias = dict[str, str]  # What each of a side's models is paired by, by its path.


class SavedRow(NamedTuple):
    """A benchmark, the result that holds it, and the short name of its model."""

    benchmark: Benchmark
    result: BenchResult
    name: str

    @property
    def title(self) -> str:
        """The model and the backend, in words."""
        return f"{self.name} on {self.benchmark.label}"


class Pairing(NamedTuple):
    """The rows that both sides have, in A's order, and the titles of those that only one has."""

    both: list[tuple[SavedRow, SavedRow]]
    only_in_a: list[str]
    only_in_b: list[str]


class _Chosen(NamedTuple):
    """The rows of one side that the options ask for."""

    source: str  # What messages call it.
    result: BenchResult
    benchmarks: list[Benchmark]

    @property
    def paths(self) -> set[str]:
        """Those of all its models, even of one that gave no row."""
        measured = {each.model.name for each in self.result.benchmarks}
        return measured | {failure.model for failure in self.result.failures}


def pair_rows(sources: Sequence[Any], option_sets: Sequence[Mapping[str, Any]]) -> Pairing:
    """Pair the rows of two `BenchResult`s, or of the files that hold them.

    Rows are paired by whatever varies within a side: the model, the backend, the threads and so
    on. What is the same throughout each side may differ between them: it is what is compared.
    """
    a = _choose(sources[0], option_sets[0])
    b = _choose(sources[1], option_sets[1])
    a_names, b_names = _model_names(a.paths, b.paths)
    by_model = len(a_names) > 1 or len(b_names) > 1
    settings = [name for name in SWEPT if _varies(name, a) or _varies(name, b)]

    def key(row: SavedRow) -> tuple[object, ...]:
        model = row.name if by_model else None
        return model, *(str(row.benchmark.settings.get(name)) for name in settings)

    a_rows = _rows_by_key(a, a_names, key)
    b_rows = _rows_by_key(b, b_names, key)
    pairing = Pairing(
        both=[(row, b_rows[each]) for each, row in a_rows.items() if each in b_rows],
        only_in_a=[row.title for each, row in a_rows.items() if each not in b_rows],
        only_in_b=[row.title for each, row in b_rows.items() if each not in a_rows],
    )
    if not pairing.both:
        raise UsageError(
            f"{a.source} and {b.source} have no benchmark in common",
            f"A has {listed(pairing.only_in_a)}. B has {listed(pairing.only_in_b)}.",
        )
    return pairing


def _choose(source: Any, options: Mapping[str, Any]) -> _Chosen:
    if isinstance(source, BenchResult):
        name = "the result"
        result = source
    else:
        name = str(source)
        result = json_file.read(source, _bench_only)
    wanted = {key: options[key] for key in SWEPT if options.get(key) is not None}
    rows = [row for row in result.benchmarks if _has_settings(row, wanted)]
    if not rows:
        held = listed(dict.fromkeys(row.label for row in result.benchmarks))
        noun = "such benchmark" if wanted else "benchmark"
        raise UsageError(f"{name} holds no {noun}", f"It has: {held or 'only failures'}.")
    for row in rows:
        if not row.processes or not all(process.samples_ns for process in row.processes):
            raise UsageError(f"{name} is a damaged bench result: it has no samples")
    return _Chosen(name, result, rows)


def _bench_only(kind: str) -> type[BenchResult]:
    if kind != "bench":
        hint = "Save one with bench --save."
        raise UsageError(f"compare reads bench results, not one of '{kind}'", hint)
    return BenchResult


def _has_settings(row: Benchmark, wanted: Mapping[str, Any]) -> bool:
    return all(row.settings.get(key) == value for key, value in wanted.items())


def _varies(setting: str, side: _Chosen) -> bool:
    return len({str(row.settings.get(setting)) for row in side.benchmarks}) > 1


def _rows_by_key(
    side: _Chosen, names: _Names, key: Callable[[SavedRow], object]
) -> dict[object, SavedRow]:
    rows: dict[object, SavedRow] = {}
    for benchmark in side.benchmarks:
        row = SavedRow(benchmark, side.result, names[benchmark.model.name])
        if key(row) in rows:
            raise UsageError(
                f"{side.source} holds {row.title} twice, so its rows cannot be paired",
                "Give bench each model once, under a name of its own.",
            )
        rows[key(row)] = row
    return rows


def _model_names(a_paths: Collection[str], b_paths: Collection[str]) -> tuple[_Names, _Names]:
    """Name each side's models in the way that pairs the most, as they may be in two folders."""
    candidates = []
    for naming in (_file_names, _within_common_folder, _whole_paths):
        a_names = naming(a_paths)
        b_names = naming(b_paths)
        if _are_distinct(a_names) and _are_distinct(b_names):
            candidates.append((a_names, b_names))
    return max(candidates, key=lambda both: len(set(both[0].values()) & set(both[1].values())))


def _file_names(paths: Collection[str]) -> _Names:
    return {path: PureWindowsPath(path).name for path in paths}


def _within_common_folder(paths: Collection[str]) -> _Names:
    parts = {path: PureWindowsPath(path).parts for path in paths}
    depth = 0
    for folders in zip(*(each[:-1] for each in parts.values()), strict=False):
        if len(set(folders)) > 1:
            break
        depth += 1
    return {path: "/".join(each[depth:]) for path, each in parts.items()}


def _whole_paths(paths: Collection[str]) -> _Names:
    return {path: path for path in paths}


def _are_distinct(names: _Names) -> bool:
    return len(set(names.values())) == len(names)
