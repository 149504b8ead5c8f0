"""Measure how far rounding can move a model's outputs, by rounding each op's another way.

One step in a logit can be dozens in a softmax. So no fixed tolerance suits all models, and the
rounding that happened to occur in a case or two may be far from what can occur.
"""

from collections.abc import Iterator

import numpy as np

from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.sliced_model import Values
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.numerics import float16
from litegauge.numerics.op_families import MOVERS

_RUNS = 4


def jittered_runs(runner: OpRunner, run: CaseRun) -> Iterator[Values]:
    """Run a case op by op a few times, with each computed value moved to a neighbour, or not."""
    model = runner.model
    random = np.random.default_rng(run.number)
    for _ in range(_RUNS):
        values = runner.input_values()
        for index, op in enumerate(model.ops):
            outputs = runner.run_op(index, values, run.activations, separate_state=True)
            if op.name not in MOVERS and not model.is_folded(index):
                for output, exact in outputs.items():
                    moves = random.integers(-1, 2, exact.shape)
                    tensor = model.tensors[output]
                    outputs[output] = _moved(exact, moves, tensor, runner.config.is_float16)
            values |= outputs
        yield values


def _moved(values: Array, moves: Array, tensor: Tensor, in_float16: bool) -> Array:
    if tensor.quantized:
        limits = np.iinfo(values.dtype)
        is_clamped = (values == limits.min) | (values == limits.max)  # Those were not rounded.
        return np.where(is_clamped, values, values + moves).astype(values.dtype)
    if in_float16 and values.dtype.kind == "f":
        return np.asarray(values * (1 + moves * float16.ULP), values.dtype)
    return values
