"""Two models on the same inputs, layer by layer.

One model runs freely. The other, the more precise one, goes on from the first one's values at
every matched layer, so that each difference belongs to the layer at which it shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from litegauge.accuracy.backends import Side
from litegauge.accuracy.findings import OpRef
from litegauge.accuracy.job import Job, Variety
from litegauge.accuracy.ledger import Check, Evidence, Ledger
from litegauge.accuracy.matching import Layers, Twin
from litegauge.accuracy.noise import Noise, changed, converted, measured, stored_alike
from litegauge.accuracy.stepper import Cuts, Group, Stepper, Stretches, Values
from litegauge.accuracy.tolerances import Tolerance, amplifies
from litegauge.errors import RunError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.graph import ABSENT, Tensor
from litegauge.records import Notice
from litegauge.units import counted, dims, listed

_CLIPPING = 0.01


@dataclass
class _Link:
    """A tensor that both models compute. `row` is the first model's op that makes it."""

    row: int
    led: int  # Its index in the model that goes on from the other's values.
    free: int
    settled: bool
    matched: bool
    group: Group = ()
    noise: Noise | None = None


class _Pairing:
    def __init__(self, job: Job, twin: Twin, ours: Stepper, theirs: Stepper) -> None:
        self.job, self.twin, self.steppers = job, twin, (ours, theirs)
        self.swapped = _coarseness(twin.ours) > _coarseness(twin.theirs)
        self.led, self.free = (theirs, ours) if self.swapped else (ours, theirs)
        units = {a.position: _coarser(a.tensor, b.tensor) for a, b in twin.outputs}
        self.units = [units.get(port.position, port.tensor) for port in job.cuts.entry.outputs]
        label = twin.entry.model.name
        label += "" if theirs.target == ours.target else f" on {theirs.label}"
        self.ledger = Ledger(job.cuts.entry, label, self.units)
        self.sides = Side(job, ours), Side(replace(job, cuts=theirs.cuts), theirs)
        self.links: dict[int, _Link] = {}
        self._last: tuple[Values, Values] = {}, {}
        for index, place in twin.ops.items():
            self.ledger.rows[index].extra["other_index"] = place
            for a, b in zip(
                twin.ours.ops[index].outputs, twin.theirs.ops[place].outputs, strict=False
            ):
                self._link(a, b, twin.is_settled(index), True)
        for first, second in twin.outputs:
            known = self.links.get(
                twin.theirs.root(second.index) if self.swapped else twin.ours.root(first.index)
            )
            roots = twin.ours.root(first.index), twin.theirs.root(second.index)
            if known and (known.led, known.free) == (roots[::-1] if self.swapped else roots):
                known.settled = True
            else:
                self._link(first.index, second.index, True, False)

    def _link(self, ours: int, theirs: int, settled: bool, matched: bool) -> None:
        if ABSENT not in (ours, theirs) and ours in self.twin.ours.maker:
            led, free = (theirs, ours) if self.swapped else (ours, theirs)
            self.links[led] = _Link(self.twin.ours.maker[ours], led, free, settled, matched)

    def case(self, number: int, wholes: Sequence[Sequence[Array]]) -> None:
        for position, (a, b) in ((a.position, (a, b)) for a, b in self.twin.outputs):
            pair = (
                measured(w[p.position], p.tensor, self.units[position])
                for w, p in zip(wholes, (a, b), strict=True)
            )
            self.ledger.output(position, *pair)
        chains = [stepper.chain() for stepper in self.steppers]
        for side, whole, chain in zip(self.sides, wholes, chains, strict=True):
            side.check_graph(number, whole, chain, chain)
        unled, seen = chains[::-1] if self.swapped else chains
        values, computed, stretches = self.led.start(), {}, Stretches(self.led)
        tensors = self.led.cuts.subgraph.tensors
        self._last = computed, seen
        for index in range(len(self.led.cuts.ops)):
            made = self.led.step(index, values, unled, aside=True)
            values |= made
            computed.update(made)
            stretches.ran(index)
            links = [self.links[i] for i in made if i in self.links and self.links[i].free in seen]
            for link in links:
                link.group = stretches.of(link.led) or (index,)
            for link in [each for each in links if self._judge(each, number, values, unled)]:
                stored = converted(seen[link.free], self._free_tensor(link), tensors[link.led])
                values[link.led] = stored.reshape(made[link.led].shape)
                stretches.end(link.led)

    def _free_tensor(self, link: _Link) -> Tensor:
        return self.free.cuts.subgraph.tensors[link.free]

    def _judge(self, link: _Link, number: int, values: Values, unled: Values) -> bool:
        """Whether the two tensors stand for the same thing."""
        row, cuts = self.ledger.rows[link.row], self.led.cuts
        source, tensor = cuts.subgraph.tensors[link.led], self._free_tensor(link)
        exact, stored = measured(values[link.led], source, tensor), self._last[1][link.free]
        is_noisy = exact.size == stored.size and self._is_requantized(link)

        def allowed() -> Tolerance:
            usual = (
                Tolerance(float("inf"))
                if is_noisy
                else cuts.tolerance(link.group, link.led, values)
            )
            return self.job.tolerance or usual

        if not link.settled and not self._agrees(link, exact, stored, is_noisy, values):
            row.note = "it differs, but so do the ops after it"
            return False
        row.tensor = replace(tensor, name=row.tensor.name)
        row.inherited.add(measured(unled[link.led], source, tensor), exact)
        if is_noisy:
            link.noise = link.noise or self._noise(link)
            link.noise.add(exact, stored)
        if is_noisy and not self.job.tolerance:
            row.own.add(exact, stored)
        elif problem := row.own.judge(*self._ordered(exact, stored), row.tensor, allowed):
            self._fail(link, problem, self.job.place(number), allowed())
        return exact.size == stored.size

    def _ordered(self, led: Array, free: Array) -> tuple[Array, Array]:
        return (free, led) if self.swapped else (led, free)

    def _agrees(
        self, link: _Link, exact: Array, stored: Array, is_noisy: bool, values: Values
    ) -> bool:
        if is_noisy:
            (noise := self._noise(link)).add(exact, stored)
            return noise.is_crushed or not noise.problem()
        allowed = partial(self.led.cuts.tolerance, link.group, link.led, values)
        return not Check().judge(exact, stored, self._free_tensor(link), allowed)

    def _operands(self, link: _Link) -> list[list[Tensor]]:
        """What the op that makes the tensor reads and writes, as stored, in each model."""
        twin, found = self.twin, []
        for layers, tensor in zip(
            (twin.ours, twin.theirs),
            (link.free, link.led) if self.swapped else (link.led, link.free),
            strict=True,
        ):
            op = layers.ops[layers.maker[tensor]] if tensor in layers.maker else None
            sources = [layers.tensors[i] for i in layers.sources(op)] if op else []
            found.append(
                [layers.tensors[tensor], *sources, *(layers.constants(op).values() if op else ())]
            )
        return found

    def _is_requantized(self, link: _Link) -> bool:
        """Whether quantization noise, and not only a kernel's rounding, lies between the two."""
        ours, theirs = self._operands(link)
        if not all(each.quantized or dtypes.is_float(each.type) for each in (ours[0], theirs[0])):
            return False
        if not all(map(stored_alike, ours, theirs)):
            return True
        is_one_op = link.matched and len(self.led.cuts.expand(link.group)) == 1
        everything = range(len(self.free.cuts.ops))
        return not is_one_op and amplifies(self.free.cuts.expand(everything))

    def _noise(self, link: _Link) -> Noise:
        source, tensor = self.led.cuts.subgraph.tensors[link.led], self._free_tensor(link)
        bits = min(dtypes.bits(each.type) or 64 for side in self._operands(link) for each in side)
        step = tensor.quantized + source.quantized * source.scale / tensor.scale
        return Noise(tensor, bits, step)

    def _fail(self, link: _Link, problem: str, place: str, allowed: Tolerance) -> None:
        ledger, where = self.ledger, self.ledger.name(link.row)
        is_alone = link.matched and all(
            index == link.group[-1] or self.led.cuts.ops[index].name.endswith("QUANTIZE")
            for index in link.group
        )
        where += "" if is_alone else " or the unmatched ops before it"
        ledger.rows[link.row].own.failed = True
        evidence = partial(self._evidence, link, allowed)
        ledger.fail(link.row if link.matched else None, f"{where}{place}: {problem}", evidence)

    def _evidence(self, link: _Link, allowed: Tolerance) -> Evidence | None:
        """The free model's op, with what the other model makes of its inputs."""
        (computed, seen), cuts = self._last, self.free.cuts
        index = (self.twin.ours if self.swapped else self.twin.theirs).maker.get(link.free)
        if index is None or index in cuts.tied:
            return None
        source = self.led.cuts.subgraph.tensors[link.led]
        wanted = converted(computed[link.led], source, self._free_tensor(link))
        cut = cuts.get((index,), seen, seen)
        expected = [wanted if i == link.free else seen[i] for i in cut.outputs]
        limits = [allowed] * len(expected)
        return Evidence(cut.entry, cut.case(seen), expected, limits, self.free.target)

    def close(self) -> None:
        job, twin, ledger = self.job, self.twin, self.ledger
        links = [link for link in self.links.values() if ledger.rows[link.row].own.seen]
        for link in links if job.tolerance in (None, Tolerance()) else ():
            if problem := self._changed(link) or (link.noise and link.noise.problem()):
                self._fail(link, problem, "", Tolerance(float(self._free_tensor(link).quantized)))
        for side in self.sides:
            if found := side.ledger.finding:
                name, evidence = side.cuts.entry.model.name, side.ledger.evidence
                ledger.fail(None, f"{name} on {side.stepper.label}: {found}", lambda e=evidence: e)
            ledger.unlisted += side.ledger.graph
        noises = {link.row: link.noise for link in links if link.noise}
        for index, noise in noises.items():
            ledger.rows[index].extra |= {
                "snr_db": noise.snr_db,
                "clipped_share": noise.clipped_share,
            }
        for index in set(twin.ours.indices) - twin.ops.keys():
            ledger.rows[index].note = "no op of the other model matches it"
        for index in set(range(len(ledger.rows))) - set(twin.ours.indices):
            ledger.rows[index].note = "it only prepares a constant"
        left = sorted(set(twin.theirs.indices) - set(twin.ops.values()))
        job.close(
            ledger,
            self.steppers[1],
            ranking=sorted(noises, key=lambda index: noises[index].rank),
            unmatched_other=[OpRef(index, twin.theirs.ops[index].name) for index in left],
        )
        if clipping := [i for i, noise in noises.items() if noise.clipped_share >= _CLIPPING]:
            message = (
                f"{counted(len(clipping), 'layer')} clip {_CLIPPING:.0%} or more of their values: "
                f"{listed(map(ledger.name, clipping), 3)}. That matters if it happens on real data."
            )
            job.warnings.append(Notice("clipping", message))

    def _changed(self, link: _Link) -> str | None:
        if not (link.matched and link.settled and len(link.group) == 1):
            return None
        twin = self.twin
        ours = twin.ours.constants(twin.ours.ops[link.row])
        theirs = twin.theirs.constants(twin.theirs.ops[twin.ops[link.row]])
        problems = (
            changed(ours[position], theirs[position], requantized=link.noise is not None)
            for position in ours.keys() & theirs.keys()
        )
        return next((each for each in problems if each), None)


def _coarseness(layers: Layers) -> float:
    """The share of a model's activations that are quantized, weighted by their narrowness."""
    made = [layers.tensors[index] for index in layers.maker]
    return sum(t.quantized / (dtypes.bits(t.type) or 64) for t in made) / max(len(made), 1)


def _coarser(a: Tensor, b: Tensor) -> Tensor:
    return b if b.quantized or not a.quantized else a


def compare_models(job: Job, twin: Twin) -> None:
    cuts = Cuts(twin.entry, twin.shapes(job.feed.shapes), job.cuts.stateful)
    inputs = sorted(twin.inputs, key=lambda pair: pair[1].position)
    variety = Variety(job.cuts.entry.outputs)
    for target in job.targets:
        with Stepper(job.base, job.cuts) as ours, Stepper(target, cuts) as theirs:
            pairing, number = _Pairing(job, twin, ours, theirs), 0
            try:
                for number, case in job.cases():
                    given = [
                        converted(case[a.position], a.tensor, b.tensor).reshape(shape)
                        for (a, b), shape in zip(inputs, cuts.shapes, strict=True)
                    ]
                    culprit, wholes = ours, [ours.whole(case)]
                    culprit = theirs
                    wholes.append(theirs.whole(given))
                    if not (ours.cut_short or theirs.cut_short):
                        variety.add(wholes[0])
                        pairing.case(number, wholes)
                ours.worker.close()
                culprit = theirs
                theirs.worker.close()
            except RunError as error:
                is_theirs = error.message.startswith(theirs.label) and culprit is theirs
                message = f"{(cuts if is_theirs else job.cuts).entry.model.name}: {error.message}"
                if not is_theirs or (theirs.worker.alive and not number):
                    failed = theirs if is_theirs else ours
                    raise job.base_failed(failed, RunError(message, error.hint), number) from None
                pairing.ledger.crashed = True
                pairing.ledger.fail(None, message + job.place(number), lambda: None)
        if pairing.ledger.crashed or any(row.own.seen for row in pairing.ledger.rows):
            pairing.close()
    for layers, paired in zip(
        (twin.ours, twin.theirs), zip(*twin.outputs, strict=True), strict=False
    ):
        if left := [
            f"{p} ({dims(p.tensor.shape)})" for p in layers.entry.outputs if p not in paired
        ]:
            message = f"Only {layers.entry.model.name} has {listed(left)}."
            job.warnings.append(Notice("not-compared", message))
    job.warnings += variety.warnings(job.feed)
