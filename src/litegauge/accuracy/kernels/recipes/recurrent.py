"""Recipes for ops that keep state in variable tensors."""

from typing import Any

from litegauge.accuracy.kernels.draw import Draw, RealRange
from litegauge.accuracy.kernels.recipes.registry import NO_INT16, recipe
from litegauge.accuracy.kernels.recipes.weighted import weighted_sum_span
from litegauge.model.builder import constants
from litegauge.model.builder.operands import placeholder

_INT16_SCALE = 2**-12  # For real values from -8 to 8.
_SVDF_STATE_HEADROOM = 8
_LSTM_GATES = 4


@recipe("SVDF", NO_INT16)
def _svdf(draw: Draw) -> Any:
    batch = draw.size("batch", 3)
    depth = draw.size("depth", 40)
    units = draw.size("units", 12)
    rank = draw.size("rank", 3)
    memory = draw.size("memory", 10)
    span = draw.span()

    filters = units * rank
    data = draw.input((batch, depth), span)
    feature_weights: Any = draw.weights(filters, depth)
    time_weights: Any = draw.weights(filters, memory)
    bias: Any = draw.weights(units)
    state_shape = (batch, filters * memory)
    state_span = weighted_sum_span(span, depth)
    if draw.type == "float32":
        state = draw.builder.variable(state_shape)
    else:
        state_scaling = draw.scaling(RealRange(_SVDF_STATE_HEADROOM * state_span.low, 0), "int16")
        state = draw.builder.variable(state_shape, "int16", **state_scaling)
        feature_weights = constants.weights(feature_weights, axis=None)
        time_weights = constants.quantized(time_weights, _INT16_SCALE, dtype="int16")
        bias = constants.bias(bias, state.tensor.scale, time_weights)
    activation = "relu"  # The integer kernel has no other.
    scaling = draw.output_scaling(weighted_sum_span(state_span, rank), activation)
    operands = (data, feature_weights, time_weights, bias, state)
    return draw.add_op(*operands, rank=rank, activation=activation, **scaling)


@recipe("UNIDIRECTIONAL_SEQUENCE_LSTM", NO_INT16)
def _lstm(draw: Draw) -> Any:
    batch = draw.size("batch", 3)
    steps = draw.size("steps", 6)
    depth = draw.size("depth", 20)
    units = draw.size("units", 20)
    time_major = draw.flag("time major")

    data = draw.input((steps, batch, depth) if time_major else (batch, steps, depth))
    weights, biases = _lstm_constants(draw, depth, units, data.tensor.scale)
    hidden_scaling = draw.scaling(RealRange(-1, 1))
    hidden_state = draw.builder.variable((batch, units), draw.type, **hidden_scaling)
    if draw.type == "float32":
        cell_state = draw.builder.variable((batch, units))
        intermediates = []
    else:
        cell_state = draw.builder.variable((batch, units), "int16", scale=_INT16_SCALE)
        intermediates = [placeholder([0])] * _LSTM_GATES
        intermediates.append(placeholder([0], "int8", **hidden_scaling))

    # TFLite Micro lacks these three features.
    peephole = [None] * 3
    projection = [None] * 2
    layer_norm = [None] * _LSTM_GATES
    state = (hidden_state, cell_state)
    operands = (data, *weights, *peephole, *biases, *projection, *state, *layer_norm)
    options = {"time_major": time_major, "activation": "tanh", "cell_clip": 10.0}
    return draw.add_op(*operands, intermediates=intermediates, **options, **hidden_scaling)


def _lstm_constants(
    draw: Draw, depth: int, units: int, input_scale: float
) -> tuple[list[Any], list[Any]]:
    """Draw the gates' weights (for the input, then for the hidden state), and their biases."""
    widths = [depth] * _LSTM_GATES + [units] * _LSTM_GATES
    weights = [draw.weights(units, width, limit=width**-0.5) for width in widths]
    biases = list(draw.weights(_LSTM_GATES, units, limit=0.5))
    if draw.type == "float32":
        return weights, biases
    quantized_weights = [constants.weights(each, axis=None) for each in weights]
    quantized_biases = [
        constants.bias(biases[gate], input_scale, quantized_weights[gate])
        for gate in range(_LSTM_GATES)
    ]
    return quantized_weights, quantized_biases
