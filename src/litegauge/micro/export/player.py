"""Play a self-test's scripts on a runtime, and keep only the values that a device must repeat."""

from dataclasses import replace

import numpy as np

from litegauge.micro.export.scripts import Script, keeps_state
from litegauge.micro.streaming import circular_buffers
from litegauge.model import dtypes, edit
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port, select
from litegauge.model.file import Model
from litegauge.model.graph import ABSENT, Subgraph
from litegauge.session.opening import RestartingSession
from litegauge.session.protocol import LoadedModel

_JUNK = 100  # Far enough from 0 to show through the rounding of later ops.


class Player:
    """One model on one runtime, which is started again if a script crashes it.

    An arena is not zeroed, and a custom op may leave a part of its output as it finds it. So a
    model with such an op is played twice more, as a twin in which that memory is filled, first
    with zeros and then with junk. An output counts up to the first value that this changes.
    """

    def __init__(self, sessions: RestartingSession, entry: Entry) -> None:
        self._sessions = sessions
        self._entry = entry
        self._twin = _twin(entry)
        self._loaded: dict[int, LoadedModel] = {}  # By the `id` of the entry.

    def play(self, script: Script) -> list[list[Array]]:
        """Start from the initial state, and return each step's outputs, flat. Raises RunError."""
        steps = self._play(self._entry, script, [])
        if self._twin is None:
            return steps
        if circular_buffers(self._entry.subgraph) and keeps_state(self._entry.model.graph):
            # What such a buffer holds at first gets into the other state, and stays there.
            return [[values[:0] for values in outputs] for outputs in steps]
        filled_ports = self._twin.inputs[len(self._entry.inputs) :]
        junk = [_junk(port) for port in filled_ports]
        for filling in ([np.zeros_like(values) for values in junk], junk):
            twin_steps = self._play(self._twin, script, filling)
            for outputs, twin_outputs in zip(steps, twin_steps, strict=True):
                outputs[:] = map(_common_start, outputs, twin_outputs)
        return steps

    def _play(self, entry: Entry, script: Script, filling: list[Array]) -> list[list[Array]]:
        loaded = self._fresh(entry)
        steps = []
        for case in script.cases:
            outputs = loaded.run([case + filling] * script.invokes, reset=False)[-1]
            steps.append([values.ravel() for values in outputs])
        return steps

    def _fresh(self, entry: Entry) -> LoadedModel:
        loaded = self._loaded.get(id(entry))
        if loaded is None or not loaded.session.alive:
            loaded = self._sessions.current().load(entry)
            self._loaded[id(entry)] = loaded
        else:
            loaded.reset()
        return loaded


def _twin(entry: Entry) -> Entry | None:
    """The model with an extra input for each tensor that may be left unwritten, if it has any."""
    subgraph = entry.subgraph
    buffers = circular_buffers(subgraph)
    doubtful = [index for index in _perhaps_unwritten(subgraph) if index not in buffers]
    if not doubtful and not buffers:
        return None
    kept = []
    if buffers:
        # An output shares no memory with a later tensor. So in the twin, nothing overwrites a
        # buffer between invokes, which on a device would depend on its memory plan.
        written = [index for op in subgraph.operators for index in op.outputs]
        kept = [index for index in (*subgraph.inputs, *written) if _has_values(subgraph, index)]
    main = replace(
        subgraph, inputs=(*subgraph.inputs, *doubtful), outputs=(*subgraph.outputs, *kept)
    )
    return select(Model.from_graph(edit.rooted(entry.model.graph, main), entry.model.name))


def _perhaps_unwritten(subgraph: Subgraph) -> list[int]:
    """The outputs of custom ops, and those of the subgraph that no op writes."""
    written = {index for op in subgraph.operators for index in op.outputs}
    indices = {index for op in subgraph.operators if op.custom for index in op.outputs}
    indices |= set(subgraph.outputs) - written
    indices -= set(subgraph.inputs)
    return [index for index in sorted(indices) if _has_values(subgraph, index)]


def _has_values(subgraph: Subgraph, index: int) -> bool:
    """Whether a tensor holds numbers that an invoke must give it."""
    if index == ABSENT:
        return False
    tensor = subgraph.tensors[index]
    return not (tensor.constant or tensor.variable or tensor.type in dtypes.HANDLES)


def _junk(port: Port) -> Array:
    tensor = port.tensor
    may_be_index = dtypes.is_integer(tensor.type) and not tensor.quantized
    return np.full(tensor.shape, 1 if may_be_index else _JUNK, dtypes.numpy_type(tensor.type))


def _common_start(values: Array, other: Array) -> Array:
    """The values before the first that differs."""
    count = min(values.size, other.size)
    is_same = np.isclose(values[:count], other[:count], rtol=0, atol=0, equal_nan=True)
    return values[: count if is_same.all() else int(is_same.argmin())]
