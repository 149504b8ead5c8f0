"""diff: find the first op at which two runtimes, two models or a device disagree."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal, cast

from litegauge.accuracy import reproducer as reproducers
from litegauge.accuracy.backend_choice import USUAL, base_config, named_configs
from litegauge.accuracy.diff.base_fallback import answer
from litegauge.accuracy.diff.job import Job
from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.diff.slice_cache import Cuts
from litegauge.accuracy.diff.vs_backends import compare_backends
from litegauge.accuracy.diff.vs_dump.compare import compare_dump
from litegauge.accuracy.diff.vs_dump.dump import Dump, DumpLike
from litegauge.accuracy.diff.vs_model.compare import compare_models
from litegauge.accuracy.diff.vs_model.op_matching import Twin
from litegauge.errors import UsageError
from litegauge.files import PathLike, path_text
from litegauge.model.analysis.costs import macs
from litegauge.model.analysis.defects import find_defects
from litegauge.model.analysis.state import resource_variables
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model, ModelLike
from litegauge.numerics.tolerance import user_tolerance
from litegauge.numerics.verdicts import worst
from litegauge.options.keywords import InputOptions, ManyRunOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs
from litegauge.session.machine import local_machine
from litegauge.tensors.feed import Feed
from litegauge.tensors.user_inputs import open_shape

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_OPERATORS = 10_000
DEFAULT_CASES = 20
_FEWEST_CASES = 4
_MACS = 10**9  # A large model gets fewer cases by default: as many as add up to this.


@shared_options(ManyRunOptions)
def diff(
    model: ModelLike,
    other: ModelLike | None = None,
    *,
    base: str | None = None,
    expected: DumpLike | None = None,
    cases: int | None = None,
    stateful: bool = False,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    reproducer: PathLike | None = None,
    **options: "Unpack[ManyRunOptions]",
) -> DiffResult:
    """Compare a model on the `base` backend with other backends, `other` or `expected`.

    The options that choose a runtime apply to the backends under test. The base runs here, on
    one thread. `strict`, `atol` and `rtol` replace the default tolerances.
    """
    if other is not None and expected is not None:
        raise UsageError("a second model and --expected are two comparisons", "Run each alone.")
    tolerance = user_tolerance(strict, atol, rtol)
    first = base_config(base, options)
    entry = select(Model(model), options.get("signature"))
    twin = None if other is None else Twin(entry, Model(other), options.get("signature"))
    for each in (entry, *([twin.entry] if twin else [])):
        if (count := len(each.subgraph.operators)) > MAX_OPERATORS:
            raise UsageError(f"{each.model.name} has {count:,} ops; the limit is {MAX_OPERATORS:,}")
    dump = None if expected is None else Dump(entry, expected, cases, options.get("quantize"))
    feed = _feed(entry, twin, dump, cases, options)
    if reproducer is not None:
        reproducers.check_folder(reproducer, model, other, expected, *feed.files)

    mode: Literal["backends", "models", "expected"] = "backends"
    compare: Callable[[Job], None] = compare_backends
    if twin:
        mode, compare = "models", partial(compare_models, twin=twin)
    elif dump:
        mode, compare = "expected", partial(compare_dump, dump=dump)
    named = named_configs(options)
    bases = [first] if base else [replace(first, backend=each) for each in USUAL]
    if (twin or dump) and named and not base:
        bases = [named[0], *(bases if twin else ())]
    cuts = Cuts(entry, feed.shapes, stateful)

    def job_for(config: RuntimeConfig) -> Job:
        if dump:
            usual = [replace(first, backend=each) for each in USUAL]
            peers = [each for each in (*named, *usual) if each != config]
            configs = [each for place, each in enumerate(peers) if each not in peers[:place]]
        elif twin:
            configs = named or sweep_configs({**options, "backend": config.backend})
        else:
            configs = named or [
                t for t in sweep_configs({**options, "backend": USUAL}) if t != config
            ]
        return Job(feed, cuts, config, configs, bool(named and not dump), tolerance)

    job = answer(compare, job_for, bases)
    faulty = [place for place, each in enumerate(job.comparisons) if each.verdict == "mismatch"]
    faulty.sort(key=lambda place: getattr(job.comparisons[place].first_mismatch, "index", 2**31))
    written = _reproduce(job, faulty, reproducer) if reproducer is not None else None
    passing = [each.passing_atol for each in job.comparisons]
    settings = RuntimeConfig.of({**options, "backend": None}).settings | feed.settings
    settings |= {
        "base": job.base.backend,
        "backend": list(dict.fromkeys(each.backend for each in job.configs)),
        "expected": path_text(expected) if isinstance(expected, str | os.PathLike) else None,
        "stateful": stateful,
        "strict": strict,
        "atol": tolerance and tolerance.atol,
        "rtol": tolerance and tolerance.rtol,
    }
    return DiffResult(
        model=entry.model.info,
        settings=settings,
        host=local_machine(),
        warnings=_warnings(job, twin),
        mode=mode,
        verdict=worst(each.verdict for each in job.comparisons),
        first_mismatch=job.comparisons[faulty[0]].first_mismatch if faulty else None,
        passing_atol=None if None in passing else max(each or 0.0 for each in passing),
        base=job.base.label,
        other=twin.entry.model.info if twin else None,
        cases=feed.count,
        inputs=feed.inputs,
        comparisons=job.comparisons,
        skipped=job.skipped,
        reproducer=written,
    )


def _feed(
    entry: Entry, twin: Twin | None, dump: Dump | None, cases: int | None, options: ManyRunOptions
) -> Feed:
    chosen = {key: value for key, value in options.items() if key in InputOptions.__annotations__}
    if twin:
        chosen["range"] = twin.ranges(cast(InputOptions, chosen))
    subgraph = entry.subgraph
    work = sum(macs(subgraph, op) or 0 for op in subgraph.operators)
    count = max(_FEWEST_CASES, min(DEFAULT_CASES, _MACS // max(work, 1))) if entry.inputs else 1
    # Micro cannot resize, so rows given for an open batch dimension are cases.
    resizable = any(-1 in open_shape(port)[1:] for port in entry.inputs)
    make = partial(Feed, entry.model, resizable=resizable, **cast(InputOptions, chosen))
    return make(cases=cases, default_cases=1 if dump else count)


def _reproduce(job: Job, faulty: Sequence[int], folder: PathLike) -> str | None:
    for place in faulty:
        if evidence := job.evidence[place]:
            found = job.comparisons[place]
            summary = f"{found.label} against {job.base.label}: {found.finding}"
            reproducers.write_reproducer(folder, summary=summary, **vars(evidence))
            return path_text(folder)
    why = "the base gave no values to expect" if faulty else "there is no mismatch"
    job.warnings.append(Notice("no-reproducer", f"No reproducer was written: {why}."))
    return None


def _warnings(job: Job, twin: Twin | None) -> list[Notice]:
    graph = job.cuts.entry.model.graph
    found = [*find_defects(graph), *job.feed.warnings, *job.warnings]
    if twin:
        model = twin.entry.model
        found += [Notice(n.code, f"{model.name}: {n.message}") for n in find_defects(model.graph)]
    has_state = any(t.variable for each in graph.subgraphs for t in each.tensors)
    if (has_state or resource_variables(graph)) and not job.cuts.stateful:
        message = (
            "The model keeps state, and each case started afresh. "
            "Add --stateful to check how it carries state from case to case."
        )
        found.append(Notice("stateful", message))
    if not twin and [job.base] == job.configs and job.comparisons[0].backend:
        message = f"{job.base.label} was compared with itself. Choose another --backend."
        found.append(Notice("same-backend", message))
    return found
