"""Benchmark each model on each config, and gather the rows, the failures and the warnings."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from litegauge.errors import LitegaugeError
from litegauge.model.file import Model
from litegauge.options.table import SWEPT
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs
from litegauge.session.feeds import feed_for, first_case_warnings, model_warnings
from litegauge.session.machine import local_machine
from litegauge.session.parallel import at_once
from litegauge.tensors.feed import Feed
from litegauge.timing.bench.listeners import Listener, ListenerGroup
from litegauge.timing.bench.measure import measure
from litegauge.timing.bench.params import Params, added_settings, given_settings
from litegauge.timing.bench.result import Benchmark, BenchResult, Failure
from litegauge.timing.bench.schedule import schedule_for
from litegauge.timing.bench.speedup import with_speedups
from litegauge.timing.bench.warnings import benchmark_warnings, same_machine_warnings
from litegauge.units import duration, parse_seconds

# The codes of the warnings that a row's runs ended early, or were fewer than was asked for.
_CUT_SHORT = ("partial-runs", "max-time")


class _Task(NamedTuple):
    """What one row measures."""

    feed: Feed
    config: RuntimeConfig


class _Measured(NamedTuple):
    row: Benchmark
    warnings: list[Notice]


_Outcome = _Measured | LitegaugeError


class Sweep:
    """The work of one call of `bench`. Making it checks the settings, and `run` measures."""

    def __init__(
        self, models: Sequence[Any], params: Params, listeners: Iterable[Listener]
    ) -> None:
        self._models = models
        self._params = params
        self._options = given_settings(params)
        self._configs = sweep_configs(self._options)
        self._listeners = ListenerGroup(listeners)
        self._schedules = {
            config.backend: schedule_for(params, config.capabilities, self._listeners)
            for config in self._configs
        }
        self._max_median_ns = _max_median_ns(params)
        self._has_one_row = len(models) * len(self._configs) == 1
        self._failures: list[Failure] = []
        self._warnings: list[Notice] = []

    def run(self) -> BenchResult:
        """Measure every row. A failure is raised only if there is no other row to keep."""
        feeds = list(self._usable_feeds())
        rows = self._measure_all(feeds)
        return BenchResult(
            model=feeds[0].entry.model.info if feeds else None,
            settings=self._settings(feeds),
            host=local_machine(),
            warnings=self._warnings,
            benchmarks=with_speedups(rows),
            failures=self._failures,
        )

    def _usable_feeds(self) -> Iterator[Feed]:
        for model in self._models:
            try:
                feed = feed_for(model, self._options, *self._configs)
            except LitegaugeError as error:
                for config in self._configs:
                    self._fail(_name_of(model), config, error)
                continue
            subject = _file_name(feed) if len(self._models) > 1 else ""
            self._warn(subject, _feed_warnings(feed))
            yield feed

    def _measure_all(self, feeds: list[Feed]) -> list[Benchmark]:
        tasks = [_Task(feed, config) for feed in feeds for config in self._configs]
        # This machine goes last, when it no longer has the hosts to drive.
        finished = self._measure_hosts_at_once(tasks)
        rows = []
        for place, task in enumerate(tasks):
            outcome = finished[place] if place in finished else self._measure(task)
            if isinstance(outcome, LitegaugeError):
                self._fail(task.feed.entry.model.name, task.config, outcome)
                continue
            rows.append(outcome.row)
            subject = task.config.label
            if len(feeds) > 1:
                subject = f"{_file_name(task.feed)} on {subject}"
            self._warn(subject, outcome.warnings)
        return rows

    def _measure_hosts_at_once(self, tasks: list[_Task]) -> dict[int, _Outcome]:
        """If there are several hosts, do their tasks side by side. The keys index `tasks`."""
        hosts = dict.fromkeys(task.config.host for task in tasks if task.config.host)
        # Listeners expect one benchmark after another.
        if len(hosts) < 2 or not self._listeners.is_empty:
            return {}
        outcomes: dict[int, _Outcome] = {}

        def measure_at(host: str) -> None:
            for place, task in enumerate(tasks):
                if task.config.host == host:
                    outcomes[place] = self._measure(task)

        at_once([partial(measure_at, host) for host in hosts])
        rows = [outcome.row for outcome in outcomes.values() if isinstance(outcome, _Measured)]
        self._warnings += same_machine_warnings(rows)
        return outcomes

    def _measure(self, task: _Task) -> _Outcome:
        feed, config = task
        schedule = self._schedules[config.backend]
        # Listeners see this row's one value in place of each list.
        row_params = self._params.copy(**{name: config.options[name] for name in SWEPT})
        try:
            row, processes = measure(feed, config, schedule, row_params, self._listeners)
        except LitegaugeError as error:
            return error
        warnings = list(benchmark_warnings(row, processes, config, schedule))
        measured = _Measured(row, warnings)
        if self._max_median_ns is not None:
            measured = _judged(measured, self._max_median_ns)
        self._listeners.notify("on_benchmark_end", measured.row)
        return measured

    def _settings(self, feeds: list[Feed]) -> dict[str, Any]:
        """The result's settings, which are those of the first row where the rows differ."""
        config = self._configs[0]
        feed_settings = dict(feeds[0].settings) if feeds else {}
        if len(feeds) > 1:
            feed_settings.pop("prepared", None)  # Each model has its own, in its rows.
        return {
            **config.settings,
            **feed_settings,
            **self._schedules[config.backend].settings,
            "max_median_ns": self._max_median_ns,
            "params": added_settings(self._params),
        }

    def _fail(self, model_name: str, config: RuntimeConfig, error: LitegaugeError) -> None:
        if self._has_one_row:
            raise error
        failure = Failure(
            model=model_name,
            label=config.label,
            backend=config.backend,
            error=error.message,
            hint=error.hint,
            exit_code=error.exit_code,
        )
        self._failures.append(failure)

    def _warn(self, subject: str, warnings: Iterable[Notice]) -> None:
        prefix = f"{subject}: " if subject and not self._has_one_row else ""
        self._warnings += [Notice(each.code, prefix + each.message) for each in warnings]


def _max_median_ns(params: Params) -> int | None:
    limit = params["max_median"]
    if limit is None:
        return None
    return round(parse_seconds(limit, need_unit=True) * 1e9)


def _judged(measured: _Measured, limit_ns: int) -> _Measured:
    """Mark a row that is over the limit of --max-median, or that leaves it undecided."""
    row, warnings = measured
    if row.latency.median_ns > limit_ns:
        return _Measured(msgspec.structs.replace(row, over_budget=True), warnings)
    is_cut_short = any(warning.code in _CUT_SHORT for warning in warnings)
    if not is_cut_short or row.latency.max_ns <= limit_ns:
        return measured
    warning = Notice(
        "gate-unsure",
        f"The gate is undecided: the runs were cut short, and the slowest took "
        f"{duration(row.latency.max_ns)}. Judge by that, not by the median.",
    )
    return _Measured(msgspec.structs.replace(row, budget_undecided=True), [*warnings, warning])


def _feed_warnings(feed: Feed) -> Iterator[Notice]:
    yield from model_warnings(feed)
    yield from first_case_warnings(feed)


def _name_of(model: object) -> str:
    """Name a `model` argument, even one that cannot be read."""
    if isinstance(model, Model):
        return model.name
    return "model" if isinstance(model, bytes) else str(model)


def _file_name(feed: Feed) -> str:
    return Path(feed.entry.model.name).name
