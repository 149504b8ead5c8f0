"""LiteRT's CompiledModel, the way to a GPU or an NPU."""

from __future__ import annotations

import math
from functools import lru_cache, partial
from typing import Any

from ai_edge_litert import compiled_model as api

from .interpreter import Array, Interpreter, LoadSpec


class CompiledInterpreter(Interpreter):
    """A CompiledModel with its input and output buffers."""

    def __init__(self, spec: LoadSpec) -> None:
        super().__init__(spec)
        model = _compile(spec)
        self._model = model
        self._is_complete = model.is_fully_accelerated()
        if spec.accelerator != "cpu" and not self._is_complete:
            raise RuntimeError(f"Some ops are not accelerated by the {spec.accelerator}")

        signature = model.get_signature_index(spec.signature) if spec.signature else 0
        self._signature_key = model.get_signature_by_index(signature)["key"]
        self._input_slots, self._output_slots = _buffer_order(model, spec, signature)
        for slot, shape in zip(self._input_slots, spec.resize):
            if shape is not None:
                model.resize_input_tensor(slot, shape, signature, strict=False)
        self._input_buffers = model.create_input_buffers(signature)
        self._output_buffers = model.create_output_buffers(signature)
        self._layouts = [buffer.get_tensor_details() for buffer in self._output_buffers]

        inputs = [buffer.capsule for buffer in self._input_buffers]
        outputs = [buffer.capsule for buffer in self._output_buffers]
        self._run = partial(model._model.RunByIndex, signature, inputs, outputs)
        self.invoke = self._run if spec.accelerator == "cpu" else self._run_and_wait

    def __del__(self) -> None:
        # Buffers belong to the model's environment, so they go first.
        for name in ("invoke", "_run", "_input_buffers", "_output_buffers", "_model"):
            vars(self).pop(name, None)

    def _run_and_wait(self) -> None:
        """An accelerator may return once its work is queued. Reading an output waits for it."""
        self._run()
        super().outputs()

    def write(self, position: int, values: Array) -> None:
        self._input_buffers[self._input_slots[position]].write(values)

    def read(self, position: int) -> Array:
        slot = self._output_slots[position]
        layout = self._layouts[slot]
        flat: Array = self._output_buffers[slot].read(math.prod(layout["shape"]), layout["dtype"])
        return flat.reshape(layout["shape"])

    def outputs(self) -> list[Array]:
        """A buffer keeps the shape that it got before the run, whatever the output's then is."""
        details = self._model.get_output_tensor_details(self._signature_key)
        shapes = {each["index"]: each["shape"] for each in details.values()}
        buffers = zip(super().outputs(), self.spec.outputs)
        return [_written_part(values, shapes[index]) for values, index in buffers]

    def partitioning(self) -> dict[str, Any]:
        return {"complete": self._is_complete}


def _written_part(buffer: Array, shape: list[int]) -> Array:
    count = math.prod(shape)
    if count > buffer.size:
        raise RuntimeError(
            f"an output grew to {count:,} values, but its buffer was sized for {buffer.size:,}"
        )
    return buffer.ravel()[:count].reshape(shape)


def _compile(spec: LoadSpec) -> Any:
    # Naming one accelerator alone makes LiteRT fail rather than use the CPU for some ops.
    options = api.Options(
        hardware_accelerators=api.HardwareAccelerator[spec.accelerator.upper()],
        cpu_options=api.CpuOptions(num_threads=spec.threads, **spec.tuning),
    )
    if spec.precision == "float32":
        options.gpu_options.enforce_f32 = True
    environment = _gpu_environment() if spec.accelerator == "gpu" else None
    if isinstance(spec.model, str):
        return api.CompiledModel.from_file(spec.model, options=options, environment=environment)
    return api.CompiledModel.from_buffer(spec.model, options=options, environment=environment)


@lru_cache(maxsize=1)
def _gpu_environment() -> Any:
    """One environment for all models. With one each, every slice would open the GPU again."""
    return api.Environment.create()


def _buffer_order(model: Any, spec: LoadSpec, signature: int) -> tuple[list[int], list[int]]:
    """The buffer of each input and of each output.

    Buffers come in the signature's order, which need not be the subgraph's.
    """
    if not spec.signature:
        return list(range(len(spec.inputs))), list(range(len(spec.outputs)))
    names = model.get_signature_by_index(signature)
    inputs = _slots(names["inputs"], model.get_input_tensor_details(spec.signature))
    outputs = _slots(names["outputs"], model.get_output_tensor_details(spec.signature))
    return [inputs[index] for index in spec.inputs], [outputs[index] for index in spec.outputs]


def _slots(names: list[str], details: dict[str, Any]) -> dict[int, int]:
    """The place of each tensor index among the signature's buffers."""
    return {details[name]["index"]: slot for slot, name in enumerate(names)}


INTERPRETER = CompiledInterpreter
