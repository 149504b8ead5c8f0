"""Check the tensors that a device dumped, each against what its inputs in the dump should give."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np

from litegauge.accuracy.diff.input_check import Variety
from litegauge.accuracy.diff.job import Job
from litegauge.accuracy.diff.recorder import Evidence, Ledger
from litegauge.accuracy.diff.slice_cache import Group, Stretches, Values
from litegauge.accuracy.diff.stepper import Stepper
from litegauge.accuracy.diff.vs_backends import same
from litegauge.accuracy.diff.vs_dump.dump import Dump
from litegauge.errors import LitegaugeError, RunError
from litegauge.model.dtypes import Array
from litegauge.numerics.check import Check
from litegauge.numerics.distance import distance
from litegauge.numerics.op_families import amplifies
from litegauge.numerics.tolerance import Tolerance
from litegauge.numerics.verdicts import amount, error_unit
from litegauge.units import counted


class _Peer:
    """Another runtime on the same steps: it shows how far rounding can carry a value."""

    def __init__(self, stepper: Stepper) -> None:
        self.stepper = stepper
        self.values: Values = {}
        self.trusted = True  # Each of its ops agrees with the base's.
        self.equal = True  # It gives what the dump holds.

    def step(self, index: int, base: Values) -> None:
        stepper, cuts = self.stepper, self.stepper.cuts
        made = own = stepper.step(index, self.values, base)
        if not all(same(self.values.get(i), base.get(i)) for i in cuts.ops[index].inputs):
            can_ask = stepper.is_isolated(index) and not cuts.ops[index].subgraphs
            own = (can_ask and stepper.alone((index,), base, base, aside=True)) or {}
        for output in own.keys() & base.keys():
            allowed = partial(cuts.tolerance, (index,), output, base)
            tensor = cuts.subgraph.tensors[output]
            problem = Check().judge(base[output], own[output], tensor, allowed)
            self.trusted &= not problem or amplifies(cuts.slicer.inside(index))
        self.values |= made


def compare_dump(job: Job, dump: Dump) -> None:
    entry = job.cuts.entry
    ledger, variety = Ledger(entry, dump.label), Variety(entry.outputs)
    with ExitStack() as stack:
        base = stack.enter_context(Stepper(job.base, job.cuts))
        peers = [_Peer(Stepper(config, job.cuts)) for config in job.configs]
        for peer in peers:
            stack.callback(peer.stepper.session.kill)
        number = 0
        try:
            while number < job.feed.count:  # The dump may set the count.
                case = job.case(number)
                outputs, free = base.whole(case), base.chain()
                if not number:
                    dump.fit(free, job.feed)
                held = dump.case(number, free)
                peers = [peer for peer in peers if _begin(job, peer, case, held)]
                if not base.cut_short:
                    variety.add(outputs)
                    for port in (port for port in entry.outputs if port.index in held):
                        ledger.output(port.position, outputs[port.position], held[port.index])
                    _walk(job, ledger, base, peers, free, held, number)
                number += 1
            base.session.close()
        except RunError as error:
            raise job.base_failed(base, error, number % job.feed.count) from None
    for row in ledger.rows:
        row.note = row.note or (None if row.own.seen else "its output is not in the dump")
    if any(row.own.seen for row in ledger.rows):
        equal = [peer.stepper.label for peer in peers if peer.equal and peer.values]
        is_exact = all(row.own.verdict == "identical" for row in ledger.rows)
        job.close(ledger, None, equals=[job.base.label] * is_exact + equal)
    job.warnings += [*dump.warnings, *variety.warnings(job.feed)]


def _begin(job: Job, peer: _Peer, case: Sequence[Array], held: Values) -> bool:
    if not peer.stepper.session.alive:
        return False
    try:
        whole = peer.stepper.whole(case)
    except LitegaugeError as error:
        job.skip(peer.stepper, error)
        return False
    pairs = zip(job.cuts.entry.outputs, whole, strict=True)
    peer.equal &= all(same(held[p.index].ravel(), v.ravel()) for p, v in pairs if p.index in held)
    peer.values = peer.stepper.start()
    return True


def _walk(
    job: Job,
    ledger: Ledger,
    base: Stepper,
    peers: list[_Peer],
    free: Values,
    held: Values,
    number: int,
) -> None:
    """Step through the model, and go on from the dump's values wherever it has them."""
    cuts, values, stretches = job.cuts, base.start(), Stretches(job.cuts, base.refused)
    finals = {port.index for port in cuts.entry.outputs}
    for index in range(len(cuts.ops)):
        made = base.step(index, values, free, aside=True)
        values |= made
        stretches.ran(index)
        for peer in list(peers):
            try:
                peer.step(index, values)
            except RunError as error:
                job.skip(peer.stepper, error)
                peers.remove(peer)
        for output in (i for i in made if i in held):
            group, row = stretches.of(output) or (index,), ledger.rows[index]
            row.inherited.add(free[output], made[output])
            others = [peer.values[output] for peer in peers if peer.trusted]
            if problem := _judge(job, row.own, group, output, values, held[output], others):
                where = ledger.name(index)
                if len(group) > 1:
                    where += f" or the {counted(len(group) - 1, 'op')} before it"
                blamed = None if len(group) > 1 and output in finals else index
                evidence = partial(_evidence, job, group, values)
                ledger.fail(blamed, f"{where}{job.place(number)}: {problem}", evidence)
            if len(group) > 1:
                row.note = f"its own error is that of {len(group):,} ops in a row"
            for peer in peers:
                peer.equal &= output in finals or same(peer.values[output], held[output])
                peer.values[output] = held[output]
        for output in (i for i in made if i in held):
            values[output] = held[output]
            stretches.end(output)


def _judge(
    job: Job, check: Check, group: Group, output: int, base: Values, held: Array, peers: list[Array]
) -> str | None:
    tensor, computed = job.cuts.subgraph.tensors[output], base[output]
    usual = partial(job.cuts.tolerance, group, output, base)
    if job.tolerance or len(job.cuts.expand(group)) == 1 or computed.size != held.size:
        return check.judge(computed, held, tensor, lambda: job.tolerance or usual())
    if check.add(computed, held) is None:
        return None
    # Rounding adds up over several ops, by as much as the runtimes here differ among themselves.
    known = [computed, *(each for each in peers if each.size == computed.size)]
    nearest = min(known, key=lambda each: distance(each, held).max())
    apart = [np.nan_to_num(distance(computed, each), posinf=0) for each in known]
    spread = float(max(gaps.max() for gaps in apart))
    widest = max(int(np.count_nonzero(gaps)) for gaps in apart)
    # But it touches many elements: a few wrong ones among exact ones are a fault.
    touched = np.count_nonzero(distance(nearest, held) > (0 if tensor.quantized else usual().atol))
    is_diffuse = int(touched) >= max(min(2, widest), widest / 4)
    allowed = Tolerance(usual().atol + spread * is_diffuse)
    check.tolerance = max(check.tolerance or 0, allowed.atol)
    if not (problem := Check().judge(nearest, held, tensor, lambda: allowed)):
        return None
    check.failed = True
    among = amount(spread, error_unit(tensor))
    return f"{problem} (the nearest of {counted(len(known), 'runtime')}, which differ by {among})"


def _evidence(job: Job, group: Group, values: Values) -> Evidence | None:
    cuts = job.cuts
    if set(group) & set(cuts.tied):
        return None
    cut = cuts.slicer.cut(group, values)
    limits = [job.tolerance or cuts.tolerance(group, output, values) for output in cut.outputs]
    return Evidence(cut.entry, cut.case(values), [values[i] for i in cut.outputs], limits, job.base)
