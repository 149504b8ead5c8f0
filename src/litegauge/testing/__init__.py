"""Small models and exact tensors for kernel and firmware tests, without TensorFlow."""

from litegauge.model.builder import Builder, Node
from litegauge.model.constants import bias, pack_int4, quantized, tensor, weights
from litegauge.model.graph import Tensor
from litegauge.model.operands import placeholder
from litegauge.model.quantize import dequantize, quantize, scale_and_zero_point, symmetric_scale
from litegauge.testing.mocks import mock_buffers, mock_model, mock_tensor
from litegauge.testing.outputs import assert_outputs_close

__all__ = [
    "Builder",
    "Node",
    "Tensor",
    "assert_outputs_close",
    "bias",
    "dequantize",
    "mock_buffers",
    "mock_model",
    "mock_tensor",
    "pack_int4",
    "placeholder",
    "quantize",
    "quantized",
    "scale_and_zero_point",
    "symmetric_scale",
    "tensor",
    "weights",
]
