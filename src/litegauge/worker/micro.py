"""TFLite Micro's interpreter."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from tflite_micro import runtime

from .interpreter import Array, Interpreter, LoadSpec

_ABORT = 15  # kTfLiteAbort: a streaming op has no output yet, so the ops after it were skipped.


class MicroInterpreter(Interpreter):
    """TFLite Micro's interpreter, with an arena of its own."""

    def __init__(self, spec: LoadSpec) -> None:
        super().__init__(spec)
        # The package would unpack the whole model in Python to count these, which takes far longer
        # than the start-up being measured.
        runtime.count_resource_variables = lambda _: spec.resource_variables
        self._data = Path(spec.model).read_bytes() if isinstance(spec.model, str) else spec.model
        registerers = spec.tuning.get("registerers", [])  # C functions that add custom ops.
        owner = runtime.Interpreter.from_bytes(self._data, registerers, spec.arena_bytes)
        self._native = owner._interpreter
        self.invoke = self._native.Invoke

    def write(self, position: int, values: Array) -> None:
        self._native.SetInputTensor(values, position)

    def read(self, position: int) -> Array:
        return np.asarray(self._native.GetOutputTensor(position))  # Rank 0 comes as a scalar.

    def check(self, status: Any) -> None:
        if status != _ABORT:
            super().check(status)
        self.cut_short += 1

    def print_allocations(self) -> None:
        """Write the arena's breakdown to the log, which is the only way to learn it."""
        self._native.PrintAllocations()


INTERPRETER = MicroInterpreter
