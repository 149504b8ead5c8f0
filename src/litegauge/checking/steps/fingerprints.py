"""Sum up a model's outputs in little space, so that a later run can be compared with them."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from litegauge.checking.result import Fingerprint, OutputChange, OutputFingerprint
from litegauge.execution.run.result import RunResult
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.numerics.distance import numbers, peak
from litegauge.numerics.tolerance import CHAIN_SHARE, FLOAT_SHARE, HALF_SHARE, Tolerance
from litegauge.tensors.feed import Feed
from litegauge.units import counted, dims

# Saved checks depend on these two.
_MAX_SUMS = 256
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_LARGEST = 1e300  # So that a sum stays finite, as JSON needs.


class Compared(NamedTuple):
    """How outputs compare, and a sentence that says so."""

    change: OutputChange
    reason: str


def fingerprint(feed: Feed, result: RunResult) -> Fingerprint:
    """Make the fingerprint of a run of this feed's cases."""
    outputs = []
    is_flat = feed.count > 1 and bool(feed.inputs)
    for port in feed.entry.outputs:
        values = result.arrays[port.name]
        cases = [np.asarray(case) for case in values] if feed.count > 1 else [values]
        outputs.append(_output_fingerprint(port, cases))
        is_flat = is_flat and len({_hash([case]) for case in cases}) == 1
    inputs_sha256 = _hash(values for case in feed for values in case)
    return Fingerprint(
        cases=feed.count, inputs_sha256=inputs_sha256, is_flat=is_flat, outputs=outputs
    )


def _hash(arrays: Iterable[Array]) -> str:
    digest = hashlib.sha256()
    for values in arrays:
        is_text = values.dtype == object
        digest.update(repr(values.tolist()).encode() if is_text else values.tobytes())
    return digest.hexdigest()


def _output_fingerprint(port: Port, cases: Sequence[Array]) -> OutputFingerprint:
    values = np.concatenate([numbers(case) for case in cases]).view(np.float64)
    is_finite = np.isfinite(values)
    values = np.where(is_finite, values, 0).clip(-_LARGEST, _LARGEST)
    starts = np.arange(0, values.size, _block_size(values.size))
    tensor = port.tensor
    return OutputFingerprint(
        name=port.name,
        type=tensor.type,
        shape=list(cases[0].shape),
        scale=tensor.scale if tensor.quantized else None,
        zero_point=tensor.zero_point if tensor.quantized else None,
        sha256=_hash(cases),
        count=values.size,
        non_finite=values.size - int(is_finite.sum()),
        peak=peak(values),
        sums=np.add.reduceat(values * _signs(values.size), starts).tolist(),
    )


def _block_size(count: int) -> int:
    return max(1, math.ceil(count / _MAX_SUMS))


def _signs(count: int) -> Array:
    """Fixed signs with no pattern. Plain sums would miss values that only changed places."""
    mixed = np.arange(count, dtype=np.uint64) * _GOLDEN_RATIO
    mixed = (mixed ^ (mixed >> np.uint64(32))) * _GOLDEN_RATIO
    return np.where(mixed >> np.uint64(63), -1.0, 1.0)


def compare_fingerprints(
    old: Fingerprint, new: Fingerprint, *, is_same_cpu: bool, tolerance: Tolerance | None
) -> Compared:
    """Compare the outputs by position. `tolerance` is the user's, in place of the defaults."""
    old_forms = "; ".join(map(_form, old.outputs))
    new_forms = "; ".join(map(_form, new.outputs))
    if old_forms != new_forms:
        return Compared("changed", f"The outputs were {old_forms}, and are now {new_forms}.")
    if old.inputs_sha256 != new.inputs_sha256:
        reason = "The inputs are not the baseline's, so the outputs cannot be compared."
        return Compared("unknown", f"{reason} Give its input options, or save a new one.")
    cases = counted(new.cases, "case")
    pairs = zip(old.outputs, new.outputs, strict=True)
    unequal = [(before, now) for before, now in pairs if before.sha256 != now.sha256]
    for before, now in unequal:
        allowed = tolerance or _default_tolerance(before, is_same_cpu)
        if not _is_within(before, now, allowed):
            return Compared("changed", f"Output '{now.name}' changed, in {cases}.")
    if unequal:
        return Compared("rounding", f"The outputs differ only by rounding, in {cases}.")
    return Compared("identical", f"The outputs are identical, in {cases}.")


def _form(output: OutputFingerprint) -> str:
    form = f"{output.type} {dims(output.shape)}"
    if output.scale is None:
        return form
    return f"{form} with scale {output.scale:.7g} and zero point {output.zero_point}"


def _default_tolerance(output: OutputFingerprint, is_same_cpu: bool) -> Tolerance:
    """A runtime picks its kernels by the CPU, and those round differently."""
    if output.type in ("float16", "bfloat16"):
        return Tolerance(rtol=HALF_SHARE)
    if output.type.startswith(("float", "complex")):
        return Tolerance(rtol=FLOAT_SHARE if is_same_cpu else CHAIN_SHARE)
    return Tolerance(atol=1.0 if output.scale and not is_same_cpu else 0.0)


def _is_within(old: OutputFingerprint, new: OutputFingerprint, tolerance: Tolerance) -> bool:
    if (old.count, len(old.sums), old.non_finite) != (new.count, len(new.sums), new.non_finite):
        return False
    for_one_value = tolerance.atol + tolerance.rtol * old.peak
    if not for_one_value or old.type == "string":
        return False
    # Errors with random signs add up as the square root of their number.
    allowed = for_one_value * math.sqrt(_block_size(old.count))
    return all(abs(now - before) <= allowed for before, now in zip(old.sums, new.sums, strict=True))
