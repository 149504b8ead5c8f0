"""Two models on the same inputs, layer by layer.

One model runs freely. The other goes on from the first one's values at every matched layer, so
that each difference belongs to the layer at which it shows.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from litegauge.accuracy.diff.input_check import Variety
from litegauge.accuracy.diff.job import Job
from litegauge.accuracy.diff.recorder import Evidence, Ledger
from litegauge.accuracy.diff.result import UNMATCHED, OpRef
from litegauge.accuracy.diff.slice_cache import Cuts, Stretches, Values
from litegauge.accuracy.diff.stepper import Stepper
from litegauge.accuracy.diff.vs_backends import Side
from litegauge.accuracy.diff.vs_model.op_matching import Twin
from litegauge.accuracy.diff.vs_model.quantization_noise import converted, measured
from litegauge.accuracy.diff.vs_model.tensor_pairs import Link, find_links, is_swapped
from litegauge.errors import RunError, reworded
from litegauge.model.dtypes import Array
from litegauge.numerics.check import Check
from litegauge.numerics.op_families import amplifies
from litegauge.numerics.tolerance import Tolerance
from litegauge.results.records import Notice
from litegauge.units import counted, listed

_CLIPPING = 0.01


class _Pairing:
    def __init__(self, job: Job, twin: Twin, ours: Stepper, theirs: Stepper) -> None:
        self.job, self.twin, self.steppers = job, twin, (ours, theirs)
        self.links, self.swapped = find_links(twin), is_swapped(twin)
        self.led, self.free = (theirs, ours) if self.swapped else (ours, theirs)
        self.sides = Side(job, ours), Side(replace(job, cuts=theirs.cuts), theirs)
        # An output's error is in steps if either model quantizes it.
        units = {a.position: b.tensor for a, b in twin.outputs if b.tensor.quantized}
        self.units = [units.get(port.position, port.tensor) for port in job.cuts.entry.outputs]
        label = twin.entry.model.name + f" on {theirs.label}" * (theirs.config != ours.config)
        self.ledger = Ledger(job.cuts.entry, label, self.units)
        self._amplifies = amplifies(self.free.cuts.expand(range(len(self.free.cuts.ops))))
        self._computed: Values = {}  # In the latest case: by the led model's ops,
        self._seen: Values = {}  # and by the free model.

    def case(self, number: int, ours: Sequence[Array], theirs: Sequence[Array]) -> None:
        """Judge the case that both steppers have begun, and in which they gave these outputs."""
        for a, b in self.twin.outputs:
            unit = self.units[a.position]
            base = measured(ours[a.position], a.tensor, unit)
            self.ledger.output(a.position, base, measured(theirs[b.position], b.tensor, unit))
        chains = [stepper.chain() for stepper in self.steppers]
        for side, whole, chain in zip(self.sides, (ours, theirs), chains, strict=True):
            side.check_graph(number, whole, chain, chain)
        unled, self._seen = chains[::-1] if self.swapped else chains
        values, stretches = self.led.start(), Stretches(self.led.cuts, self.led.refused)
        for index in range(len(self.led.cuts.ops)):
            made = self.led.step(index, values, unled, aside=True)
            values |= made
            self._computed |= made
            stretches.ran(index)
            for link in (self.links[i] for i in made if i in self.links):
                led, free = link.led, link.free
                link.group = stretches.of(led.index) or (index,)
                if free.index in self._seen and self._judge(link, number, values, unled):
                    stored = converted(self._seen[free.index], free.tensor, led.tensor)
                    values[led.index] = stored.reshape(made[led.index].shape)
                    stretches.end(led.index)

    def _judge(self, link: Link, number: int, values: Values, unled: Values) -> bool:
        """Count one case, and say whether the led model can go on from the free one's values."""
        row, led, free = self.ledger.rows[link.row], link.led, link.free
        exact, stored = measured(values[led.index], led.tensor, free.tensor), self._seen[free.index]
        is_noisy = exact.size == stored.size and self._is_noisy(link)
        usual = partial(self.led.cuts.tolerance, link.group, led.index, values)
        if not link.settled:
            if is_noisy:
                (trial := link.new_noise()).add(exact, stored)
                agrees = trial.is_crushed or not trial.problem()
            else:
                agrees = not Check().judge(exact, stored, free.tensor, usual)
            if not agrees:
                row.note = "it differs, but so do the ops after it"
                return False
        row.tensor = replace(free.tensor, name=row.tensor.name)
        row.inherited.add(measured(unled[led.index], led.tensor, free.tensor), exact)
        if is_noisy:
            link.noise = link.noise or link.new_noise()
            link.noise.add(exact, stored)
        first, second = (stored, exact) if self.swapped else (exact, stored)
        if is_noisy and not self.job.tolerance:
            row.own.add(first, second)
        elif found := row.own.judge(
            first, second, row.tensor, lambda: self.job.tolerance or usual()
        ):
            self._fail(link, f"{self.job.place(number)}: {found}", self.job.tolerance or usual())
        return exact.size == stored.size

    def _is_noisy(self, link: Link) -> bool:
        """Whether quantization noise, and not only one kernel's rounding, lies between the ends."""
        is_one_op = link.matched and len(self.led.cuts.expand(link.group)) == 1
        return link.is_numeric and (link.is_requantized or (self._amplifies and not is_one_op))

    def _is_alone(self, link: Link) -> bool:
        layers = self.twin.theirs if self.swapped else self.twin.ours
        return link.matched and all(map(layers.is_conversion, link.group[:-1]))

    def _fail(self, link: Link, problem: str, allowed: Tolerance) -> None:
        where = self.ledger.name(link.row)
        where += "" if self._is_alone(link) else " or the unmatched ops before it"
        self.ledger.rows[link.row].own.failed = True
        evidence = partial(self._evidence, link, allowed)
        self.ledger.fail(link.row if link.matched else None, where + problem, evidence)

    def _evidence(self, link: Link, allowed: Tolerance) -> Evidence | None:
        """The free model's op, with what the led model makes of its inputs."""
        led, free, seen = link.led, link.free, self._seen
        if free.op is None or free.op in self.free.cuts.tied:
            return None
        wanted = converted(self._computed[led.index], led.tensor, free.tensor)
        cut = self.free.cuts.get((free.op,), seen, seen)
        expected = [wanted if i == free.index else seen[i] for i in cut.outputs]
        limits = [allowed] * len(expected)
        return Evidence(cut.entry, cut.case(seen), expected, limits, self.free.config)

    def close(self) -> None:
        job, twin, ledger = self.job, self.twin, self.ledger
        links = [link for link in self.links.values() if ledger.rows[link.row].own.seen]
        for link in links if job.tolerance in (None, Tolerance()) else ():
            problem = link.changed_constant() if link.settled and self._is_alone(link) else None
            if problem := problem or (link.noise.problem() if link.noise else None):
                self._fail(link, f": {problem}", Tolerance(float(link.free.tensor.quantized)))
        for side in self.sides:
            ledger.absorb(side.ledger, f"{side.cuts.entry.model.name} on {side.stepper.label}")
        for index, row in enumerate(ledger.rows):
            row.extra["other_index"] = twin.ops.get(index)
            if index not in twin.ops:
                row.note = "it prepares a constant" if job.cuts.is_folded(index) else UNMATCHED
        noises = {link.row: link.noise for link in links if link.noise}
        for index, noise in noises.items():
            ledger.rows[index].extra.update(snr_db=noise.snr_db, clipped_share=noise.clipped_share)
        ranking = sorted(noises, key=lambda index: (noises[index].rank, index))
        left = sorted(set(twin.theirs.indices) - set(twin.ops.values()))
        unmatched = [OpRef(index, twin.theirs.ops[index].name) for index in left]
        job.close(ledger, self.steppers[1], ranking=ranking, unmatched_other=unmatched)
        if clipping := [i for i in ranking if noises[i].clipped_share >= _CLIPPING]:
            message = (
                f"{_CLIPPING:.0%} or more of the values clip in {counted(len(clipping), 'layer')}: "
                f"{listed(map(ledger.name, clipping), 3)}. That matters if it happens on real data."
            )
            job.warnings.append(Notice("clipping", message))


def compare_models(job: Job, twin: Twin) -> None:
    cuts = Cuts(twin.entry, twin.shapes(job.feed.shapes), job.cuts.stateful)
    for config in job.configs:
        variety = Variety(job.cuts.entry.outputs)
        with Stepper(job.base, job.cuts) as ours, Stepper(config, cuts) as theirs:
            pairing = _Pairing(job, twin, ours, theirs)
            _run_cases(job, pairing, variety)
        if pairing.ledger.crashed or any(row.own.seen for row in pairing.ledger.rows):
            pairing.close()
    for side, layers in enumerate((twin.ours, twin.theirs)):
        paired = {pair[side].position for pair in twin.outputs}
        if left := [port for port in layers.entry.outputs if port.position not in paired]:
            message = f"Only {layers.entry.model.name} has {listed(left)}."
            job.warnings.append(Notice("not-compared", message))
    job.warnings += variety.warnings(job.feed)


def _run_cases(job: Job, pairing: _Pairing, variety: Variety) -> None:
    ours, theirs = pairing.steppers
    inputs = sorted(pairing.twin.inputs, key=lambda pair: pair[1].position)
    number, speaker = 0, ours
    try:
        for number, case in job.cases():
            given = [
                converted(case[a.position], a.tensor, b.tensor).reshape(shape)
                for (a, b), shape in zip(inputs, theirs.cuts.shapes, strict=True)
            ]
            first = (speaker := ours).whole(case)
            second = (speaker := theirs).whole(given)
            if not (ours.cut_short or theirs.cut_short):
                variety.add(first)
                pairing.case(number, first, second)
        (speaker := ours).session.close()
        (speaker := theirs).session.close()
    except RunError as error:
        speaker = ours if theirs.session.alive and not ours.session.alive else speaker
        message = f"{speaker.cuts.entry.model.name}: {error.message}"
        if speaker is ours or (theirs.session.alive and not number) or not theirs.host:
            raise job.base_failed(speaker, reworded(error, message), number) from None
        pairing.ledger.crashed = True
        pairing.ledger.fail(None, error.message + job.place(number), lambda: None)
        theirs.session.kill()
