"""Run a model op by op, and resynchronize it with values from elsewhere along the way."""

from collections.abc import Iterator

from litegauge.accuracy.diff.op_runner import OpRunner
from litegauge.accuracy.diff.sliced_model import OpGroup, Values
from litegauge.model.dtypes import Array


class ResyncedRun:
    """One case, run op by op, in which the caller may overwrite any op's output.

    Once a tensor holds the other side's values, the errors before it no longer carry over. The
    next difference then belongs to the ops that have run since.

    Args:
        runner: It has begun the case.
        plain_run: Its activations in this case when nothing is overwritten.
    """

    def __init__(self, runner: OpRunner, plain_run: Values) -> None:
        self.values = runner.input_values()
        self.plain_run = plain_run
        self._runner = runner
        self._model = runner.model
        self._current_op = 0
        # By tensor index: the ops that `ops_since_resync` gives. Each is a bit, which keeps the
        # sets of a large model small.
        self._op_masks: dict[int, int] = {}

    def steps(self) -> Iterator[tuple[int, Values]]:
        """Run the ops in order, and yield each one's index and outputs before the next runs."""
        for index in range(len(self._model.ops)):
            outputs = self._runner.run_op(index, self.values, self.plain_run, separate_state=True)
            self.values |= outputs
            self._current_op = index
            self._track(index)
            yield index, outputs

    def resync(self, tensor: int, values: Array) -> None:
        """Overwrite a tensor, so that the ops after it read `values`."""
        self.values[tensor] = values
        self._op_masks.pop(tensor, None)

    def ops_since_resync(self, output: int) -> OpGroup:
        """The ops that led to an output of the current op, from inputs and overwritten tensors."""
        if output not in self._op_masks:
            return (self._current_op,)
        return _set_bits(self._op_masks[output])

    def _track(self, index: int) -> None:
        if self._model.is_folded(index):
            return
        op = self._model.ops[index]
        if self._runner.can_isolate(index):
            mask = 1 << index
            for source in op.inputs:
                mask |= self._op_masks.get(source, 0)
        else:
            # Its values come from a run of the whole model, so every op up to it has a part.
            mask = (1 << (index + 1)) - 1
        for output in op.outputs:
            self._op_masks[output] = mask


def _set_bits(mask: int) -> tuple[int, ...]:
    """The positions of the ones, from the lowest."""
    positions = []
    while mask:
        highest = mask.bit_length() - 1
        positions.append(highest)
        mask ^= 1 << highest
    return tuple(reversed(positions))
