"""LiteRT's CompiledModel, the way to a GPU or an NPU."""

import math
from functools import partial
from typing import Any

from ai_edge_litert import compiled_model as api

from .runtime import Array, Runtime, Spec


class Compiled(Runtime):
    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        # Naming one accelerator alone makes LiteRT fail rather than use the CPU for some ops.
        options = api.Options(
            hardware_accelerators=api.HardwareAccelerator[spec.accelerator.upper()],
            cpu_options=api.CpuOptions(num_threads=spec.threads, **spec.tuning),
        )
        kind = api.CompiledModel
        load = kind.from_file if isinstance(spec.model, str) else kind.from_buffer
        self._model = model = load(spec.model, options=options)
        self._complete = model.is_fully_accelerated()
        if spec.accelerator != "cpu" and not self._complete:
            raise RuntimeError(f"Some ops are not accelerated by the {spec.accelerator}")
        signature = 0
        self._input_slots = list(range(len(spec.inputs)))
        self._output_slots = list(range(len(spec.outputs)))
        if key := spec.signature:
            # Buffers come in the signature's order, which need not be the subgraph's.
            names = model.get_signature_by_index(signature := model.get_signature_index(key))
            inputs = _order(names["inputs"], model.get_input_tensor_details(key))
            outputs = _order(names["outputs"], model.get_output_tensor_details(key))
            self._input_slots = [inputs[index] for index in spec.inputs]
            self._output_slots = [outputs[index] for index in spec.outputs]
        for slot, shape in zip(self._input_slots, spec.resize, strict=True):
            if shape is not None:
                model.resize_input_tensor(slot, shape, signature, strict=False)
        self._inputs = model.create_input_buffers(signature)
        self._outputs = model.create_output_buffers(signature)
        self._layouts = [buffer.get_tensor_details() for buffer in self._outputs]
        capsules = ([buffer.capsule for buffer in side] for side in (self._inputs, self._outputs))
        self._run = partial(model._model.RunByIndex, signature, *capsules)
        self.invoke = self._run if spec.accelerator == "cpu" else self._run_and_wait

    def __del__(self) -> None:
        # Buffers belong to the model's environment, so they go first.
        for name in ("invoke", "_run", "_inputs", "_outputs", "_model"):
            vars(self).pop(name, None)

    def _run_and_wait(self) -> None:
        """An accelerator may return once its work is queued; reading an output waits for it."""
        self._run()
        self.outputs()

    def write(self, position: int, values: Array) -> None:
        self._inputs[self._input_slots[position]].write(values)

    def read(self, position: int) -> Array:
        slot = self._output_slots[position]
        shape, dtype = self._layouts[slot]["shape"], self._layouts[slot]["dtype"]
        values: Array = self._outputs[slot].read(math.prod(shape), dtype).reshape(shape)
        return values

    def delegation(self) -> dict[str, Any]:
        return {"complete": self._complete}


def _order(names: list[str], details: dict[str, Any]) -> dict[int, int]:
    """The place of each tensor index among the signature's buffers."""
    return {details[name]["index"]: slot for slot, name in enumerate(names)}


RUNTIME = Compiled
