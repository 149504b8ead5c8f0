"""Gather the results for a page, by measuring or from saved files."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, cast

from litegauge import files, results, stored
from litegauge.accuracy.diff import DiffResult, diff
from litegauge.accuracy.diff_tensors import DiffTensorsResult
from litegauge.accuracy.inputs import InputsResult
from litegauge.accuracy.kernels import KernelsResult
from litegauge.accuracy.run import RunResult
from litegauge.errors import LitegaugeError, UsageError, check_keywords
from litegauge.inspection import InspectResult, inspect
from litegauge.micro.export import ExportResult
from litegauge.micro.fit import FitResult, fit
from litegauge.micro.shrink import ShrinkResult
from litegauge.micro.targets import chosen
from litegauge.model.file import Model, ModelLike
from litegauge.records import Notice, Record, Result
from litegauge.reporting.answers import Answer, answers
from litegauge.reporting.page import page
from litegauge.session.host import local_host
from litegauge.session.setup import RunOptions, feed_for
from litegauge.session.target import TargetOptions, matrix
from litegauge.timing.bench import bench
from litegauge.timing.compare import CompareResult
from litegauge.timing.profile import ProfileResult, profile
from litegauge.timing.records import BenchResult
from litegauge.units import parse_bytes

PARTS = ("inspect", "bench", "profile", "diff", "fit")
_BACKENDS = ("xnnpack", "builtin", "micro")

Part: TypeAlias = (
    InspectResult
    | BenchResult
    | ProfileResult
    | DiffResult
    | FitResult
    | CompareResult
    | InputsResult
    | RunResult
    | DiffTensorsResult
    | KernelsResult
    | ShrinkResult
    | ExportResult
)


class Missing(Record, frozen=True):
    """A part that the page lacks, and why."""

    kind: str
    reason: str
    hint: str


class ReportResult(Result, frozen=True, kw_only=True):
    """All that the page in `file` shows. Saved, it renders again without measuring."""

    file: str
    answers: list[Answer]
    results: list[Part]
    missing: list[Missing]


def report(
    model: ModelLike | Result | Sequence[ModelLike | Result],
    output: files.PathLike,
    *,
    target: str | None = None,
    max_arena: int | str | None = None,
    **options: Any,
) -> ReportResult:
    """Write one offline HTML page from a model, from results, or from both.

    With a model, each part that no given result covers is measured. `options` are those of `run`,
    and `backend` may be a list.
    """
    check_keywords("report", options, RunOptions.__annotations__)
    sources: list[Any] = list(model) if isinstance(model, list | tuple) else [model]
    inputs = (options.get("inputs"), *(options.get("input") or {}).values())
    files.check_writable(output, *sources, *inputs)
    given = [each for each in sources if isinstance(each, Result) or stored.is_stored(each)]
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
        host=local_host(),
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
        found = source if isinstance(source, Result) else results.load(source)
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
    feed_for(model, options, *(targets := matrix(timed)))
    chosen(budget["target"])
    parse_bytes(budget["max_arena"] or 0)

    def profiled() -> ProfileResult:
        ran = {row.label for p in parts if isinstance(p, BenchResult) for row in p.benchmarks}
        target = next((each for each in targets if each.label in ran), targets[0])
        own = {name: getattr(target, name) for name in TargetOptions.__annotations__}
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
