"""compare: is B faster or slower than A, or is that noise?"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from litegauge.errors import UsageError
from litegauge.hardware.choice import choose_targets
from litegauge.model.file import ModelLike
from litegauge.options.keywords import PairOptions
from litegauge.options.signature import shared_options
from litegauge.options.values import options_by_side
from litegauge.results import json_file
from litegauge.session.machine import local_machine
from litegauge.timing import clock as wall_clock
from litegauge.timing.bench.result import BenchResult
from litegauge.timing.compare.findings import Findings
from litegauge.timing.compare.pairs import stopping_rule
from litegauge.timing.compare.ratio import Ratio
from litegauge.timing.compare.result import CompareResult
from litegauge.timing.compare.row_by_row import joined
from litegauge.timing.compare.saved_results import compare_saved, refuse_model_options
from litegauge.timing.compare.saved_rows import pair_rows
from litegauge.timing.compare.two_estimates import compare_estimates
from litegauge.timing.compare.two_models import compare_models
from litegauge.timing.estimated import is_estimate
from litegauge.units import parse_share

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEFAULT_THRESHOLD = 0.01


@shared_options(PairOptions)
def compare(
    a: ModelLike | BenchResult,
    b: ModelLike | BenchResult | None = None,
    *,
    threshold: float | str | None = None,
    fail_if_slower: float | str | None = None,
    fail_if_unsure: bool = False,
    by_op: bool = False,
    processes: int | None = None,
    max_time: float | str | None = None,
    force: bool = False,
    board: str | Sequence[str] | None = None,
    target: str | Sequence[str] | None = None,
    clock: float | str | Sequence[float | str] | None = None,
    build: str | Sequence[str] | None = None,
    **options: "Unpack[PairOptions]",
) -> CompareResult:
    """Compare the speed of two models, one model under two settings, or two saved bench results.

    Each of the shared keywords may be a list of two values: A's and then B's. Saved results are
    compared row by row, and `backend`, `threads`, `accelerator`, `python` and `host` choose among
    their rows. A share is a fraction, or text such as "2%".

    Args:
        a: Side A: a path, "sample:NAME", flatbuffer bytes or a `Model`; or else a `BenchResult`
            or the path of a saved one.
        b: Side B, of the same kind. By default it is `a` again.
        threshold: A change within this share counts as the same speed (default: 1%).
        fail_if_slower: If B is slower by more than this share, the result is a `regression`,
            and its exit code is 1.
        fail_if_unsure: The exit code is also 1 if that gate is undecided.
        by_op: Also profile both models, and attribute the change to their ops.
        processes: Time exactly this many pairs of processes, instead of stopping when the
            verdict is clear.
        max_time: Stop after this long: seconds, or text such as "2min" (default: 9, or up to
            45 on a shared CPU).
        force: Compare saved results even if their machines or methods differ.
        board: Run nothing, and estimate the change on this one of `boards()`. This and the next
            three may be lists of two, too.
        target: The same for a microcontroller target, which needs `clock`.
        clock: The processor's clock for an estimate, as for `fit`.
        build: How the firmware is compiled, as for `fit`.

    Returns:
        A `CompareResult`, with B's time over A's, the interval of that ratio, and a verdict.

    Raises:
        UsageError: An option is bad, a file is unusable, or the two sides cannot be compared.
        RunError: The runtime failed, crashed or timed out on either side.
    """
    started = wall_clock.now()
    threshold = _DEFAULT_THRESHOLD if threshold is None else parse_share(threshold)
    gate = None if fail_if_slower is None else parse_share(fail_if_slower)
    if threshold >= 1:
        raise UsageError(f"--threshold must be under 100%, not {threshold:.0%}")
    if fail_if_unsure and gate is None:
        hint = "Set the limit too, as in --fail-if-slower 2%."
        raise UsageError("--fail-if-unsure needs --fail-if-slower", hint)
    sources = (a, a if b is None else b)
    option_sets = options_by_side(options)

    hardware = {"target": target, "board": board, "clock": clock, "build": build}
    choices = [choose_targets(**each) for each in options_by_side(hardware)]
    timing_options = {"processes": processes, "max_time": max_time, "force": force, **options}

    settings: dict[str, Any] = {
        "threshold": threshold,
        "fail_if_slower": gate,
        "fail_if_unsure": fail_if_unsure,
        "processes": processes,
        "max_time_s": None,
        "force": force,
    }
    if is_estimate(choices[0], timing_options):
        if _are_saved_results(sources):
            raise UsageError("an estimate needs models, not saved results", "Give the models.")
        findings = compare_estimates(sources, choices)
    elif _are_saved_results(sources):
        refuse_model_options(
            {"by_op": by_op, "processes": processes, "max_time": max_time, **options}
        )
        pairing = pair_rows(sources, option_sets)
        rows = [compare_saved(*pair, len(pairing.both), force) for pair in pairing.both]
        return joined([_result(row, threshold, gate, settings) for row in rows], pairing)
    else:
        rule = stopping_rule(processes, max_time, started, threshold, gate)
        settings["max_time_s"] = rule.max_seconds
        findings = compare_models(sources, option_sets, rule, by_op)
    return _result(findings, threshold, gate, settings)


def _are_saved_results(sources: Sequence[object]) -> bool:
    is_saved = [isinstance(s, BenchResult) or json_file.is_saved_result(s) for s in sources]
    if any(is_saved) and not all(is_saved):
        raise UsageError("a model cannot be compared with a saved result", "Give two of a kind.")
    return all(is_saved)


def _result(
    findings: Findings, threshold: float, gate: float | None, settings: dict[str, Any]
) -> CompareResult:
    ratio = findings.ratio
    return CompareResult(
        model=findings.a.model,
        settings=settings,
        host=local_machine(),
        warnings=findings.warnings,
        ratio=ratio.value,
        ratio_low=ratio.low,
        ratio_high=ratio.high,
        verdict="inconclusive" if findings.is_partial else ratio.verdict(threshold),
        confidence=findings.confidence,
        interleaved=findings.interleaved,
        is_cpu_time=findings.is_cpu_time,
        shared_process=findings.shared_process,
        regression=not findings.is_partial and _is_regression(ratio, gate),
        a=findings.a,
        b=findings.b,
        outputs=findings.outputs,
        operators=findings.operators,
    )


def _is_regression(ratio: Ratio, gate: float | None) -> bool:
    """Whether B is surely slower, and by the best estimate more so than the gate allows."""
    return gate is not None and ratio.low > 1 and ratio.value > 1 + gate
