"""Find the faults that no single case shows: in a layer's constants, or in its noise."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from litegauge.accuracy.diff.vs_model.constants import describe_change
from litegauge.accuracy.diff.vs_model.layer_check import LayerCheck, LayerMismatch
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.accuracy.diff.vs_model.requantized.misreads import Misreads
from litegauge.accuracy.diff.vs_model.requantized.ranges import find_range_faults
from litegauge.accuracy.diff.vs_model.requantized.weights import WeightPair, channel_axis
from litegauge.model.storage import holds_real_values
from litegauge.numerics.op_families import MOVERS, SUMS
from litegauge.numerics.tolerance import Tolerance

# Without constants, these round once, so that each channel is within a step of the exact result.
_ROUNDING_ONCE = MOVERS | SUMS | {"MUL", "SUB"}


class LayerFault(NamedTuple):
    """The layer to blame, and what is wrong with it."""

    layer: LayerCheck
    mismatch: LayerMismatch


def find_layer_faults(
    pair: ModelPair,
    layers: Mapping[int, LayerCheck],
    op_label: Callable[[int], str],
    *,
    is_real_data: bool,
) -> Iterator[LayerFault]:
    """Yield the faults that the layers show after all cases, with each one's likeliest cause first.

    Args:
        pair: The two models.
        layers: The checks, by the index of the precise model's tensor.
        op_label: Names an op of the first model.
        is_real_data: Whether the user gave all the inputs.
    """
    checked = [layer for layer in layers.values() if layer.has_run]
    misreads = Misreads(pair.coarse)
    for layer in checked:
        tensors = layer.tensors
        weights = WeightPair.of(tensors) if _is_noisy(layer) else None
        if tensors.keeps_constants or (tensors.must_agree and layer.is_one_layer):
            yield from _constant_faults(layer, weights, layers, op_label(tensors.first_op))
        problem = _noise_problem(layer, weights)
        if not problem:
            continue
        writer = _writer(layer, layers)
        if writer and misreads.has_odd_input(tensors, writer.tensors):
            cause = (
                f"{op_label(tensors.first_op)} expects another scale or zero point of its output"
            )
            yield _fault(writer, f"{cause}, and there {problem}")
        yield _fault(layer, problem)

    pairs = [layer.tensors for layer in checked]
    noises = [layer.noise for layer in checked if layer.noise]
    range_faults = find_range_faults(pair.coarse, pairs, noises, is_real_data=is_real_data)
    for tensors, problem in range_faults:
        yield _fault(layers[tensors.precise.index], problem)


def _constant_faults(
    layer: LayerCheck, weights: WeightPair | None, layers: Mapping[int, LayerCheck], label: str
) -> Iterator[LayerFault]:
    """Yield a fault of the op's constants, or of the op before it if that spoils its bias."""
    problem = _changed_constant(layer)
    if problem:
        yield _fault(layer, problem)
        return
    change = weights.bias_change(layer.input_peak) if weights else None
    if change is None:
        return
    if not change.is_input_scale_wrong:
        yield _fault(layer, change.problem)
        return
    writer = _writer(layer, layers)
    if writer:
        cause = f"{label} expects another scale of its output, so that there"
        yield _fault(writer, f"{cause} {change.problem}")
    else:
        yield _fault(layer, f"it expects another scale of its input, so that {change.problem}")


def _writer(layer: LayerCheck, layers: Mapping[int, LayerCheck]) -> LayerCheck | None:
    """The layer that computes this one's first input, if it is compared."""
    inputs = layer.tensors.precise.input_indices
    return layers.get(inputs[0]) if inputs else None


def _is_noisy(layer: LayerCheck) -> bool:
    """Whether quantization lies between the two tensors, in their ops or in unmatched ones."""
    return layer.tensors.is_requantized or layer.noise is not None


def _changed_constant(layer: LayerCheck) -> str | None:
    coarse = layer.tensors.coarse
    is_requantized = _is_noisy(layer)
    for position, constant in layer.tensors.precise.constants.items():
        if position not in coarse.constants:
            continue
        axis = channel_axis(coarse, position)
        change = describe_change(constant, coarse.constants[position], is_requantized, axis)
        if change:
            return change
    return None


def _noise_problem(layer: LayerCheck, weights: WeightPair | None) -> str | None:
    """Judge the whole layer's noise, and each channel's if it is known what rounding may add."""
    noise = layer.noise
    if noise is None:
        return None
    problem = noise.problem()
    if problem:
        return problem
    if weights:
        return noise.channel_problem(weights.noise(layer.input_peak))
    coarse = layer.tensors.coarse
    has_rounded_constant = any(map(holds_real_values, coarse.constants.values()))
    if coarse.op_name in _ROUNDING_ONCE and not has_rounded_constant:
        return noise.channel_problem(0.0)
    return None


def _fault(layer: LayerCheck, problem: str) -> LayerFault:
    one_step = 1.0 if layer.tensors.coarse.tensor.quantized else 0.0
    return LayerFault(layer, LayerMismatch(problem, Tolerance(one_step)))
