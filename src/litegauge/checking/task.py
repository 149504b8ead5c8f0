"""All that the work on one model needs, and how each model's options are settled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from litegauge.checking.baseline import Baseline
from litegauge.checking.config_file import Section
from litegauge.checking.finding import matches
from litegauge.checking.result import BaselineChange, CheckedModel
from litegauge.checking.rules import Rules
from litegauge.errors import UsageError, reworded
from litegauge.model.file import Model, ModelLike
from litegauge.options.values import CaseStream
from litegauge.results.records import Notice


@dataclass(frozen=True, kw_only=True)
class Task:
    """A model to check. Its counterpart in a baseline is a model, or a row of a saved check."""

    name: str
    source: ModelLike
    rules: Rules
    has_baseline: bool
    old_source: ModelLike | None
    old_row: CheckedModel | None

    def first_row(self) -> CheckedModel:
        """The row before any work."""
        is_new = self.has_baseline and self.old_source is None and self.old_row is None
        return CheckedModel(name=self.name, change=BaselineChange(model="new") if is_new else None)

    def model(self) -> Model:
        """Read the model."""
        return Model(self.source, name=self.name)

    def old_model(self) -> Model:
        """Read the baseline's model."""
        assert self.old_source is not None
        return Model(self.old_source, name=f"the baseline's {self.name}")


def make_tasks(
    models: Mapping[str, ModelLike],
    baseline: Baseline | None,
    sections: Sequence[Section],
    keywords: Mapping[str, Any],
) -> list[Task]:
    """Give each model its options: a later section wins over an earlier, and a keyword over all."""
    keywords = {name: _rereadable(value) for name, value in keywords.items()}
    Rules({name: keywords[name] for name in keywords if name != "max_latency"}).check_values()
    tasks = []
    for name, source in models.items():
        options: dict[str, Any] = {}
        for section in sections:
            if matches(name, section.pattern):
                options |= section.options
        rules = Rules({**options, **keywords})
        try:
            rules.check_values()
        except UsageError as error:
            raise reworded(error, f"for {name}, {error.message}" if options else None) from None
        task = Task(
            name=name,
            source=source,
            rules=rules,
            has_baseline=baseline is not None,
            old_source=baseline.models.get(name) if baseline else None,
            old_row=baseline.rows.get(name) if baseline else None,
        )
        tasks.append(task)
    return tasks


def unused_patterns(sections: Sequence[Section], names: Sequence[str]) -> Iterator[Notice]:
    """Warn of each pattern that matches no model, since its budgets then guard nothing."""
    for pattern, _ in sections:
        if not any(matches(name, pattern) for name in names):
            message = f"The pattern '{pattern}' matches no model. Names are like '{names[0]}'."
            yield Notice("unused-pattern", message)


def _rereadable(value: Any) -> Any:
    """Replace an iterable of cases, which every model must read from the start."""
    if isinstance(value, Mapping):
        return {name: _rereadable(each) for name, each in value.items()}
    return partial(iter, list(value.cases)) if isinstance(value, CaseStream) else value
