"""Judge a second model against a first: their outputs, their graphs and each pair of tensors."""

from collections.abc import Sequence
from functools import partial

from litegauge.accuracy.diff.graph_check import GraphCheck
from litegauge.accuracy.diff.mode import Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.recorder import FailingCase, Recorder, Recording
from litegauge.accuracy.diff.result import UNMATCHED
from litegauge.accuracy.diff.resync import ResyncedRun
from litegauge.accuracy.diff.sliced_model import Values
from litegauge.accuracy.diff.vs_model.layer_check import LayerCheck, LayerMismatch
from litegauge.accuracy.diff.vs_model.layer_faults import find_layer_faults
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.accuracy.diff.vs_model.requantized.noise import NOTABLE_CLIPPING, QuantizationNoise
from litegauge.accuracy.diff.vs_model.shared_inputs import SharedInputs
from litegauge.accuracy.diff.vs_model.tensor_pairs import TensorPair, find_tensor_pairs
from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.model.storage import in_units_of, stored_as
from litegauge.numerics.op_families import amplifies
from litegauge.numerics.tolerance import Tolerance
from litegauge.results.records import Notice
from litegauge.units import counted, listed


class ModelCheck:
    """The comparison of two models, each in its own runner, over all cases."""

    def __init__(self, setup: Setup, pair: ModelPair, first: OpRunner, second: OpRunner) -> None:
        self.first = first
        self.second = second
        self._setup = setup
        self._pair = pair
        self._precise = first if pair.is_first_precise else second
        self._coarse = second if pair.is_first_precise else first

        label = second.model.name
        if second.config != first.config:
            label += f" on {second.label}"
        self._output_units = pair.output_units()
        self._recorder = Recorder(first.model.entry, label, self._output_units)
        self._first_graph_check = _graph_check(setup, first)
        self._second_graph_check = _graph_check(setup, second)

        self._inputs = SharedInputs(pair)

        coarse_amplifies = amplifies(self._coarse.model.all_ops())
        # By the precise model's tensor index.
        self._layers = {
            tensors.precise.index: LayerCheck(
                tensors,
                self._recorder.ops[tensors.first_op],
                self._precise.model,
                setup.user_tolerance,
                is_first_precise=pair.is_first_precise,
                coarse_amplifies=coarse_amplifies,
                in_float16=first.config.is_float16 or second.config.is_float16,
            )
            for tensors in find_tensor_pairs(pair)
        }
        # The latest case, for a reproducer: the coarse model's activations, and what the precise
        # model's ops made of them.
        self._coarse_values: Values = {}
        self._precise_values: Values = {}

    @property
    def has_results(self) -> bool:
        """Whether there is anything to report: a layer that was compared, or a crash."""
        return self._recorder.has_checked_ops or self._recorder.crashed

    def add_outputs(self, first_outputs: Sequence[Array], second_outputs: Sequence[Array]) -> None:
        """Count one case of the unchanged models' outputs, end to end."""
        for first, second in self._pair.outputs:
            unit = self._output_units[first.position]
            base = in_units_of(first_outputs[first.position], first.tensor, unit)
            test = in_units_of(second_outputs[second.position], second.tensor, unit)
            self._recorder.add_output(first, base, test)

    def judge_case(self, first_run: CaseRun, second_run: CaseRun) -> None:
        """Judge the graphs and the layers in the case that both runners have just run."""
        self._inputs.add(first_run.inputs)
        self._first_graph_check.judge(first_run)
        self._second_graph_check.judge(second_run)
        if self._pair.is_first_precise:
            self._judge_layers(precise_run=first_run, coarse_run=second_run)
        else:
            self._judge_layers(precise_run=second_run, coarse_run=first_run)

    def record_failure(self, error: RunError, number: int) -> None:
        """Record that the second model crashed, hung or failed in that case, and end its run."""
        self._recorder.record_crash(None, error.message + self._setup.in_case(number))
        self.second.session.kill()

    def finish(self) -> Recording:
        """Judge what needs all the cases, and make the comparison."""
        # A tolerance of the user's replaces these checks, but --strict leaves them in place.
        if self._setup.user_tolerance in (None, Tolerance()):
            self._record_layer_faults()
        input_misfit = self._pair.input_change() or self._inputs.problem()
        if input_misfit:
            self._recorder.record_misfit(input_misfit, precedes_ops=True)
        output_misfit = self._pair.output_change()
        if output_misfit:
            self._recorder.record_misfit(output_misfit, precedes_ops=False)
        self._recorder.include_graph_checks(self._first_graph_check.recorder)
        self._recorder.include_graph_checks(self._second_graph_check.recorder)

        noise_by_op = self._noise_by_op()
        for index, totals in enumerate(self._recorder.ops):
            totals.other_index = self._pair.matched_ops.get(index)
            if totals.other_index is None:
                is_folded = self.first.model.is_folded(index)
                totals.note = "it prepares a constant" if is_folded else UNMATCHED
            if index in noise_by_op:
                totals.snr_db = noise_by_op[index].snr_db
                totals.clipped_share = noise_by_op[index].clipped_share
        return self._recorder.finish(
            backend=self.second.config.backend,
            machine=self.second.machine,
            ranking=list(noise_by_op),
            unmatched_other=self._pair.unmatched_second_ops(),
        )

    def warnings(self) -> list[Notice]:
        """Warnings of the inputs and the layers in which many values clip."""
        return [*self._inputs.warnings(), *self._clipping_warnings()]

    def _clipping_warnings(self) -> list[Notice]:
        clipping = [
            self._recorder.op_label(index)
            for index, noise in self._noise_by_op().items()
            if noise.clipped_share >= NOTABLE_CLIPPING
        ]
        if not clipping:
            return []
        message = (
            f"{NOTABLE_CLIPPING:.0%} or more of the values clip in "
            f"{counted(len(clipping), 'layer')}: {listed(clipping, 3)}. "
            "That matters if it happens on real data."
        )
        return [Notice("clipping", message)]

    def _judge_layers(self, precise_run: CaseRun, coarse_run: CaseRun) -> None:
        self._coarse_values = coarse_run.activations
        run = ResyncedRun(self._precise, precise_run.activations)
        self._inputs.resync(run, coarse_run.activations)
        for _, outputs in run.steps():
            self._precise_values |= outputs
            for output in outputs:
                if output not in self._layers:
                    continue
                layer = self._layers[output]
                mismatch = layer.judge_and_resync(run, coarse_run.activations)
                if mismatch:
                    self._record(layer, mismatch, self._setup.in_case(precise_run.number))

    def _record_layer_faults(self) -> None:
        recorder = self._recorder
        is_real_data = all(each.source == "given" for each in self._setup.feed.inputs)
        faults = find_layer_faults(
            self._pair, self._layers, recorder.op_label, is_real_data=is_real_data
        )
        for layer, mismatch in faults:
            recorder.ops[layer.tensors.first_op].own.failed = True
            self._record(layer, mismatch)

    def _record(self, layer: LayerCheck, mismatch: LayerMismatch, in_case: str = "") -> None:
        tensors = layer.tensors
        where = self._recorder.op_label(tensors.first_op)
        if not layer.is_one_layer:
            where += " or the unmatched ops before it"
        blamed = tensors.first_op if tensors.has_matched_ops else None
        failing_case = partial(self._failing_slice, tensors, mismatch.tolerance)
        self._recorder.record_mismatch(
            blamed, f"{where}{in_case}: {mismatch.problem}", failing_case
        )

    def _failing_slice(self, tensors: TensorPair, tolerance: Tolerance) -> FailingCase | None:
        """The coarse model's op, which should give what the precise model makes of its inputs."""
        precise = tensors.precise
        coarse = tensors.coarse
        model = self._coarse.model
        if coarse.op is None or coarse.op in model.inseparable_ops:
            return None
        values = self._coarse_values
        piece = model.slice_for((coarse.op,), values, values)
        wanted = stored_as(self._precise_values[precise.index], precise.tensor, coarse.tensor)
        return FailingCase(
            entry=piece.entry,
            inputs=piece.case(values),
            expected=[wanted if i == coarse.index else values[i] for i in piece.outputs],
            tolerances=[tolerance for _ in piece.outputs],
            config=self._coarse.config,
        )

    def _noise_by_op(self) -> dict[int, QuantizationNoise]:
        """The noise of each op that the models quantize differently, from the worst."""
        layers = self._layers.values()
        found = {layer.tensors.first_op: layer.noise for layer in layers if layer.noise}
        ranking = sorted(found, key=lambda index: (found[index].rank, index))
        return {index: found[index] for index in ranking}


def _graph_check(setup: Setup, runner: OpRunner) -> GraphCheck:
    recorder = Recorder(runner.model.entry, f"{runner.model.name} on {runner.label}")
    return GraphCheck(setup, runner, recorder)
