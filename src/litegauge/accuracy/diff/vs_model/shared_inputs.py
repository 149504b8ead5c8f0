"""Give two models' first layers the same values, and watch what quantizing the inputs loses."""

from collections.abc import Iterator, Sequence

import numpy as np

from litegauge.accuracy.diff.resync import ResyncedRun
from litegauge.accuracy.diff.sliced_model import Values
from litegauge.accuracy.diff.vs_model.layers import Layers
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.accuracy.diff.vs_model.requantized.noise import CLIPPED_SHARE, NOTABLE_CLIPPING
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.graph import Tensor
from litegauge.model.quantize import to_real
from litegauge.model.storage import holds_real_values, real_range, stored_as
from litegauge.numerics.distance import extremes, numbers
from litegauge.results.records import Notice


class SharedInputs:
    """The inputs of a pair of models. What only one of them can hold is no fault of a layer."""

    def __init__(self, pair: ModelPair) -> None:
        self._precise = pair.precise
        self._coarse = pair.coarse
        # From an input of the precise model to the quantized tensor that the coarse one reads.
        self._quantized_forms: dict[int, int] = {}
        self._clippings: list[_Clipping] = []
        for first, second in pair.inputs:
            precise_port = first if pair.is_first_precise else second
            coarse_port = second if pair.is_first_precise else first
            form = _only_quantized_form(self._coarse, coarse_port)
            if form is None or not holds_real_values(precise_port.tensor):
                continue
            self._quantized_forms[precise_port.index] = form
            self._clippings.append(_Clipping(first, self._coarse.tensors[form], self._coarse.name))

    def add(self, case: Sequence[Array]) -> None:
        """Count one case of the first model's inputs."""
        for clipping in self._clippings:
            clipping.add(case[clipping.port.position])

    def resync(self, run: ResyncedRun, coarse_values: Values) -> None:
        """Start the precise model's run from the inputs as the coarse model has rounded them."""
        for index, form in self._quantized_forms.items():
            source = self._coarse.tensors[form]
            values = stored_as(coarse_values[form], source, self._precise.tensors[index])
            run.resync(index, values.reshape(run.values[index].shape))

    def problem(self) -> str | None:
        """Say which input loses so much that the two models do not see the same data, if any."""
        for clipping in self._clippings:
            if clipping.is_severe:
                return f"the values of {clipping.port} lie far outside its quantized range"
        return None

    def warnings(self) -> Iterator[Notice]:
        """A warning for each input of which many values clip."""
        for clipping in self._clippings:
            if clipping.is_severe or clipping.share >= NOTABLE_CLIPPING:
                yield clipping.warning()


class _Clipping:
    """How much of the first model's input `port` lies outside the range of a quantized tensor."""

    def __init__(self, port: Port, quantized: Tensor, model_name: str) -> None:
        self.port = port
        self._model_name = model_name
        self._step = quantized.scale
        self._low, self._high = real_range(quantized)
        self._least = 0.0
        self._greatest = 0.0
        self._elements = 0
        self._clipped = 0
        # Sums of squares:
        self._signal = 0.0
        self._lost = 0.0

    def add(self, values: Array) -> None:
        real = numbers(to_real(values, self.port.tensor)).real
        finite = real[np.isfinite(real)]
        lost = np.abs(finite - np.clip(finite, self._low, self._high))
        least, greatest = extremes(finite)
        self._least = min(self._least, least)
        self._greatest = max(self._greatest, greatest)
        self._elements += real.size
        self._clipped += int((lost > self._step).sum()) + real.size - finite.size
        with np.errstate(over="ignore"):
            self._signal += float(np.square(finite).sum())
            self._lost += float(np.square(lost).sum())

    @property
    def share(self) -> float:
        return self._clipped / max(self._elements, 1)

    @property
    def is_severe(self) -> bool:
        return self._clipped > 0 and self._lost > CLIPPED_SHARE**2 * self._signal

    def warning(self) -> Notice:
        outside = "far outside" if self.is_severe else "outside"
        message = (
            f"{self.share:.1%} of the values of {self.port} lie {outside} the range of "
            f"{self._model_name}, {self._low:.3g} to {self._high:.3g}: they reach from "
            f"{self._least:.3g} to {self._greatest:.3g}. Inputs are read as the first model's, "
            f"here as {self.port.tensor.type}. Check their type and their scaling."
        )
        return Notice("input-range", message)


def _only_quantized_form(layers: Layers, port: Port) -> int | None:
    """The quantized tensor through which alone the model's ops see an input, if there is one."""
    form = layers.quantized_form(port.index)
    if form is None or form == port.index:
        return form
    readers = [op for op in layers.ops if port.index in op.inputs]
    return form if len(readers) == 1 else None
