"""kernel_runner: one invoke, with the inputs and outputs in `name:v,v,v` files."""

from collections.abc import Sequence

from litegauge import files
from litegauge.compat import log
from litegauge.compat.flags import Flag, Flags
from litegauge.compat.kernel_test.input_generator import (
    by_name,
    default_entry,
    generate,
    read_named,
)
from litegauge.errors import LitegaugeError, UsageError, choices
from litegauge.execution.run.command import run
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.file import Model
from litegauge.tensors.formats.bind import bind, match
from litegauge.tensors.formats.write import check_capacity, tensor_writer
from litegauge.units import listed

FLAGS = (
    Flag("tflite_model", "", status="different", note="the model (required)"),
    Flag("read_input_from_file", "", status="different", note="inputs to replay"),
    Flag("input_distribution", "", status="different", note="UNIFORM, or GAUSSIAN by default"),
    Flag("dump_input_to_file", "", note="takes the inputs"),
    Flag("dump_output_to_file", "", status="different", note="takes the outputs"),
    Flag("kernel_type", "", status="different", note="REFERENCE, or OPTIMIZED by default"),
)
_BACKENDS = {"REFERENCE": "reference", "OPTIMIZED": "builtin", "DEFAULT": "builtin"}


def main(arguments: Sequence[str]) -> int:
    flags = Flags(FLAGS)
    if rest := flags.parse(arguments, last_wins=True):
        log.warn(f"Unconsumed cmdline flags: {' '.join(rest)}", err=True)
    try:
        _run(flags)
    except LitegaugeError as error:
        log.failure(error)
        return 255
    return 0


def _run(flags: Flags) -> None:
    kind, source = flags["kernel_type"].upper() or "DEFAULT", flags["read_input_from_file"]
    if kind == "NNAPI":
        raise UsageError("--kernel_type=NNAPI is not available: NNAPI exists only on Android")
    if kind not in _BACKENDS:
        raise UsageError(f"there is no kernel type '{kind}'", choices(kind, _BACKENDS))
    if not flags["tflite_model"]:
        raise UsageError("there is no model to run", "Give --tflite_model=FILE.")
    entry = default_entry(Model(flags["tflite_model"]))
    dumps = flags["dump_input_to_file"], flags["dump_output_to_file"]
    if dumps[0]:
        files.check_writable(dumps[0], flags["tflite_model"])
        check_capacity(dumps[0], "named", [(p.tensor.type, p.tensor.count) for p in entry.inputs])
    if dumps[1]:
        files.check_writable(dumps[1], flags["tflite_model"], source or None, dumps[0] or None)
        check_capacity(dumps[1], "named", [(p.tensor.type, p.tensor.count) for p in entry.outputs])
    distribution = flags["input_distribution"] or "GAUSSIAN"
    inputs = _read(source, entry) if source else generate(entry, distribution)
    key = entry.signature.key if entry.signature else None
    result = run(entry.model, backend=_BACKENDS[kind], signature=key, inputs=inputs)
    log.notices(result.warnings, err=True)
    outputs = [result.arrays[port.name] for port in entry.outputs]
    for path, ports, arrays in (
        (dumps[0], entry.inputs, inputs),
        (dumps[1], entry.outputs, outputs),
    ):
        if path:
            _dump(path, by_name(ports), arrays)


def _read(path: str, entry: Entry) -> list[Array]:
    items = match(read_named(path), entry.inputs)
    if missing := [port for port in entry.inputs if port.position not in items]:
        raise UsageError(f"{path} has no values for {listed(missing)}")
    arrays = []
    for port in entry.inputs:
        cases = bind(items[port.position], port, port.tensor.shape)
        if len(cases) > 1:
            message = f"{path} gives {port} {len(cases):,} times"
            raise UsageError(message, "'litegauge run' takes several cases.")
        arrays.append(cases[0, ...])
    return arrays


def _dump(path: str, ports: list[Port], arrays: list[Array]) -> None:
    with tensor_writer(path, {port.name: port.tensor.type for port in ports}, "named") as add:
        add([arrays[port.position] for port in ports])
