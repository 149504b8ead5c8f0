"""Estimate how long a model takes on a microcontroller, from the model alone."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from litegauge.hardware.choice import TargetChoice
from litegauge.hardware.cores import find_core
from litegauge.hardware.cycle_paths import is_grouped
from litegauge.hardware.cycles import subgraph_cycles, timed_builds
from litegauge.hardware.targets import TARGETS, Target
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Subgraph
from litegauge.results.records import Record
from litegauge.units import listed

# A board's time lies between these multiples of the estimate.
LOW_FACTOR = 0.7
HIGH_FACTOR = 1.5
# The runtime's own work between ops matters to a small model, and the table leaves it out.
SMALL_MODEL_CYCLES = 100_000
SMALL_MODEL_HIGH_FACTOR = 2
MEASURE_IT = "Measure it on the board, with 'litegauge firmware' and then --port."

_NOTABLE_SPEED_UP = 1.15
_BUILD_WORDS = {
    "default": "kernels at -O2 (--build default)",
    "release": "assertions off (--build release)",
}
_EMULATED = "It counts the cycles of a core without wait states; a real chip differs."


class Estimate(Record, frozen=True, kw_only=True):
    """An estimate of one invoke on a microcontroller. A figure that cannot be given is null.

    `cycles` is the cycle table's sum. The latency also has a factor for the `core`, and needs a
    clock. The table lacks the `unestimated_operators`, which makes every figure a lower bound. It
    was not fitted on ops like the `extrapolated_operators`. `gaps` says those two things in
    words. `notes` give the reason for a missing figure, and then any faster build. `evidence` says
    what the figures rest on.
    """

    target: str
    build: str
    core: str | None
    clock_hz: float | None
    cycles: int | None = None
    latency_ns: float | None = None
    latency_low_ns: float | None = None
    latency_high_ns: float | None = None
    unestimated_operators: tuple[int, ...] = ()
    extrapolated_operators: tuple[int, ...] = ()
    gaps: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    evidence: str | None = None


class Estimated(NamedTuple):
    """An estimate, and the part that each op has in it."""

    total: Estimate
    op_cycles: list[int | None]
    ns_per_cycle: float | None


def estimate(subgraph: Subgraph, target: Target, choice: TargetChoice) -> Estimated:
    """Estimate an invoke on a target, with the build, the core and the clock of the choice."""
    build = choice.build
    if build not in timed_builds(target):
        return _no_estimate(subgraph, target, choice, _why_no_column(target, build))
    op_cycles = subgraph_cycles(subgraph, target, build)
    cycles = _total(op_cycles)
    if not cycles:
        names = listed(dict.fromkeys(op.name for op in subgraph.operators)) or "a model without ops"
        reason = f"The cycle table has nothing for {names}. {MEASURE_IT}"
        return _no_estimate(subgraph, target, choice, reason)

    unestimated = [index for index, each in enumerate(op_cycles) if each is None]
    extrapolated = [
        index
        for index, op in enumerate(subgraph.operators)
        if op_cycles[index] is not None and _is_extrapolated(BoundOp.of(op, subgraph.tensors))
    ]
    notes = list(_build_notes(subgraph, target, build, cycles))
    core = find_core(target.name, choice.core)
    ns_per_cycle = None
    evidence = _EMULATED
    if core is None:
        notes.insert(0, f"No timing of a {choice.core} with this target is known. {MEASURE_IT}")
    elif choice.clock_hz:
        ns_per_cycle = core.factor * 1e9 / choice.clock_hz
        evidence = core.evidence
        if cycles < SMALL_MODEL_CYCLES:
            notes.append("On boards, models this small took up to twice the estimate.")
    latency_ns = None if ns_per_cycle is None else cycles * ns_per_cycle
    total = Estimate(
        target=target.name,
        build=build,
        core=core.name if core else choice.core,
        clock_hz=choice.clock_hz,
        cycles=cycles,
        latency_ns=latency_ns,
        latency_low_ns=None if latency_ns is None else latency_ns * LOW_FACTOR,
        latency_high_ns=None if latency_ns is None else latency_ns * HIGH_FACTOR,
        unestimated_operators=tuple(unestimated),
        extrapolated_operators=tuple(extrapolated),
        gaps=tuple(_gaps(subgraph, unestimated, extrapolated)),
        notes=tuple(notes),
        evidence=evidence,
    )
    return Estimated(total, op_cycles, ns_per_cycle)


def _no_estimate(
    subgraph: Subgraph, target: Target, choice: TargetChoice, reason: str
) -> Estimated:
    total = Estimate(
        target=target.name,
        build=choice.build,
        core=choice.core,
        clock_hz=choice.clock_hz,
        notes=(reason,),
    )
    return Estimated(total, [None] * len(subgraph.operators), None)


def _total(op_cycles: Sequence[int | None]) -> int:
    return sum(each or 0 for each in op_cycles)


def _why_no_column(target: Target, build: str) -> str:
    builds = timed_builds(target)
    if not builds:
        return f"There is no cycle table for {target.name}. {MEASURE_IT}"
    return f"The cycle table has no {build} build of {target.name}, only {' and '.join(builds)}."


def _is_extrapolated(op: BoundOp) -> bool:
    if any(tensor.type == "int4" for tensor in op.operands):
        return True
    is_convolution = op.name in ("CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV")
    return is_convolution and (op.output.shape[0] > 1 or is_grouped(op))


def _gaps(
    subgraph: Subgraph, unestimated: Sequence[int], extrapolated: Sequence[int]
) -> Iterator[str]:
    def named(indices: Sequence[int]) -> str:
        return listed((f"op {index} ({subgraph.operators[index].name})" for index in indices), 5)

    if unestimated:
        yield f"The time is a lower bound: the cycle table has nothing for {named(unestimated)}."
    if extrapolated:
        yield (
            "The cycle table was not fitted on int4 weights, or on convolutions with groups or "
            f"batches, so it may be far off for {named(extrapolated)}."
        )


def _build_notes(subgraph: Subgraph, target: Target, build: str, cycles: int) -> Iterator[str]:
    """Name the builds that would be much faster, and say where one column stands for another."""
    if build == "release" and target.kernels.is_cmsis_nn:
        yield (
            "The cycles are the default build's. Without assertions, CMSIS-NN saves under 6% on a "
            "quantized model and up to 32% on a float one."
        )
        return
    faster_build = "release" if build == "default" else "default"
    others = [(target, faster_build, _BUILD_WORDS[faster_build])]
    if not target.kernels.is_cmsis_nn:
        others.append((TARGETS["cortex-m4-cmsis"], "default", "CMSIS-NN (cortex-m4-cmsis)"))
    speed_ups = []
    for other_target, other_build, words in others:
        other_cycles = _total(subgraph_cycles(subgraph, other_target, other_build))
        if other_cycles and cycles >= _NOTABLE_SPEED_UP * other_cycles:
            factor = cycles / other_cycles
            speed_ups.append(f"{factor:.{1 if factor < 10 else 0}f} times as fast with {words}")
    if speed_ups:
        yield f"It would be about {', and '.join(speed_ups)}."
