"""Where an op needs one quantization for its input and its output, find which of them is odd."""

import math

from litegauge.accuracy.diff.vs_model.layers import Layers
from litegauge.accuracy.diff.vs_model.requantized.ranges import is_shifted, with_wasted_range
from litegauge.accuracy.diff.vs_model.requantized.weights import expected_input_scale
from litegauge.accuracy.diff.vs_model.tensor_pairs import TensorPair
from litegauge.model.storage import are_stored_alike
from litegauge.numerics.op_families import MOVERS

_NOT_RESCALING = MOVERS | {"AVERAGE_POOL_2D"}
_SAME_SCALE = 1e-3  # Scales that differ by less than this share are one, rounded in two ways.


class Misreads:
    """Judges the ops of the `coarse` model that pass stored values on without rescaling them."""

    def __init__(self, coarse: Layers) -> None:
        self._coarse = coarse
        self._wasteful = with_wasted_range(coarse)

    def has_odd_input(self, reader: TensorPair, writer: TensorPair) -> bool:
        """Whether `reader` is such an op, and it is `writer` that breaks their shared scale."""
        source = writer.coarse.tensor
        output = reader.coarse.tensor
        if reader.coarse.op_name not in _NOT_RESCALING or are_stored_alike(source, output):
            return False
        if source.scale != output.scale:
            return self._is_scale_confirmed(reader.coarse.index)
        return writer.coarse.index in self._wasteful or is_shifted(writer.precise.tensor, source)

    def _is_scale_confirmed(self, index: int) -> bool:
        """Whether an op that reads this tensor counts on the scale that it has."""
        layers = self._coarse
        for reader in layers.readers(index):
            op = layers.ops[reader]
            expected = expected_input_scale(op.name, layers.constants(op))
            if op.name in _NOT_RESCALING:
                expected = layers.outputs(op)[0].scale
            if expected and math.isclose(
                expected, layers.tensors[index].scale, rel_tol=_SAME_SCALE
            ):
                return True
        return False
