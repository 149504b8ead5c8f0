"""Phrases that several views share."""

from collections.abc import Sequence
from pathlib import PurePath

from litegauge.backends import LITERT, Runtime, recorded_backend
from litegauge.results.records import Adapter, ConnectedBoard, Machine, ModelInfo, Result
from litegauge.tensors.input_info import InputInfo
from litegauge.units import counted, duration, megahertz, size

_ADAPTER_KINDS = {
    "discrete": "a discrete GPU",
    "integrated": "an integrated GPU",
    "software": "which is software on the CPU and no GPU",
    "unknown": "an adapter of unknown type, which may be software",
}


def describe_machine(machine: Machine, *backends: str | None) -> str:
    """Name a machine's CPU, its versions of the runtimes behind these backends, and any GPU."""
    if machine.board:
        return describe_board(machine.board)
    runtimes = dict.fromkeys(recorded_backend(name).runtime for name in backends)
    versions = [_version(machine, runtime) for runtime in runtimes]
    words = ", ".join([machine.cpu, counted(machine.cpu_count, "CPU"), *versions])
    return f"{words}; {describe_adapter(machine.adapter)}" if machine.adapter else words


def _version(machine: Machine, runtime: Runtime) -> str:
    if runtime is LITERT and machine.tflite_runtime:
        return f"tflite-runtime {machine.tflite_runtime}"
    return f"{runtime.name} {getattr(machine, runtime.version_key)}"


def describe_adapter(adapter: Adapter) -> str:
    """Name a GPU, with its kind and the API that reaches it."""
    if adapter.name is None:
        return "an unknown GPU adapter, which may be software"
    return f"{adapter.name} through {adapter.api}, {_ADAPTER_KINDS[adapter.type]}"


def machine_noun(machine: Machine) -> str:
    """What to call a machine, as the label of a fact."""
    return "board" if machine.board else "machine"


def describe_board(board: ConnectedBoard) -> str:
    """Word what a board says of itself."""
    clock = f" at {megahertz(board.clock_hz)}" if board.clock_hz else ""
    runner = f"{size(board.ram_bytes)} of RAM for models, {counted(len(board.ops), 'op')}"
    return f"{board.name}{clock}, {runner}, TFLite Micro {board.build}"


def model_place(board: ConnectedBoard, model: ModelInfo) -> str:
    """Name the memory from which a board reads a model's weights."""
    return "flash" if board.has_in_flash(model) else "RAM"


def duration_range(low_ns: float, high_ns: float) -> str:
    """Word a range of times, such as "980 us to 1.02 ms"."""
    return f"{duration(low_ns)} to {duration(high_ns)}"


def short_names(paths: Sequence[str]) -> list[str]:
    """Give the shortest form of these models' paths that still tells them apart."""
    file_names = [PurePath(path).name for path in paths]
    stems = [name.removesuffix(".tflite") for name in file_names]
    for names in (stems, file_names):
        if len(set(names)) == len(set(paths)):
            return names
    return list(paths)


def file_name(result: Result) -> str:
    """Name a result's model without its folder."""
    return PurePath(result.model.name).name if result.model else "the model"


def cases_with_origin(count: int, inputs: Sequence[InputInfo]) -> str:
    """Count cases, and say if their values are made up, such as "20 generated cases"."""
    generated = [each.source != "given" for each in inputs]
    if not any(generated):
        return counted(count, "case")
    return counted(count, "generated case" if all(generated) else "partly generated case")
