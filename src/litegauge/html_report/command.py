"""Gather the results for a page, by measuring or from saved files."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from litegauge import files
from litegauge.accuracy.diff.command import diff
from litegauge.catalog import kinds
from litegauge.catalog.report import Missing, Part, ReportResult
from litegauge.errors import LitegaugeError, UsageError
from litegauge.html_report.answers import answers
from litegauge.html_report.page import page
from litegauge.inspection.command import inspect
from litegauge.micro.fit.command import fit
from litegauge.micro.targets import chosen
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import ManyRunOptions, OneBackendOptions
from litegauge.options.signature import shared_options
from litegauge.results import json_file
from litegauge.results.records import Notice, Result
from litegauge.session.config import sweep_configs
from litegauge.session.feeds import feed_for
from litegauge.session.machine import local_machine
from litegauge.timing.bench.command import bench
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.profile.command import profile
from litegauge.timing.profile.result import ProfileResult
from litegauge.units import parse_bytes

if TYPE_CHECKING:
    from typing_extensions import Unpack

PARTS = ("inspect", "bench", "profile", "diff", "fit")
_BACKENDS = ("xnnpack", "builtin", "micro")


@shared_options(ManyRunOptions)
def report(
    model: ModelLike | Result | Sequence[ModelLike | Result],
    output: files.PathLike,
    *,
    target: str | None = None,
    max_arena: int | str | None = None,
    **options: "Unpack[ManyRunOptions]",
) -> ReportResult:
    """Write one offline HTML page from a model, from results, or from both.

    With a model, each part that no given result covers is measured. `options` are those of `run`,
    and `backend` may be a list.
    """
    sources: list[Any] = list(model) if isinstance(model, list | tuple) else [model]
    inputs = (options.get("inputs"), *(options.get("input") or {}).values())
    files.check_writable(output, *sources, *inputs)
    given = [
        each for each in sources if isinstance(each, Result) or json_file.is_saved_result(each)
    ]
    models = [Model(each) for each in sources if not any(each is other for other in given)]
    if len(models) > 1 or not sources:
        raise UsageError("a report is about one model", "To set two side by side, use compare.")
    parts, missing = _opened(given)
    infos = [each.info for each in models] + [part.model for part in parts if part.model]
    for info in infos:
        if info.sha256 != infos[0].sha256:
            raise UsageError(
                f"these are of different models: {infos[0].name} ({infos[0].sha256[:8]}) and "
                f"{info.name} ({info.sha256[:8]})",
                "Make a report for each.",
            )
    budget = {"target": target, "max_arena": max_arena}
    if models:
        missing = _measure(models[0], parts, options, budget)
    elif used := [k for k, v in (options | budget).items() if v is not None and v is not False]:
        flag = f"--{used[0].replace('_', '-')}"
        raise UsageError(f"{flag} needs a model, not saved results", "Leave it out.")
    reasons = {each.kind: each for each in missing}
    lacking = [
        reasons.get(kind) or Missing(kind, f"No {kind} result was given", "")
        for kind in PARTS
        if all(part.kind != kind for part in parts)
    ]
    result = ReportResult(
        model=infos[0] if infos else None,
        settings={"measured": bool(models)},
        host=local_machine(),
        warnings=[*_warnings(parts, missing)],
        file=os.fsencode(output).decode(errors="replace"),
        answers=list(answers(parts, {each.kind: each.reason for each in lacking})),
        results=parts,
        missing=lacking,
    )
    files.write(output, page(result))
    return result


def _opened(sources: Sequence[Any]) -> tuple[list[Part], list[Missing]]:
    parts: list[Part] = []
    missing: list[Missing] = []
    for source in sources:
        found = source if isinstance(source, Result) else kinds.load(source)
        if isinstance(found, ReportResult):
            parts += found.results
            missing += found.missing
        else:
            parts.append(cast(Part, found))
    return parts, missing


def _measure(
    model: Model, parts: list[Part], options: Mapping[str, Any], budget: Mapping[str, Any]
) -> list[Missing]:
    """Add the parts that are not there yet, and return those that could not run."""
    is_named = options.get("backend") or options.get("delegate") or options.get("accelerator")
    timed = dict(options) if is_named else {**options, "backend": _BACKENDS}
    # A mistake in the options is the user's to mend, and must not become a page of excuses.
    feed_for(model, options, *(configs := sweep_configs(timed)))
    chosen(budget["target"])
    parse_bytes(budget["max_arena"] or 0)

    def profiled() -> ProfileResult:
        ran = {row.label for p in parts if isinstance(p, BenchResult) for row in p.benchmarks}
        config = next((each for each in configs if each.label in ran), configs[0])
        own = {name: getattr(config, name) for name in OneBackendOptions.__annotations__}
        return profile(model, **{**options, **own})

    steps: dict[str, Callable[[], Part]] = {
        "inspect": lambda: inspect(model, signature=options.get("signature")),
        "bench": lambda: bench(model, **timed),
        "profile": profiled,
        "diff": lambda: diff(model, **options),
        "fit": lambda: fit(model, timeout=options.get("timeout"), **budget),
    }
    missing = []
    for kind, step in steps.items():
        try:
            parts += [] if any(part.kind == kind for part in parts) else [step()]
        except LitegaugeError as error:
            missing.append(Missing(kind, error.message, error.hint))
    return missing


def _warnings(parts: Sequence[Part], missing: Sequence[Missing]) -> Iterator[Notice]:
    # Several parts meet the same fact about the model, each in its own words: say it once.
    said: set[str] = set()
    for part in parts:
        yield from (notice for notice in part.warnings if notice.code not in said)
        said |= {notice.code for notice in part.warnings}
    for each in missing:
        yield Notice("missing-part", f"The report has no {each.kind}: {each.reason}")
