"""Invoke a model as firmware does: again and again, with its state kept, until it gives an output.

A streaming op, such as CIRCULAR_BUFFER, ends an invoke early until it has had enough input. A
model without one gives an output at the first invoke.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from litegauge.errors import RunError
from litegauge.model.dtypes import Array
from litegauge.model.graph import Subgraph
from litegauge.session.protocol import LoadedModel

MAX_INVOKES = 1_000  # That a model may take to give an output.


class Invoke(NamedTuple):
    """One invoke. If it ended early, `outputs` are whatever the output tensors held."""

    number: int  # From 0.
    inputs: list[Array]
    outputs: list[Array]


def invoke_until_output(
    loaded: LoadedModel, inputs_for: Callable[[int], list[Array]], *, subject: str = "the model"
) -> Iterator[Invoke]:
    """Yield each invoke, up to and including the first that runs to its end.

    Args:
        loaded: The model. It is not reset.
        inputs_for: Gives the inputs for an invoke, from the invoke's number.
        subject: What the error blames.

    Raises:
        RunError: An invoke failed, or all of `MAX_INVOKES` ended early.
    """
    for number in range(MAX_INVOKES):
        inputs = inputs_for(number)
        cut_short_before = loaded.cut_short
        (outputs,) = loaded.run([inputs], reset=False)
        is_complete = loaded.cut_short == cut_short_before
        yield Invoke(number, inputs, outputs)
        if is_complete:
            return
    raise RunError(f"{subject} gave no output in {MAX_INVOKES:,} invokes", phase="invoke")


def repeat_until_output(loaded: LoadedModel, case: list[Array]) -> Invoke:
    """Invoke on the same case until the model gives an output, and return that last invoke."""
    for invoke in invoke_until_output(loaded, lambda _: case):
        last = invoke
    return last


def circular_buffers(subgraph: Subgraph) -> list[int]:
    """The indices of the tensors in which CIRCULAR_BUFFER ops keep their last inputs, by op."""
    ops = [op for op in subgraph.operators if op.custom and op.name == "CIRCULAR_BUFFER"]
    return [index for op in ops for index in op.outputs]


def repeat_until_settled(loaded: LoadedModel, case: list[Array]) -> Invoke:
    """Invoke on the same case until the model gives an output that follows from that case alone.

    A circular buffer starts with whatever the arena held, and drops one slot of that each time
    it runs. The first one runs in every invoke, and a later one at least in each that is complete.
    """
    subgraph = loaded.entry.subgraph
    slots = [subgraph.tensors[index].shape[1] for index in circular_buffers(subgraph)]
    first_slots, *later_slots = slots or [1]
    invokes = 0
    while invokes < max(first_slots, 1):
        last = repeat_until_output(loaded, case)
        invokes += last.number + 1
    for _ in range(sum(later_slots)):
        last = repeat_until_output(loaded, case)
        invokes += last.number + 1
    return last._replace(number=invokes - 1)
