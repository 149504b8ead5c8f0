"""Judge one tensor that two models both compute."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.diff.recorder import OpTotals
from litegauge.accuracy.diff.resync import ResyncedRun
from litegauge.accuracy.diff.sliced_model import OpGroup, SlicedModel, Values
from litegauge.accuracy.diff.vs_model.layers import is_conversion
from litegauge.accuracy.diff.vs_model.requantized.noise import QuantizationNoise
from litegauge.accuracy.diff.vs_model.tensor_pairs import ComputedTensor, TensorPair
from litegauge.model.dtypes import Array
from litegauge.model.quantize import to_real
from litegauge.model.storage import in_units_of, stored_as
from litegauge.numerics.check import Check
from litegauge.numerics.distance import peak
from litegauge.numerics.tolerance import Tolerance


class LayerMismatch(NamedTuple):
    """What is wrong with a layer, and the tolerance that a reproducer of it should allow."""

    problem: str
    tolerance: Tolerance


class LayerCheck:
    """The comparison of one pair of tensors, over all cases.

    Values are compared in the units of the coarse tensor. `exact` stands for the precise model's,
    neither rounded nor clipped, and `stored` for the coarse model's.

    Args:
        tensors: The two tensors.
        totals: Where the errors go: those of the first model's op.
        precise_model: The model that is resynchronized.
        user_tolerance: If given, it replaces the defaults and the allowance for noise.
        is_first_precise: Whether the precise model is the first, whose values are the base.
        coarse_amplifies: Whether the coarse model has ops that magnify each other's rounding.
        in_float16: Whether either model runs on a GPU at that precision.
    """

    def __init__(
        self,
        tensors: TensorPair,
        totals: OpTotals,
        precise_model: SlicedModel,
        user_tolerance: Tolerance | None,
        *,
        is_first_precise: bool,
        coarse_amplifies: bool,
        in_float16: bool,
    ) -> None:
        self.tensors = tensors
        self.noise: QuantizationNoise | None = None  # Once a case has been judged as noise.
        self._totals = totals
        self._model = precise_model
        self._user_tolerance = user_tolerance
        self._is_first_precise = is_first_precise
        self._coarse_amplifies = coarse_amplifies
        self._in_float16 = in_float16
        self._ops: OpGroup = ()  # The precise model's ops that made the tensor in the latest case.
        self.input_peak = 0.0  # The largest real magnitude that the coarse op has read.

    @property
    def has_run(self) -> bool:
        """Whether the precise model has computed the tensor in any case."""
        return bool(self._ops)

    @property
    def is_one_layer(self) -> bool:
        """Whether the error is that of one matched op, with at most conversions before it."""
        earlier_ops = [self._model.ops[index] for index in self._ops[:-1]]
        return self.tensors.has_matched_ops and all(map(is_conversion, earlier_ops))

    def judge_and_resync(self, run: ResyncedRun, coarse_values: Values) -> LayerMismatch | None:
        """Judge the tensor that `run` has just computed, and make it go on from the coarse one."""
        precise = self.tensors.precise
        coarse = self.tensors.coarse
        self._ops = run.ops_since_resync(precise.index)
        if coarse.index not in coarse_values:
            return None
        for values in _real_inputs(coarse, coarse_values):
            self.input_peak = max(self.input_peak, peak(values))
        computed = run.values[precise.index]
        exact = in_units_of(computed, precise.tensor, coarse.tensor)
        stored = coarse_values[coarse.index]
        default = partial(
            self._model.default_tolerance,
            self._ops,
            precise.index,
            run.values,
            in_float16=self._in_float16,
        )
        if not self.tensors.must_agree and not self._agree(exact, stored, default):
            self._totals.note = "it differs, but so do the ops after it"
            return None

        self._totals.tensor = replace(coarse.tensor, name=self._totals.tensor.name)
        plain = in_units_of(run.plain_run[precise.index], precise.tensor, coarse.tensor)
        self._totals.inherited.add(plain, exact)
        by_channel = self._can_judge_channels(run.values, coarse_values)
        mismatch = self._judge(exact, stored, default, by_channel)
        if exact.size == stored.size:
            resynced = stored_as(stored, coarse.tensor, precise.tensor)
            run.resync(precise.index, resynced.reshape(computed.shape))
        return mismatch

    def _agree(self, exact: Array, stored: Array, default: Callable[[], Tolerance]) -> bool:
        """Whether the two hold the same quantity in this case. This counts nothing."""
        if not self._is_noise_expected(exact, stored):
            return not Check().judge(exact, stored, self.tensors.coarse.tensor, default)
        noise = QuantizationNoise(self.tensors)
        noise.add(exact, stored)
        if not noise.problem():
            return True
        # Too narrow a range is this layer's fault, unless it is that of a fused activation.
        precise = self.tensors.precise
        has_same_activation = precise.fused_activation == self.tensors.coarse.fused_activation
        return noise.is_range_too_narrow and has_same_activation

    def _judge(
        self, exact: Array, stored: Array, default: Callable[[], Tolerance], by_channel: bool
    ) -> LayerMismatch | None:
        base = exact if self._is_first_precise else stored
        test = stored if self._is_first_precise else exact
        if self._is_noise_expected(exact, stored):
            self.noise = self.noise or QuantizationNoise(self.tensors)
            self.noise.add(exact, stored, by_channel=by_channel)
            if not self._user_tolerance:
                self._totals.own.add(base, test)  # Noise is judged over all cases.
                return None

        def tolerance() -> Tolerance:
            return self._user_tolerance or default()

        problem = self._totals.own.judge(base, test, self._totals.tensor, tolerance)
        return LayerMismatch(problem, tolerance()) if problem else None

    def _is_noise_expected(self, exact: Array, stored: Array) -> bool:
        """Whether quantization, and not only one kernel's rounding, lies between the two."""
        if exact.size != stored.size or not self.tensors.holds_real_values:
            return False
        if self.tensors.is_requantized:
            return True
        op_count = len(self._model.with_called_ops(self._ops))
        is_one_op = self.tensors.has_matched_ops and op_count == 1
        return self._coarse_amplifies and not is_one_op

    def _can_judge_channels(self, precise_values: Values, coarse_values: Values) -> bool:
        """Whether both ops read the same real values, so that only their own rounding differs."""
        if not (self.tensors.has_matched_ops and self.tensors.must_agree):
            return False
        precise_inputs = _real_inputs(self.tensors.precise, precise_values)
        coarse_inputs = _real_inputs(self.tensors.coarse, coarse_values)
        if len(precise_inputs) != len(coarse_inputs):
            return False
        return all(map(np.array_equal, precise_inputs, coarse_inputs))


def _real_inputs(layer: ComputedTensor, values: Values) -> list[Array]:
    """The real values that the op reads in a run, but for its constants."""
    inputs = zip(layer.input_indices, layer.inputs, strict=True)
    return [to_real(values[index], tensor) for index, tensor in inputs if index in values]
