"""One model on several runtimes: each op's own error, what it inherits, and the whole graph."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np

from litegauge.accuracy.diff.input_check import Variety
from litegauge.accuracy.diff.job import Job
from litegauge.accuracy.diff.recorder import Evidence, Ledger
from litegauge.accuracy.diff.slice_cache import Group, Values
from litegauge.accuracy.diff.stepper import Stepper, first_failure
from litegauge.errors import RunError, UsageError, reworded
from litegauge.model.dtypes import Array
from litegauge.numerics.check import Check
from litegauge.numerics.op_families import amplifies
from litegauge.numerics.op_tolerances import for_graph
from litegauge.numerics.tolerance import Tolerance
from litegauge.results.records import Notice
from litegauge.units import counted, listed

_INSIDE = "the ops that it calls round many times, and it is further off than one op may be"
_RANDOM = "it draws random numbers without a seed"


class Side:
    """One runtime under test, judged case by case against the base's activations."""

    def __init__(self, job: Job, stepper: Stepper) -> None:
        self.job, self.stepper, self.cuts = job, stepper, job.cuts
        self.ledger = Ledger(job.cuts.entry, stepper.label)
        self.compared = False
        self._number = 0
        self._dropped: dict[int, str] = dict.fromkeys(job.cuts.random, _RANDOM)
        self._spread = [Check() for _ in job.cuts.entry.outputs]

    def case(self, number: int, whole: Sequence[Array], base: Values) -> None:
        """Judge the case that the stepper has begun, and in which it gave `whole`."""
        self._number, self.compared = number, True
        values, stepper, cuts = self.stepper.start(), self.stepper, self.cuts
        together = stepper.alone(cuts.tied, base, base) if cuts.tied else None
        for index, op in enumerate(cuts.ops):
            made = stepper.step(index, values, base)
            if cuts.is_folded(index):
                own = None if number or index in stepper.refused else made
            elif index in cuts.tied:
                own = together and {i: together[i] for i in op.outputs if i in together}
            elif not cuts.stateful and all(same(values.get(i), base.get(i)) for i in op.inputs):
                own = None if index in stepper.refused and stepper.untraceable else made
            else:
                own = stepper.alone((index,), base, base, aside=True)
            if own is not None and index not in self._dropped:
                self._judge(index, own, made, base)
            values |= made
        self.check_graph(number, whole, values, base)

    def _judge(self, index: int, own: Values, made: Values, base: Values) -> None:
        row, tensors = self.ledger.rows[index], self.cuts.subgraph.tensors
        row.own.seen |= not own  # An op that only writes state is checked by those that read it.
        for output in (i for i in own if i in base and i in made):
            row.inherited.add(own[output], made[output])
            allowed = partial(self._tolerance, index, output, base)
            sources = [base[i] for i in self.cuts.ops[index].inputs if i in base]
            values = _excused(base[output], own[output], sources)
            if not (problem := row.own.judge(base[output], values, tensors[output], allowed)):
                continue
            inside = self.cuts.slicer.inside(index)
            if not (self.job.tolerance or row.own.beyond_any_tolerance) and amplifies(inside):
                self._dropped[index], row.own = _INSIDE, Check()
                return
            finding = f"{self.ledger.name(index)}{self.job.place(self._number)}: {problem}"
            self.ledger.fail(index, finding, partial(self._evidence, index, base))

    def _tolerance(self, index: int, output: int, base: Values) -> Tolerance:
        return self.job.tolerance or self.cuts.tolerance((index,), output, base)

    def _evidence(self, index: int, base: Values) -> Evidence:
        group: Group = self.cuts.tied if index in self.cuts.tied else (index,)
        cut = self.cuts.get(group, base, base)
        makers = {output: op for op in group for output in self.cuts.ops[op].outputs}
        allowed = [self._tolerance(makers[output], output, base) for output in cut.outputs]
        expected = [base[output] for output in cut.outputs]
        return Evidence(cut.entry, cut.case(base), expected, allowed, self.stepper.config)

    def check_graph(self, number: int, whole: Sequence[Array], chain: Values, base: Values) -> None:
        """Compare the unchanged model's outputs with those of its ops chained together."""
        stepper, entry = self.stepper, self.cuts.entry
        if self.cuts.random or (stepper.untraceable and (stepper.refused or self.cuts.tied)):
            return
        pairs = list(zip(entry.outputs, whole, strict=True))
        expected = [chain.get(port.index, values) for port, values in pairs]

        def allowed(position: int) -> Tolerance:
            port = entry.outputs[position]
            ops = self.cuts.expand(range(len(self.cuts.ops)))
            spread = self._spread[position].max_error if stepper.fuses else None
            usual = for_graph(ops, port.tensor, expected[position], spread)
            return self.job.tolerance or usual

        def evidence() -> Evidence:
            limits = [allowed(position) for position in range(len(pairs))]
            case = [chain[port.index] for port in entry.inputs]
            return Evidence(entry, case, expected, limits, stepper.config)

        for position, (port, values) in enumerate(pairs):
            self._spread[position].add(base.get(port.index, values), expected[position])
            check, limit = self.ledger.graph[position], partial(allowed, position)
            if problem := check.judge(expected[position], values, port.tensor, limit):
                place = self.job.place(number)
                finding = f"the whole model differs from its own ops run one by one{place}"
                self.ledger.fail(None, f"{finding}: {problem}", evidence)

    def fail(self, error: RunError, case: Sequence[Array], base: Values) -> None:
        """Record that the runtime crashed, hung or failed where the base did not."""
        stepper, entry = self.stepper, self.cuts.entry
        fatal = not stepper.session.alive
        stepper.session.kill()
        index = first_failure(stepper.config, self.cuts, base, fatal=fatal) if base else None

        def evidence() -> Evidence | None:
            if index is not None:
                return self._evidence(index, base)
            expected = [base[port.index] for port in entry.outputs if port.index in base]
            limits = [Tolerance()] * len(expected)
            is_known = len(expected) == len(entry.outputs)
            return Evidence(entry, case, expected, limits, stepper.config) if is_known else None

        self.ledger.crashed = True
        place = "" if index is None else f"{self.ledger.name(index)}: "
        self.ledger.fail(index, place + error.message, evidence)
        if self.ledger.finding and error.message not in self.ledger.finding:
            self.ledger.finding += f"; then {error.message}"

    def close(self) -> None:
        notes = {i: f"alone, {error.message}" for i, error in self.stepper.refused.items()}
        notes |= self._dropped
        for index, row in enumerate(self.ledger.rows):
            row.note = notes.get(index)
        self.job.close(self.ledger, self.stepper)
        unchecked = [i for i, row in enumerate(self.ledger.rows) if not row.own.seen or row.note]
        if unchecked and not self.ledger.crashed:
            message = (
                f"{counted(len(unchecked), 'op')} could not be isolated on {self.stepper.label}, "
                f"so a fault there may go unseen: {listed(map(self.ledger.name, unchecked), 3)}. "
                f"For the first, {self.ledger.rows[unchecked[0]].note}."
            )
            self.job.warnings.append(Notice("not-isolated", message))


def _excused(base: Array, test: Array, inputs: Sequence[Array]) -> Array:
    """`test`, with the base's values wherever kernels are free to differ.

    Some clamp an infinity to the largest float, and some turn a NaN that they read into a number.
    """
    if base.dtype.kind != "f" or base.shape != test.shape or base.dtype != test.dtype:
        return test
    if np.isfinite(base).all() and np.isfinite(test).all() and not any(map(_has_nan, inputs)):
        return test
    top = np.finfo(base.dtype).max
    is_free = np.clip(base, -top, top) == np.clip(test, -top, top)
    return base if any(map(_has_nan, inputs)) else np.where(is_free, base, test)


def _has_nan(values: Array) -> bool:
    return values.dtype.kind == "f" and bool(np.isnan(values).any())


def same(a: Array | None, b: Array | None) -> bool:
    return a is b or (a is not None and b is not None and np.array_equal(a, b))


def compare_backends(job: Job) -> None:
    with ExitStack() as stack:
        base = stack.enter_context(Stepper(job.base, job.cuts))
        sides = [Side(job, stack.enter_context(Stepper(each, job.cuts))) for each in job.configs]
        itself, variety, active = Side(job, base), Variety(job.cuts.entry.outputs), list(sides)
        values: Values = {}
        for number, case in job.cases():
            try:
                outputs = base.whole(case)
                values = {} if base.cut_short else base.chain()
            except RunError as error:
                raise job.base_failed(base, error, number) from None
            if values:
                itself.check_graph(number, outputs, values, values)
                variety.add(outputs)
            for side in list(active):
                if not _run_case(side, number, case, outputs, values):
                    active.remove(side)
            if not active:
                break
        try:
            base.session.close()
        except RunError as error:
            raise job.base_failed(base, error, 0) from None
        for side in active:
            try:
                side.stepper.session.close()
            except RunError as error:
                side.fail(error, case, values)
    for side in sides:
        if side.ledger.crashed or side.compared:
            side.close()
    if itself.ledger.finding:
        job.close(itself.ledger, base)
    job.warnings += variety.warnings(job.feed)


def _is_refusal(stepper: Stepper, error: RunError) -> bool:
    """Whether the runtime cannot run the model at all. Some kernels say so only when invoked."""
    if not stepper.is_loaded or stepper.config.capabilities.runtime.checks_at_invoke:
        return True
    return error.kind in ("unsupported", "values")


def _run_case(
    side: Side, number: int, case: Sequence[Array], outputs: Sequence[Array], base: Values
) -> bool:
    """Whether the runtime can go on to the next case."""
    stepper, job = side.stepper, side.job
    try:
        stepper.session.ready()
    except UsageError as error:
        if job.required:
            raise
        job.skip(stepper, error)
        return False
    try:
        whole = stepper.whole(case)
        if base:
            for position, pair in enumerate(zip(outputs, whole, strict=True)):
                side.ledger.output(position, *pair)
            side.case(number, whole, base)
        return True
    except UsageError as error:
        job.skip(stepper, error)
    except RunError as error:
        if stepper.session.alive and not number and _is_refusal(stepper, error):
            job.skip(stepper, error)
        else:
            side.fail(
                reworded(error, error.message + job.place(number) * stepper.is_loaded), case, base
            )
    return False
