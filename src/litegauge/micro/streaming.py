"""Invoke a model as firmware does: again and again, with its state kept, until it gives an output.

A streaming op, such as CIRCULAR_BUFFER, ends an invoke early until it has had enough input. A
model without one gives an output at the first invoke.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from litegauge.errors import RunError
from litegauge.model.dtypes import Array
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
