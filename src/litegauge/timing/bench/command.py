"""bench: how long does one inference take?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from litegauge.errors import LitegaugeError, UsageError
from litegauge.model.analysis.defects import find_defects
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import SweepOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs
from litegauge.session.feeds import feed_for
from litegauge.session.machine import local_machine
from litegauge.session.parallel import at_once
from litegauge.tensors.feed import Feed
from litegauge.timing.bench.listeners import Audience, Listener
from litegauge.timing.bench.measure import measure
from litegauge.timing.bench.params import Params, added, given
from litegauge.timing.bench.result import Benchmark, BenchResult, Failure
from litegauge.timing.bench.schedule import schedule
from litegauge.timing.bench.warnings import doubts
from litegauge.units import listed, parse_seconds

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Outcome = tuple[Benchmark, list[Notice]] | LitegaugeError


@shared_options(SweepOptions, takes_others=True)
def bench(
    model: ModelLike | Sequence[ModelLike],
    *,
    runs: int | None = None,
    warmup: int | None = None,
    processes: int | None = None,
    min_time: float | str | None = None,
    max_time: float | str | None = None,
    delay: float | str | None = None,
    frequency: float | None = None,
    max_median: float | str | None = None,
    listeners: Iterable[Listener] = (),
    params: Params | None = None,
    **options: "Unpack[SweepOptions]",
) -> BenchResult:
    """Time a model. Durations are seconds, or text such as "5ms". Keywords win over `params`.

    Lists of models, backends, threads and so on give a row for each combination. With one row, a
    failure raises; with several, it goes in `failures` and the other rows are kept.
    """
    keywords = {name: value for name, value in locals().items() if name in Params()} | options
    params = (params or Params()).copy(**{k: v for k, v in keywords.items() if v is not None})
    sources = list(model) if isinstance(model, list | tuple) else [model]
    if not sources:
        raise UsageError("there is no model to benchmark")
    configs = sweep_configs(given(params))
    job = _Job(params, Audience(listeners), alone=len(sources) * len(configs) == 1)
    feeds = [feed for source in sources if (feed := job.prepare(source, configs, len(sources) > 1))]
    job.measure_all([(feed, config) for feed in feeds for config in configs])
    settings = job.plan.settings | {"max_median_ns": job.budget_ns, "params": added(params)}
    return BenchResult(
        model=feeds[0].entry.model.info if feeds else None,
        settings=configs[0].settings | (feeds[0].settings if feeds else {}) | settings,
        host=local_machine(),
        warnings=job.warnings,
        benchmarks=job.rows,
        failures=job.failures,
    )


@dataclass
class _Job:
    """Collects the rows of one call."""

    params: Params
    audience: Audience
    alone: bool
    rows: list[Benchmark] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.plan = schedule(self.params, one_process=self.audience.follows_runs)
        budget = self.params["max_median"]
        self.budget_ns = None
        if budget is not None:
            self.budget_ns = round(parse_seconds(budget, need_unit=True) * 1e9)

    def prepare(self, source: Any, configs: list[RuntimeConfig], name_it: bool) -> Feed | None:
        try:
            feed = feed_for(source, given(self.params), *configs)
        except LitegaugeError as error:
            name = getattr(source, "name", "model") if isinstance(source, Model | bytes) else source
            for config in configs:
                self._fail(str(name), config, error)
            return None
        model = feed.entry.model
        notices = [*find_defects(model.graph), *feed.warnings]
        if feed.count > 1:
            message = f"The inputs hold {feed.count:,} cases; only the first was timed."
            notices.append(Notice("first-case", message))
        self._warn(Path(model.name).name if name_it else "", notices)
        return feed

    def measure_all(self, work: list[tuple[Feed, RuntimeConfig]]) -> None:
        """Remote hosts go at the same time, unless listeners expect one benchmark after another.
        This machine goes last, when it no longer has the others to drive."""
        outcomes: dict[int, _Outcome] = {}

        def visit(host: str | None) -> None:
            for place, (feed, config) in enumerate(work):
                if config.host == host:
                    outcomes[place] = self._measure(feed, config)

        hosts = list(dict.fromkeys(config.host for _, config in work if config.host))
        if len(hosts) > 1 and self.audience.is_empty:
            at_once([partial(visit, host) for host in hosts])
            self._check_apart([each[0] for each in outcomes.values() if isinstance(each, tuple)])
        for place, (feed, config) in enumerate(work):
            name = feed.entry.model.name
            outcome = outcomes.get(place) or self._measure(feed, config)
            if isinstance(outcome, LitegaugeError):
                self._fail(name, config, outcome)
            else:
                self.rows.append(outcome[0])
                model = f"{Path(name).name} on " * any(feed is not other for other, _ in work)
                self._warn(model + config.label, outcome[1])

    def _measure(self, feed: Feed, config: RuntimeConfig) -> _Outcome:
        swept = ("backend", "threads", "accelerator", "python", "host")
        params = self.params.copy(**{key: getattr(config, key) for key in swept})
        try:
            row, trials = measure(feed, config, self.plan, params, self.audience)
        except LitegaugeError as error:
            return error
        if self.budget_ns is not None and row.latency.median_ns > self.budget_ns:
            row = msgspec.structs.replace(row, over_budget=True)
        self.audience.tell("on_benchmark_end", row)
        return row, list(doubts(row, trials, self.plan))

    def _check_apart(self, rows: list[Benchmark]) -> None:
        addresses: dict[str, set[str]] = {}
        for row in rows:
            addresses.setdefault(row.host.name, set()).add(row.settings["host"])
        for name, found in addresses.items():
            if len(found) > 1:
                message = (
                    f"{listed(sorted(found))} each call themselves '{name}'. If that is one "
                    "machine, their runs disturbed each other: measure them one at a time."
                )
                self.warnings.append(Notice("same-machine", message))

    def _fail(self, name: str, config: RuntimeConfig, error: LitegaugeError) -> None:
        if self.alone:
            raise error
        self.failures.append(
            Failure(name, config.label, config.backend, error.message, error.hint, error.exit_code)
        )

    def _warn(self, subject: str, notices: Iterable[Notice]) -> None:
        prefix = "" if self.alone or not subject else f"{subject}: "
        self.warnings += [Notice(each.code, prefix + each.message) for each in notices]
