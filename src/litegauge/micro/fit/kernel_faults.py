"""Ops that TFLite Micro runs without complaint but computes wrongly, and the warnings of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from litegauge.micro.arena.placed_ops import PlacedOp, scale_count
from litegauge.model import dtypes
from litegauge.results.records import Notice
from litegauge.units import listed

_PADDINGS = 2  # The position of that input of SPACE_TO_BATCH_ND.
_RELU6_TOP = 6.0


class Fault(NamedTuple):
    """An op whose outputs differ from those of LiteRT's reference kernels beyond rounding."""

    op: PlacedOp
    difference: str  # A clause.
    advice: str  # A sentence.


def known_faults(ops: Iterable[PlacedOp]) -> Iterator[Fault]:
    """Yield the faults that the model alone shows."""
    for op in ops:
        if op.op.custom or not op.outputs or op.optional(0) is None:
            continue
        if op.name == "SPACE_TO_BATCH_ND" and _may_pad(op):
            zero = f"the zero point, {op.output.zero_point}" if op.output.quantized else "0"
            difference = f"it pads with whatever the arena held, not with {zero}"
            advice = "Use the convolution's own dilation, or move the padding to a PAD before it."
            yield Fault(op, difference, advice)
        if op.name == "RELU6" and op.is_quantized and _needs_rescaling(op):
            difference = "it ignores that the output has another scale or zero point than the input"
            advice = "Fuse the activation, or quantize its input and output alike."
            yield Fault(op, difference, advice)


def _may_pad(op: PlacedOp) -> bool:
    paddings = op.optional(_PADDINGS)
    if paddings is None:
        return False
    if paddings.data is None:
        return op.output.count > op.data_input.count
    return any(paddings.data)


def _needs_rescaling(op: PlacedOp) -> bool:
    """Whether a RELU6 that only clamps is over one step off, at either end of its range."""
    source = op.data_input
    output = op.output
    if not (source.scale > 0 and output.scale > 0):
        return False
    _, largest = dtypes.limits(source.type)
    top_steps = min(_RELU6_TOP / source.scale, largest - source.zero_point)
    clamped_top = source.zero_point + top_steps
    right_top = output.zero_point + top_steps * source.scale / output.scale
    return abs(source.zero_point - output.zero_point) > 1 or abs(clamped_top - right_top) > 1


def fault_warnings(faults: Iterable[Fault]) -> Iterator[Notice]:
    """Yield one warning for each kind of op among the faults, with its first one's difference."""
    by_name = defaultdict(list)
    for fault in sorted(faults, key=lambda fault: fault.op.place):
        by_name[fault.op.name].append(fault)
    for first, *others in by_name.values():
        also = f" It also gets {listed((each.op for each in others), 3)} wrong." if others else ""
        yield Notice(
            "kernel-mismatch",
            f"TFLite Micro computes {first.op} differently from LiteRT's reference kernels: "
            f"{first.difference}.{also} {first.advice}",
        )


def older_version_notes(ops: Iterable[PlacedOp]) -> Iterator[Notice]:
    """Yield a note on what only older versions, such as a vendor's copy, compute wrongly."""
    per_channel = [op for op in ops if _is_per_channel_dense(op)]
    if per_channel:
        yield Notice(
            "per-channel-fully-connected",
            "TFLite Micro from before September 2024 (its pull request 2673) computes "
            f"{listed(per_channel, 2)} wrongly, with one scale for weights that have one for "
            "each channel. Check the age of your firmware's copy.",
        )


def _is_per_channel_dense(op: PlacedOp) -> bool:
    weights = op.optional(1)
    if op.name != "FULLY_CONNECTED" or weights is None or op.optional(0) is None:
        return False
    return op.is_quantized and scale_count(weights) > 1
