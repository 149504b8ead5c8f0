"""Tell a wrong scale or zero point from a range that these inputs merely exceed.

A healthy layer clips too, on inputs unlike those that it was calibrated with. So clipping that
leaves most of the signal is a fault only where the rest of the model shows that the range is odd.
"""

from collections.abc import Iterator, Sequence
from statistics import median

from litegauge.accuracy.diff.vs_model.layers import Layers
from litegauge.accuracy.diff.vs_model.requantized.noise import QuantizationNoise
from litegauge.accuracy.diff.vs_model.tensor_pairs import TensorPair
from litegauge.model import dtypes
from litegauge.model.graph import Tensor
from litegauge.model.schema import fb
from litegauge.model.storage import are_stored_alike
from litegauge.numerics.op_families import MOVERS

_RECTIFIERS = (fb.ActivationFunctionType.RELU, fb.ActivationFunctionType.RELU6)
_SIGN_KEEPERS = ("AVERAGE_POOL_2D", "MAX_POOL_2D", "MEAN", "PAD", "RESHAPE")

_FEWEST_WITNESSES = 3  # So many other layers are needed to call one the exception.
# The inputs are like the calibration's if the other layers typically use this much of their range,
_FILLED_SHARE = 0.6
_FITTING_LOSS = 0.03  # and clipping takes no more than this share of any one's root mean square.
_LONE_LOSS = 0.1  # Then no layer should lose this much,
_LONE_CLIPPED_SHARE = 0.2  # nor clip this share of its values.
_FEWEST_CLIPPED = 10  # Fewer values may clip by chance, whatever they take away.


def find_range_faults(
    coarse: Layers,
    pairs: Sequence[TensorPair],
    noises: Sequence[QuantizationNoise],
    *,
    is_real_data: bool,
) -> Iterator[tuple[TensorPair, str]]:
    """Yield each pair of tensors whose range is a fault, and the reason.

    Args:
        coarse: The model with the coarser quantization.
        pairs: All the tensors that both models compute.
        noises: The errors of those that the models quantize differently.
        is_real_data: Whether the user gave the inputs. Generated ones can suit every layer of a
            healthy model but its last.
    """
    wasteful = with_wasted_range(coarse)
    changed = _only_changed_range(pairs)
    exceptional = _only_misfitting_range(noises) if is_real_data else None
    for noise in noises:
        tensors = noise.tensors
        precise = tensors.precise.tensor
        stored = tensors.coarse.tensor
        scale_change = f"its scale alone differs, {precise.scale:.3g} against {stored.scale:.3g}"
        if tensors is changed and _loses_a_bit(precise, stored):
            yield tensors, f"{scale_change}, so it rounds far more coarsely"
            continue
        if not noise.clipped_share:
            continue
        if is_shifted(precise, stored):
            cause = (
                f"its zero point is {precise.zero_point} in one model and {stored.zero_point} in "
                "the other, at the same scale"
            )
        elif tensors.coarse.index in wasteful and not precise.quantized:
            cause = f"its zero point is {stored.zero_point}, though it is never negative"
        elif tensors is changed and noise.is_mostly_clipping:
            cause = scale_change
        elif noise is exceptional:
            cause = "its range is too narrow, though those of the other layers suit these inputs"
        else:
            continue
        yield tensors, f"{cause}: {noise.describe_clipping()}"


def is_shifted(first: Tensor, second: Tensor) -> bool:
    """Whether only the zero point differs. Calibrating again would change the scale as well."""
    has_same_steps = first.type == second.type and first.scale == second.scale
    return has_same_steps and first.zero_point != second.zero_point


def _loses_a_bit(precise: Tensor, stored: Tensor) -> bool:
    """Whether a tensor of the same type has steps at least twice as large."""
    return precise.type == stored.type and stored.scale >= 2 * precise.scale


def with_wasted_range(layers: Layers) -> set[int]:
    """The tensors that keep room for negative values in vain, in a model whose others do not."""
    tensors = {index: layers.tensors[index] for index in _never_negative(layers)}
    quantized = {index: tensor for index, tensor in tensors.items() if tensor.quantized}
    with_room = {index for index, tensor in quantized.items() if _has_negative_range(tensor)}
    # Ops such as CONCATENATION make several tensors share the range that covers them all.
    wasteful = {index for index in with_room if not layers.shares_range(quantized[index])}
    is_habit = len(wasteful) > len(quantized) - len(with_room)  # As in symmetric quantization.
    return set() if is_habit else wasteful


def _has_negative_range(tensor: Tensor) -> bool:
    lowest, _ = dtypes.limits(tensor.type)
    return tensor.zero_point > lowest + 1


def _never_negative(layers: Layers) -> set[int]:
    found: set[int] = set()
    for op in layers.ops:
        is_rectified = op.option("fusedActivationFunction") in _RECTIFIERS
        keeps_sign = op.name in _SIGN_KEEPERS and not found.isdisjoint(op.inputs[:1])
        if is_rectified or keeps_sign or op.name in ("RELU", "RELU6"):
            found.update(op.outputs)
    return found


def _only_changed_range(pairs: Sequence[TensorPair]) -> TensorPair | None:
    """The one tensor that two quantized models store differently, if all the others are alike."""
    quantized = [pair for pair in pairs if pair.precise.tensor.quantized]
    changed = [
        pair for pair in quantized if not are_stored_alike(pair.precise.tensor, pair.coarse.tensor)
    ]
    return changed[0] if len(changed) == 1 and len(quantized) > _FEWEST_WITNESSES else None


def _only_misfitting_range(noises: Sequence[QuantizationNoise]) -> QuantizationNoise | None:
    """The one layer that clips heavily, if all the others fill their ranges and stay in them."""
    computing = [noise for noise in noises if noise.tensors.coarse.op_name not in MOVERS]
    quantized = [noise for noise in computing if noise.tensors.coarse.tensor.quantized]
    fitting = [noise for noise in quantized if not _clips_beyond_chance(noise)]
    misfitting = [noise for noise in quantized if _clips_beyond_chance(noise)]
    if len(misfitting) != 1 or len(fitting) < _FEWEST_WITNESSES:
        return None
    if median(noise.filled_share for noise in fitting) < _FILLED_SHARE:
        return None
    (noise,) = misfitting
    is_heavy = noise.loses_more_than(_LONE_LOSS) or noise.clipped_share >= _LONE_CLIPPED_SHARE
    return noise if is_heavy else None


def _clips_beyond_chance(noise: QuantizationNoise) -> bool:
    return noise.clipped >= _FEWEST_CLIPPED and noise.loses_more_than(_FITTING_LOSS)
