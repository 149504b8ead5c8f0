"""Small models and exact tensors for kernel and firmware tests, without TensorFlow."""

from litegauge.accuracy.kernels.case import KernelCase
from litegauge.model.builder.builder import Builder
from litegauge.model.builder.constants import bias, pack_int4, quantized, tensor, weights
from litegauge.model.builder.node import Node
from litegauge.model.builder.operands import placeholder
from litegauge.model.graph import Tensor
from litegauge.model.quantize import dequantize, quantize, scale_and_zero_point, symmetric_scale
from litegauge.testing.agreement import assert_backends_agree, kernel_cases
from litegauge.testing.mocks import mock_buffers, mock_model, mock_tensor
from litegauge.testing.outputs import assert_outputs_close

__all__ = [
    "Builder",
    "KernelCase",
    "Node",
    "Tensor",
    "assert_backends_agree",
    "assert_outputs_close",
    "bias",
    "dequantize",
    "kernel_cases",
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
