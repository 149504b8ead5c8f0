"""Check on a real runtime that a version computes the very bytes that the user's model does.

A model's outputs say little by themselves, since noise drives them to their limits. So each
rewritten region is also checked at its end: within the whole model, and cut out of it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from litegauge.errors import RunError
from litegauge.micro.arena.offline_plan import read_plan, with_plan
from litegauge.micro.arena.placed_ops import Place
from litegauge.micro.fit.warnings import overlapping_tensors
from litegauge.micro.shrink.version import Rewrite, Version
from litegauge.micro.streaming import repeat_until_settled
from litegauge.model import dtypes, edit
from litegauge.model.dtypes import Array
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.model.graph import Operator, Tensor
from litegauge.progress import progress
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.protocol import Session
from litegauge.tensors.feed import Feed

# Shares of an input's range. Loud noise reaches every rounding, and quiet noise does not saturate.
_AMPLITUDES = (1, 1 / 4, 1 / 16, 1 / 64)
_FLOAT_RANGE = 8.0

_Outputs = list[list[bytes]]  # By case, then by output.


class FlatRegion(Exception):
    """No input moves the tensor `end` at the end of a region, so comparing it proves nothing."""

    def __init__(self, end: int, subject: str) -> None:
        super().__init__(f"{subject} is the same for every input, so it could not show a fault")
        self.end = end


def find_difference(version: Version, feed: Feed, config: RuntimeConfig) -> str | None:
    """Why the version cannot stand for the feed's own model, as a clause, or None if it can.

    Raises FlatRegion if that cannot be judged.
    """
    with open_session(config) as session:
        try:
            return next(_differences(session, version, feed), None)
        except RunError as error:
            raise feed.explain(error) from None


def _differences(session: Session, version: Version, feed: Feed) -> Iterator[str]:
    original = feed.entry.model
    for done, rewrite in enumerate(version.rewrites):
        progress("comparing", done, len(version.rewrites) + 1)
        yield from _differences_alone(session, original, version, rewrite)
    ends = [rewrite.output for rewrite in version.rewrites]
    before = _run(session, _with_outputs(original, ends), feed)
    if ends:
        new_ends = [version.new_index[index] for index in ends]
        after = _run(session, _with_outputs(version.model, new_ends), feed)
        for position, rewrite in enumerate(version.rewrites):
            if [case[position] for case in before] != [case[position] for case in after]:
                yield f"the tensor after op {rewrite.region.operators[-1]} changes"
    if [case[len(ends) :] for case in before] != _run(session, version.model, feed):
        yield (
            "the outputs change with the plan, so some op reads memory that nothing wrote for it, "
            "or leaves a part of its output unwritten"
        )
    # LiteRT ignores the plan, and on TFLite Micro an overlap may spare the values of a few cases.
    for name in overlapping_tensors(version.allocator):
        yield f"the plan puts '{name}' over a tensor that is still in use"


def _differences_alone(
    session: Session, original: Model, version: Version, rewrite: Rewrite
) -> Iterator[str]:
    """Feed noise straight to a region, where no earlier layer can flatten it."""
    old = _cut_out(original, rewrite.inputs, rewrite.output)
    new_inputs = [version.new_index[index] for index in rewrite.inputs]
    new = _cut_out(version.model, new_inputs, version.new_index[rewrite.output])
    rng = np.random.default_rng(0)
    ports = select(old).inputs
    cases = [[_noise(port.tensor, amplitude, rng) for port in ports] for amplitude in _AMPLITUDES]
    before = _run(session, old, cases)
    subject = f"the tensor after op {rewrite.region.operators[-1]}"
    if before != _run(session, new, cases):
        yield f"{subject} changes"
    if all(outputs == before[0] for outputs in before):
        raise FlatRegion(rewrite.output, subject)


def _run(session: Session, model: Model, cases: Iterable[list[Array]]) -> _Outputs:
    """The model keeps its state from one case to the next, as it does in firmware."""
    loaded = session.load(select(model))
    outputs = [
        [array.tobytes() for array in repeat_until_settled(loaded, case).outputs] for case in cases
    ]
    loaded.unload()
    return outputs


def _with_outputs(model: Model, indices: Sequence[int]) -> Model:
    """The model with more outputs before its own. They leave its plan, which would reuse them."""
    if not indices:
        return model
    main, *others = model.graph.subgraphs
    outputs = (*indices, *main.outputs)
    graph = replace(model.graph, subgraphs=(replace(main, outputs=outputs), *others))
    plan = dict(read_plan(graph) or {})
    for index in indices:
        plan.pop(Place(0, index), None)
    return with_plan(Model.from_graph(graph, model.name), plan)


def _cut_out(model: Model, inputs: Sequence[int], output: int) -> Model:
    """A model of the ops that compute one tensor from some others."""
    main = model.graph.subgraphs[0]
    wanted = {output}
    operators: list[Operator] = []
    for op in reversed(main.operators):
        if wanted.intersection(op.outputs):
            operators.insert(0, op)
            wanted.update(set(op.inputs).difference(inputs))
    tensors = {index: main.tensors[index] for index in edit.used_tensors(main, operators)}
    region = edit.compacted(tensors, operators, inputs, [output], main.name)
    return Model.from_graph(edit.rooted(model.graph, region), f"a region of {model.name}")


def _noise(tensor: Tensor, amplitude: float, rng: np.random.Generator) -> Array:
    values = rng.uniform(-amplitude, amplitude, tensor.shape)
    if dtypes.is_integer(tensor.type):
        low, high = dtypes.limits(tensor.type)
        values = np.clip(np.round(tensor.zero_point + values * (high - low)), low, high)
    else:
        values *= _FLOAT_RANGE
    return values.astype(dtypes.numpy_type(tensor.type))
