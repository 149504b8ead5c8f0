"""The backends that take the base's steps through a dump, to show how far rounding can go."""

from collections.abc import Sequence
from functools import partial

from litegauge.accuracy.diff.op_runner import OpRunner, are_equal, have_equal_inputs
from litegauge.accuracy.diff.result import Skipped
from litegauge.accuracy.diff.sliced_model import SlicedModel, Values
from litegauge.errors import LitegaugeError, RunError
from litegauge.model.dtypes import Array
from litegauge.numerics.check import Check
from litegauge.session.config import RuntimeConfig


class OtherBackends:
    """Runs the model op by op on several backends at once, and skips any that fails.

    Leaving its `with` block kills their sessions.
    """

    def __init__(self, configs: Sequence[RuntimeConfig], model: SlicedModel) -> None:
        self.skipped: list[Skipped] = []
        self._model_outputs = {port.index for port in model.entry.outputs}
        self._active = [_OtherBackend(OpRunner(config, model)) for config in configs]

    def __enter__(self) -> "OtherBackends":
        return self

    def __exit__(self, *_: object) -> None:
        for backend in self._active:
            backend.runner.session.kill()

    def begin_case(self, case: Sequence[Array], dumped: Values) -> None:
        """Run the whole model on a case, of which the dump holds the tensors `dumped`."""
        for backend in list(self._active):
            if not backend.runner.session.alive:
                self._drop(backend)
                continue
            try:
                backend.begin_case(case, dumped)
            except LitegaugeError as error:
                self._skip(backend, error)

    def run_op(self, index: int, base: Values) -> None:
        """Run the op that the base has just run. `base` holds its activations so far."""
        for backend in list(self._active):
            try:
                backend.run_op(index, base)
            except RunError as error:
                self._skip(backend, error)

    def trusted_values(self, tensor: int) -> list[Array]:
        """A tensor's values on the backends whose every op so far has agreed with the base's."""
        return [backend.values[tensor] for backend in self._active if backend.is_trusted]

    def resync(self, tensor: int, dumped: Array) -> None:
        """Go on from the dump's values of a tensor."""
        # The model's outputs were compared when the case began.
        is_inner = tensor not in self._model_outputs
        for backend in self._active:
            if is_inner and not are_equal(backend.values[tensor], dumped):
                backend.equals_dump = False
            backend.values[tensor] = dumped

    def equal_to_dump(self) -> list[str]:
        """The labels of the backends that gave the dump's values bit for bit."""
        return [each.runner.label for each in self._active if each.equals_dump and each.values]

    def _skip(self, backend: "_OtherBackend", error: LitegaugeError) -> None:
        self._drop(backend)
        self.skipped.append(Skipped(backend.runner.label, error.message, required=False))

    def _drop(self, backend: "_OtherBackend") -> None:
        backend.runner.session.kill()
        self._active.remove(backend)


class _OtherBackend:
    """One backend, with its activations in the current case."""

    def __init__(self, runner: OpRunner) -> None:
        self.runner = runner
        self.values: Values = {}
        self.is_trusted = True
        self.equals_dump = True
        self._model = runner.model

    def begin_case(self, case: Sequence[Array], dumped: Values) -> None:
        outputs = self.runner.run_model(case)
        for port, values in zip(self._model.entry.outputs, outputs, strict=True):
            if port.index in dumped and not are_equal(dumped[port.index].ravel(), values.ravel()):
                self.equals_dump = False
        self.values = self.runner.input_values()

    def run_op(self, index: int, base: Values) -> None:
        chained = self.runner.run_op(index, self.values, base)
        if have_equal_inputs(self._model.ops[index], self.values, base):
            isolated = chained
        else:
            isolated = self._on_base_inputs(index, base)
        if self._disagrees(index, isolated, base) and not self._model.calls_amplifying_ops(index):
            self.is_trusted = False
        self.values |= chained

    def _on_base_inputs(self, index: int, base: Values) -> Values:
        """The op's outputs on the base's inputs, or none if it is not a single op with a slice."""
        if not self.runner.can_isolate(index) or self._model.ops[index].subgraphs:
            return {}
        return self.runner.run_slice((index,), base, base, separate_state=True) or {}

    def _disagrees(self, index: int, isolated: Values, base: Values) -> bool:
        for output in isolated.keys() & base.keys():
            tolerance = partial(self._model.default_tolerance, (index,), output, base)
            tensor = self._model.tensors[output]
            if Check().judge(base[output], isolated[output], tensor, tolerance):
                return True
        return False
