"""Compare two models, or one under two configs, by timing them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from litegauge.model.file import Model
from litegauge.results.records import Notice
from litegauge.session.config import side_by_side
from litegauge.session.feeds import feed_for, first_case_warnings, model_warnings
from litegauge.timing import stats
from litegauge.timing.compare.by_op import changes_by_op
from litegauge.timing.compare.findings import Findings, placement_warnings
from litegauge.timing.compare.live_side import LiveSide
from litegauge.timing.compare.loads import time_loads
from litegauge.timing.compare.output_check import CASES, OutputCheck
from litegauge.timing.compare.pairs import PairSampler, StoppingRule
from litegauge.timing.compare.ratio import CONFIDENCE, unpaired_ratio
from litegauge.timing.compare.result import Agreement, Side
from litegauge.timing.compare.turn_timer import SideTimes
from litegauge.timing.compare.turns import can_share_process
from litegauge.timing.contention import (
    IN_THE_FIGURES,
    LEFT_OUT,
    contention_warnings,
    short_cpu_share,
)
from litegauge.timing.memory import median_memory
from litegauge.timing.ticks import tick_share


def compare_models(
    models: Sequence[Any], option_sets: Sequence[Mapping[str, Any]], rule: StoppingRule, by_op: bool
) -> Findings:
    """Check the outputs of A and B, time them, and with `by_op` profile them too."""
    a, b = _live_sides(models, option_sets)
    warnings = list(_model_warnings(a, b))
    check = OutputCheck(a, b)
    interleaved = not all(side.config.capabilities.has_own_clock for side in (a, b))
    with a, b:
        if interleaved:
            check.run(a, b)
            sampler = PairSampler(a, b)
            ratio = sampler.estimate_ratio(rule)
            times = sampler.times
        else:
            times = {}
            for side in (a, b):
                check.run(side)
                times[side] = time_loads(side, rule)
            ratio = unpaired_ratio(_medians(times[a]), _medians(times[b]))
    outputs = check.agreement()
    warnings += _pairing_warnings(a, b, outputs)
    all_times = [*times[a], *times[b]]
    is_cpu_time = all(each.is_cpu_time for each in all_times)
    cpu_share = short_cpu_share([each.cpu_use for each in all_times])
    warnings += contention_warnings(cpu_share, LEFT_OUT if is_cpu_time else IN_THE_FIGURES)
    warnings += _runtime_warnings(a, times[a])
    warnings += _runtime_warnings(b, times[b])
    a_summary = _summary(a, times[a])
    b_summary = _summary(b, times[b])
    warnings += placement_warnings(a_summary, b_summary)
    ratio = ratio.widened(sum(tick_share(s.host, s.median_ns) for s in (a_summary, b_summary)))
    operators = None
    if by_op:
        # B's total comes from the ratio, so that the ops' changes add up to the stated one.
        a_ns = a_summary.median_ns
        operators, op_warnings = changes_by_op(a, b, a_ns, a_ns * ratio.value)
        warnings += op_warnings
    return Findings(
        a=a_summary,
        b=b_summary,
        ratio=ratio,
        confidence=CONFIDENCE,
        interleaved=interleaved,
        is_cpu_time=is_cpu_time,
        shared_process=can_share_process(a, b),
        outputs=outputs,
        operators=operators,
        warnings=warnings,
    )


def _live_sides(models: Sequence[Any], option_sets: Sequence[Mapping[str, Any]]) -> list[LiveSide]:
    configs = side_by_side(option_sets)
    a = Model(models[0])
    b = a if models[0] is models[1] else Model(models[1])  # One model is read only once.
    sides = []
    for name, model, twin, options, config in zip(
        "AB", (a, b), (b, a), option_sets, configs, strict=True
    ):
        feed = feed_for(model, options, *configs, default_cases=CASES, twin=twin)
        sides.append(LiveSide(name, feed, config))
    return sides


def _medians(pairs: Sequence[SideTimes]) -> list[float]:
    return [times.median_ns for times in pairs]


def _summary(side: LiveSide, pairs: Sequence[SideTimes]) -> Side:
    medians = _medians(pairs)
    return Side(
        model=side.feed.entry.model.info,
        label=side.config.label,
        settings=side.config.settings | side.feed.settings,
        host=pairs[0].machine,
        median_ns=stats.median(medians),
        process_medians_ns=medians,
        memory=median_memory([times.memory for times in pairs]),
        arena_used_bytes=pairs[0].arena_used_bytes,
    )


def _model_warnings(a: LiveSide, b: LiveSide) -> Iterator[Notice]:
    """Yield the warnings that both models have, and then each one's own under its side's name."""
    a_warnings = model_warnings(a.feed) + first_case_warnings(a.feed)
    b_warnings = model_warnings(b.feed) + first_case_warnings(b.feed)
    shared = [warning for warning in a_warnings if warning in b_warnings]
    yield from shared
    for side, warnings in ((a, a_warnings), (b, b_warnings)):
        for warning in warnings:
            if warning not in shared:
                yield Notice(warning.code, f"{side.name}: {warning.message}")


def _pairing_warnings(a: LiveSide, b: LiveSide, outputs: Agreement) -> Iterator[Notice]:
    """Warn if the two sides are too alike, or too different, for the ratio to mean much."""
    if _identity(a) == _identity(b):
        yield Notice(
            "same-sides",
            "A and B are the same model with the same settings, so this measures only the noise. "
            "To set one for each, give an option twice, as in --delegate none --delegate LIBRARY.",
        )
    if outputs.agree is False:
        message = "The outputs differ. 'litegauge diff' tells rounding from a fault."
        yield Notice("outputs-differ", message)


def _identity(side: LiveSide) -> str:
    return repr((side.feed.entry.model.sha256, side.config, side.feed.settings))


def _runtime_warnings(side: LiveSide, pairs: Sequence[SideTimes]) -> Iterator[Notice]:
    """Warn if the runtime did not run a side in the way that was meant."""
    if pairs[-1].has_idle_delegate:
        message = f"{side.name}: The delegate took no op. --verbose may show why."
        yield Notice("not-delegated", message)
    if any(times.cut_short for times in pairs):
        yield Notice(
            "partial-runs",
            f"{side.name}: A streaming op ended some runs early, so a median may be of those "
            "alone. Use bench's mean.",
        )
