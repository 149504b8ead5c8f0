"""compare: is B faster or slower than A, or is that noise?"""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from litegauge.errors import UsageError
from litegauge.model.analysis.defects import find_defects
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import PairOptions
from litegauge.options.signature import shared_options
from litegauge.results import json_file
from litegauge.results.records import Notice
from litegauge.session.config import side_by_side
from litegauge.session.feeds import feed_for
from litegauge.session.machine import local_machine
from litegauge.timing import stats
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.compare import by_op as changes
from litegauge.timing.compare.output_check import CASES, agreement
from litegauge.timing.compare.pairs import MAX_PAIRS, MIN_PAIRS, Contestant, pairs
from litegauge.timing.compare.ratio import CONFIDENCE, estimate, sequential
from litegauge.timing.compare.result import Agreement, CompareResult, Side
from litegauge.timing.compare.saved_results import compare_saved
from litegauge.timing.memory import typical_memory
from litegauge.units import parse_seconds, parse_share

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MAX_TIME = 9.0


@shared_options(PairOptions)
def compare(
    a: ModelLike | BenchResult,
    b: ModelLike | BenchResult | None = None,
    *,
    threshold: float | str | None = None,
    fail_if_slower: float | str | None = None,
    by_op: bool = False,
    processes: int | None = None,
    max_time: float | str | None = None,
    force: bool = False,
    **options: "Unpack[PairOptions]",
) -> CompareResult:
    """Compare two models, one model under two settings, or two saved bench results.

    `options` are those of `run`. A list of two values gives the first to A and the second to B.
    Shares are fractions, or text such as "2%".
    """
    started = time.perf_counter()
    noise = 0.01 if threshold is None else parse_share(threshold)
    gate = None if fail_if_slower is None else parse_share(fail_if_slower)
    if noise >= 1:
        raise UsageError(f"--threshold must be under 100%, not {noise:.0%}")
    sources, sets = (a, a if b is None else b), _per_side(options)
    warnings: list[Notice] = []
    seconds, operators, is_measured = None, None, True
    kinds = {isinstance(each, BenchResult) or json_file.is_saved_result(each) for each in sources}
    if len(kinds) > 1:
        raise UsageError("a model cannot be compared with a saved result", "Give two of a kind.")
    if is_saved := kinds.pop():
        unused = {"by_op": by_op, "processes": processes, "max_time": max_time, **options}
        sides, ratio, is_measured = compare_saved(sources, sets, unused, force, warnings)
        outputs = Agreement(None, note="saved results hold no outputs")
    else:
        seconds = _budget(processes, max_time)
        rivals = _contestants(sources, sets, warnings)
        outputs = agreement(*rivals)
        logs = pairs(rivals, processes, (seconds or 0) - (time.perf_counter() - started))
        limits = [1 - noise, 1 + noise, *([] if gate is None else [1 + gate])]
        ratio = estimate(list(logs)) if processes else sequential(logs, limits)
        sides = [_side(each) for each in rivals]
        warnings += _doubts(rivals, outputs)
        if by_op:
            before = sides[0].median_ns
            operators = changes.by_op(rivals, (before, before * ratio.value), warnings)
    is_regression = gate is not None and ratio.low > 1 and ratio.value > 1 + gate
    if gate is not None and not is_regression and ratio.high > 1 + gate:
        message = f"The gate passed, but B may be up to {ratio.high - 1:.1%} slower."
        step = "Compare the models themselves." if is_saved else "Raise --max-time to settle it."
        warnings.append(Notice("gate-unsure", f"{message} {step}"))
    return CompareResult(
        model=sides[0].model,
        settings={
            "threshold": noise,
            "fail_if_slower": gate,
            "processes": processes,
            "max_time_s": seconds,
            "force": force,
        },
        host=local_machine(),
        warnings=warnings,
        ratio=ratio.value,
        ratio_low=ratio.low,
        ratio_high=ratio.high,
        verdict=ratio.verdict(noise),
        confidence=CONFIDENCE if is_measured else None,
        interleaved=not is_saved,
        regression=is_regression,
        a=sides[0],
        b=sides[1],
        outputs=outputs,
        operators=operators,
    )


def _per_side(options: Mapping[str, Any]) -> list[dict[str, Any]]:
    sets: list[dict[str, Any]] = [{}, {}]
    for name, value in options.items():
        values = list(value) if isinstance(value, list | tuple) else [value]
        if name == "inputs" and not all(isinstance(v, str | os.PathLike | Mapping) for v in values):
            values = [value]  # A list of arrays is one set of inputs.
        if len(values) > 2:
            flag = f"--{name.replace('_', '-')}"
            raise UsageError(
                f"{flag} is given {len(values)} times", "Give one for A and one for B."
            )
        if values:
            sets[0][name], sets[1][name] = values[0], values[-1]
    return sets


def _budget(processes: int | None, max_time: float | str | None) -> float | None:
    if processes is None:
        return _MAX_TIME if max_time is None else parse_seconds(max_time)
    if max_time is not None:
        raise UsageError(
            "--processes is an exact count, so it cannot go with --max-time", "Give one."
        )
    if type(processes) is not int or not MIN_PAIRS <= processes <= MAX_PAIRS:
        raise UsageError(f"--processes must be from {MIN_PAIRS} to {MAX_PAIRS:,}, not {processes}")
    return None


def _contestants(
    sources: Sequence[Any], sets: Sequence[Mapping[str, Any]], warnings: list[Notice]
) -> list[Contestant]:
    configs = side_by_side(sets)
    if sources[0] is sources[1]:
        sources = [Model(sources[0])] * 2
    rivals = [
        Contestant(name, feed_for(source, options, *configs, default_cases=CASES), config)
        for name, source, options, config in zip("AB", sources, sets, configs, strict=True)
    ]
    ours, theirs = ([*find_defects(r.feed.entry.model.graph), *r.feed.warnings] for r in rivals)
    warnings += [each for each in ours if each in theirs]
    for name, own, other in (("A", ours, theirs), ("B", theirs, ours)):
        warnings += [Notice(n.code, f"{name}: {n.message}") for n in own if n not in other]
    return rivals


def _side(rival: Contestant) -> Side:
    return Side(
        model=rival.feed.entry.model.info,
        label=rival.config.label,
        settings=rival.config.settings | rival.feed.settings,
        host=rival.host or local_machine(),
        median_ns=stats.median(rival.medians),
        process_medians_ns=rival.medians,
        memory=typical_memory(rival.memory),
    )


def _doubts(rivals: Sequence[Contestant], outputs: Agreement) -> Iterator[Notice]:
    if len({repr((r.feed.entry.model.sha256, r.config, r.feed.settings)) for r in rivals}) == 1:
        yield Notice(
            "same-sides",
            "A and B are the same model with the same settings, so this measures only the noise. "
            "To set one for each, give an option twice, as in --delegate none --delegate LIBRARY.",
        )
    if outputs.agree is False:
        message = "The outputs differ. 'litegauge diff' tells rounding from a fault."
        yield Notice("outputs-differ", message)
    for rival in rivals:
        if rival.undelegated:
            message = f"{rival.name}: The delegate took no op. --verbose may show why."
            yield Notice("not-delegated", message)
        if rival.cut_short:
            message = "A streaming op ended some runs early, so a median may be of those alone."
            yield Notice("partial-runs", f"{rival.name}: {message} Use bench's mean.")
