"""The functions of `litegauge_engine.h`, on the micro wheel. Pointers are plain addresses."""

import ctypes
import os
import re
import tempfile
import time
from dataclasses import replace

import numpy as np
from tflite_micro import runtime

from litegauge.model.file import Model
from rig.line import reset

FAILED = 1
CUT_SHORT = 15


class Engine:
    def __init__(self, runner, line, switches, counts, ram):
        self._runner = runner
        self._line = line
        self._switches = switches
        self._counts = counts
        self._ram = ram
        self._ticks = 2**32 - 1500  # So that even a wide counter wraps soon.
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        os.dup2(self._log.fileno(), 2)

    def ticks(self):
        return self._ticks % 2**self._switches.tick_bits

    def load(self, model, arena, arena_bytes, variables):
        self._counts.loads += 1
        room = ctypes.addressof(self._ram) + len(self._ram) - model
        is_in_ram = 0 < room <= len(self._ram)
        data = ctypes.string_at(model, room) if is_in_ram else self._switches.flash_model
        graph = Model(data).graph
        self._main = graph.subgraphs[0]
        if self._switches.wrong_op:
            subgraphs = (self._made_wrong(), *graph.subgraphs[1:])
            data = bytes(Model.from_graph(replace(graph, subgraphs=subgraphs)))
        self._data = data
        self._ticks += self._switches.op_ticks
        runtime.count_resource_variables = lambda _: variables
        try:
            self._native = runtime.Interpreter.from_bytes(data, [], arena_bytes)._interpreter
        except RuntimeError:
            return FAILED
        finally:
            self._runner.litegauge_log(self._logged())
            if self._switches.faults_at_load:
                self._fault()

        self._inputs = []
        for index in self._main.inputs:
            self._inputs.append((arena, self._main.tensors[index].nbytes))
            arena += self._main.tensors[index].nbytes
        sizes = [self._main.tensors[index].nbytes for index in self._main.outputs]
        self._buffers = [ctypes.create_string_buffer(size) for size in sizes]
        self._outputs = [(ctypes.addressof(each), len(each)) for each in self._buffers]
        return 0

    def unload(self):
        self._native = None

    def used_bytes(self):
        self._native.PrintAllocations()
        return int(re.search(rb"allocation total (\d+)", self._logged())[1])

    def tensor(self, is_output, index, size):
        tensors = self._outputs if is_output else self._inputs
        if index >= len(tensors):
            return None
        address, size[0] = tensors[index]
        return address

    def invoke(self):
        self._counts.invokes += 1
        for position, (address, size) in enumerate(self._inputs):
            tensor = self._main.tensors[self._main.inputs[position]]
            values = np.frombuffer(ctypes.string_at(address, size), tensor.type)
            self._native.SetInputTensor(values.reshape(tensor.shape), position)
            ctypes.memset(address, 0x55, size)  # A real arena reuses their memory.
        for index, op in enumerate(self._main.operators):
            self._play(index, op)
        try:
            status = self._native.Invoke()
        except RuntimeError:
            status = FAILED
        self._runner.litegauge_log(self._logged())
        if status in (0, CUT_SHORT):
            for position, (address, size) in enumerate(self._outputs):
                data = np.asarray(self._native.GetOutputTensor(position)).tobytes()
                ctypes.memmove(address, data, min(size, len(data)))
        if self._switches.invoke_seconds:
            time.sleep(self._switches.invoke_seconds)
        self._line.overflow()
        return status

    def _play(self, index, op):
        """Make the events of one op. The wheel has no hook that Python could take them from."""
        events = (2 if op.subgraphs else 1) if self._switches.has_profiler else 0
        for _ in range(events):
            self._runner.litegauge_op_begin()
        if op.name == self._switches.faulty_op:
            self._fault()
        self._ticks += (index + 1) * self._switches.op_ticks
        for _ in range(events):
            self._runner.litegauge_op_end()

    def _fault(self):
        self._line.write(b"HardFault at 0x0000beef\r\n")
        reset()

    def _made_wrong(self):
        tensors = list(self._main.tensors)
        for op in self._main.operators:
            if op.name == self._switches.wrong_op:
                index = next(each for each in op.inputs if tensors[each].constant)
                backwards = np.frombuffer(tensors[index].data, tensors[index].type)[::-1]
                tensors[index] = replace(tensors[index], data=backwards.tobytes())
        return replace(self._main, tensors=tuple(tensors))

    def _logged(self):
        self._log.seek(0)
        text = self._log.read()
        self._log.seek(0)
        self._log.truncate()
        return text
