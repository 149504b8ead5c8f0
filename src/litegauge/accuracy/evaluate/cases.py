"""The labelled cases of an evaluation, with a feed for each side."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from litegauge.accuracy.evaluate import mlperf
from litegauge.accuracy.evaluate.labels.label_file import read_labels
from litegauge.accuracy.evaluate.labels.matching import Labels, match_labels
from litegauge.accuracy.evaluate.labels.table import LabelSource, LabelTable
from litegauge.accuracy.evaluate.warnings import subset_warnings
from litegauge.errors import UsageError
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.options.values import input_options, paths_in
from litegauge.results.records import Notice
from litegauge.tensors.checked_options import whole_number
from litegauge.tensors.feed import Feed
from litegauge.units import counted


@dataclass(frozen=True)
class LabelledCases:
    """What every side is judged on.

    Attributes:
        feeds: One for each model.
        labels: One for each case, or for each file of an anomaly set.
        window_files: For MLPerf's anomaly set, the file of each of the feeds' cases.
        is_read_as_mlperf: The files were converted in a way that other commands lack.
        settings: The input options, for the result.
    """

    feeds: list[Feed]
    labels: Labels
    window_files: list[str | None] | None
    is_read_as_mlperf: bool
    settings: dict[str, Any]
    warnings: list[Notice]


def labelled_cases(
    models: Sequence[Model],
    labels: LabelSource | None,
    asked: int | None,
    options: Mapping[str, Any],
) -> LabelledCases:
    """Read the inputs and their labels. With `asked`, keep only that many, after checking all."""
    if options.get("inputs") is None and not options.get("input"):
        hint = "Give them with --inputs: a file, or a folder with a folder for each class."
        raise UsageError("evaluate needs real inputs", hint)
    table = None if labels is None else read_labels(labels)
    reading = _mlperf_reading(table, models, options)
    feed_options = input_options({**options, **reading.options} if reading else options)
    twin = models[1] if len(models) > 1 else None
    # An array's rows are cases, and never one batch of a model that could take any.
    feed = Feed(models[0], resizable=False, twin=twin, **feed_options)

    case_files = [feed.file_of(number) for number in range(feed.count)]
    has_windows = bool(table and table.mlperf and table.mlperf.window_bytes)
    files = list(dict.fromkeys(case_files)) if has_windows else case_files
    roots = [os.fspath(path) for path in paths_in([options.get("inputs"), options.get("input")])]
    matched = match_labels(table, files, roots)

    warnings: list[Notice] = []
    if asked is not None and _checked_count(asked, len(files)) < len(files):
        kept = replace(matched, values=matched.values[:asked])
        warnings += subset_warnings(kept.values, matched.values)
        feed = feed.with_count(case_files.index(files[asked]) if has_windows else asked)
        matched = kept
    feeds = [feed, feed.for_twin().with_count(feed.count)] if twin else [feed]
    if reading:
        for each in feeds:
            each.settings["prepared"] = {each.inputs[0].name: reading.description}
    # Each side has its own account of what was done to the files.
    settings = {name: value for name, value in feed.settings.items() if name != "prepared"}
    window_files = case_files[: feed.count] if has_windows else None
    return LabelledCases(feeds, matched, window_files, bool(reading), settings, warnings)


def _checked_count(asked: int, held: int) -> int:
    if isinstance(asked, int) and asked > held:
        raise UsageError(f"--cases is {asked:,}, but {counted(held, 'case')} are given")
    return whole_number(asked, "--cases", 1, held)


def _mlperf_reading(
    table: LabelTable | None, models: Sequence[Model], options: Mapping[str, Any]
) -> mlperf.Reading | None:
    """How to read MLPerf's own files, unless the user reads them or gives other inputs."""
    if table is None or table.mlperf is None or options.get("preprocess"):
        return None
    paths = [Path(path) for path in paths_in(options.get("inputs"))]
    if not any(path.suffix.lower() == ".bin" or path.is_dir() for path in paths):
        return None
    if not all(key.lower().endswith(".bin") for key in table.keys or ()):
        return None
    entries = [select(model, options.get("signature")) for model in models]
    return mlperf.reading_of(table.mlperf, [port for entry in entries for port in entry.inputs])
