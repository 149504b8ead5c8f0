"""Judge each dumped tensor against what the dumped tensors before it should give."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from litegauge.accuracy.diff.mode import Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.recorder import FailingCase, Recorder, Recording
from litegauge.accuracy.diff.resync import ResyncedRun
from litegauge.accuracy.diff.sliced_model import OpGroup, Values
from litegauge.accuracy.diff.vs_dump.other_backends import OtherBackends
from litegauge.model.dtypes import Array
from litegauge.model.graph import Tensor
from litegauge.numerics.check import Check
from litegauge.numerics.distance import distance
from litegauge.numerics.tolerance import Tolerance
from litegauge.numerics.verdicts import amount, error_unit
from litegauge.units import counted

# To pass as rounding, an error must touch this share of the elements that differ between backends,
_DIFFUSE_SHARE = 0.25
_DIFFUSE_COUNT = 2  # and at least this many, unless fewer differ between them.


class DumpCheck:
    """The comparison of a dump, named `label`, with the base, over all cases."""

    def __init__(self, setup: Setup, label: str, base: OpRunner, others: OtherBackends) -> None:
        self._setup = setup
        self._model = setup.model
        self._base = base
        self._tolerance = partial(setup.tolerance, in_float16=base.config.is_float16)
        self._others = others
        self._recorder = Recorder(setup.model.entry, label)

    @property
    def has_results(self) -> bool:
        """Whether any dumped tensor was compared."""
        return self._recorder.has_checked_ops

    def run_case(self, base_run: CaseRun, dumped: Values) -> None:
        """Judge the dumped tensors of the case that the base has just run."""
        # The others run every case, so that their state keeps up with the base's.
        self._others.begin_case(base_run.inputs, dumped)
        if self._base.cut_short:
            return
        for port in self._model.entry.outputs:
            if port.index in dumped:
                self._recorder.add_output(port, base_run.outputs[port.position], dumped[port.index])
        run = ResyncedRun(self._base, base_run.activations)
        for index, outputs in run.steps():
            self._others.run_op(index, run.values)
            dumped_outputs = [output for output in outputs if output in dumped]
            for output in dumped_outputs:
                self._check_tensor(run, index, output, dumped[output], base_run.number)
            for output in dumped_outputs:
                run.resync(output, dumped[output])
                self._others.resync(output, dumped[output])

    def finish(self) -> Recording:
        """Make the comparison."""
        ops = self._recorder.ops
        for totals in ops:
            if not totals.own.seen:
                totals.note = "its output is not in the dump"
        equals = self._others.equal_to_dump()
        if all(totals.own.verdict == "identical" for totals in ops):
            equals.insert(0, self._base.label)
        machine = self._base.machine if self._base.config.uses_gpu else None
        return self._recorder.finish(equals=equals, machine=machine)

    def _check_tensor(
        self, run: ResyncedRun, index: int, output: int, dumped: Array, number: int
    ) -> None:
        """Judge one dumped output of the op `index`, and record what is wrong with it."""
        ops = run.ops_since_resync(output)
        totals = self._recorder.ops[index]
        totals.inherited.add(run.plain_run[output], run.values[output])
        if len(ops) > 1:
            totals.note = f"its own error is that of {len(ops):,} ops in a row"
        problem = self._judge(totals.own, ops, output, run.values, dumped)
        if not problem:
            return
        where = self._recorder.op_label(index)
        blamed: int | None = index
        if len(ops) > 1:
            where += f" or the {counted(len(ops) - 1, 'op')} before it"
            # A wrong output of the model, after several ops, says nothing of the last of them.
            if any(port.index == output for port in self._model.entry.outputs):
                blamed = None
        finding = f"{where}{self._setup.in_case(number)}: {problem}"
        self._recorder.record_mismatch(
            blamed, finding, partial(self._failing_slice, ops, run.values)
        )

    def _judge(
        self, check: Check, ops: OpGroup, output: int, base: Values, dumped: Array
    ) -> str | None:
        """Count a tensor that `ops` compute in `check`, and say what is wrong with it, if any."""
        tensor = self._model.tensors[output]
        computed = base[output]
        tolerance = partial(self._tolerance, ops, output, base)
        is_one_op = len(self._model.with_called_ops(ops)) == 1
        if self._setup.user_tolerance or is_one_op or computed.size != dumped.size:
            return check.judge(computed, dumped, tensor, tolerance)

        if check.add(computed, dumped) is None:
            return None
        others = [each for each in self._others.trusted_values(output) if each.size == dumped.size]
        drift = _Drift(computed, others)
        nearest = drift.nearest_to(dumped)
        allowed = drift.widened(tolerance(), tensor, distance(nearest, dumped))
        check.tolerance = max(check.tolerance or 0, allowed.atol)
        problem = Check().judge(nearest, dumped, tensor, lambda: allowed)
        if not problem:
            return None
        check.failed = True
        backends = counted(1 + len(others), "runtime")
        spread = amount(drift.spread, error_unit(tensor))
        return f"{problem} (the nearest of {backends}, which differ by {spread})"

    def _failing_slice(self, ops: OpGroup, base: Values) -> FailingCase | None:
        if not set(ops).isdisjoint(self._model.inseparable_ops):
            return None
        piece = self._model.slicer.slice_of(ops, base)
        return FailingCase(
            entry=piece.entry,
            inputs=piece.case(base),
            expected=[base[output] for output in piece.outputs],
            tolerances=[self._tolerance(ops, output, base) for output in piece.outputs],
            config=self._base.config,
        )


class _Drift:
    """How far rounding has carried a tensor on correct backends from the base's values."""

    def __init__(self, base: Array, others: Sequence[Array]) -> None:
        self._all_values = [base, *others]
        gaps = [np.nan_to_num(distance(base, values), posinf=0) for values in self._all_values]
        self.spread = float(max(each.max() for each in gaps))
        self._most_differing = max(int(np.count_nonzero(each)) for each in gaps)

    def nearest_to(self, dumped: Array) -> Array:
        """The values of the backend whose largest difference from the dump is the least."""
        return min(self._all_values, key=lambda values: distance(values, dumped).max())

    def widened(self, default: Tolerance, tensor: Tensor, gaps: Array) -> Tolerance:
        """Add the spread to a tolerance, if the dump's `gaps` look like accumulated rounding.

        That touches many elements. A few wrong ones among exact ones are a fault.
        """
        negligible = 0 if tensor.quantized else default.atol
        differing = int(np.count_nonzero(gaps > negligible))
        needed = max(
            min(_DIFFUSE_COUNT, self._most_differing), _DIFFUSE_SHARE * self._most_differing
        )
        extra = self.spread if differing >= needed else 0.0
        return Tolerance(default.atol + extra)
