"""kernel_runner: one invoke, with the inputs and outputs in `name:v,v,v` files."""

from collections.abc import Sequence

from litegauge import files
from litegauge.backends import BUILTIN, REFERENCE
from litegauge.compat import log
from litegauge.compat.flags import Flag, Flags, parse_kernel_test_flags
from litegauge.compat.kernel_test.input_generator import generate_inputs, kernel_test_entry
from litegauge.compat.kernel_test.named_files import check_text_size, in_name_order, read_named
from litegauge.errors import LitegaugeError, UsageError, choices
from litegauge.execution.run.command import run
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.file import Model
from litegauge.tensors.formats.bind import bind, match
from litegauge.tensors.formats.write import tensor_writer
from litegauge.units import listed

FLAGS = (
    Flag("tflite_model", "", "the model (required)", status="different"),
    Flag("read_input_from_file", "", "inputs to replay", status="different"),
    Flag("input_distribution", "", "UNIFORM, or GAUSSIAN by default", status="different"),
    Flag("dump_input_to_file", "", "takes the inputs"),
    Flag("dump_output_to_file", "", "takes the outputs", status="different"),
    Flag("kernel_type", "", "REFERENCE, or OPTIMIZED by default", status="different"),
)
_BACKEND_OF_KERNEL_TYPE = {
    "REFERENCE": REFERENCE.name,
    "OPTIMIZED": BUILTIN.name,
    "DEFAULT": BUILTIN.name,
}
_EXIT_FAILURE = 255


def main(arguments: Sequence[str]) -> int:
    """Run kernel_runner, and return its exit code."""
    flags = parse_kernel_test_flags(FLAGS, arguments)
    try:
        _run_once(flags)
    except LitegaugeError as error:
        log.failure(error)
        return _EXIT_FAILURE
    return 0


def _run_once(flags: Flags) -> None:
    backend = _backend(flags["kernel_type"])
    if not flags["tflite_model"]:
        raise UsageError("there is no model to run", "Give --tflite_model=FILE.")
    entry = kernel_test_entry(Model(flags["tflite_model"]))
    _check_dumps(flags, entry)
    log.placeholder_shapes(entry, "For another, use 'litegauge run'.", stderr=True)

    if flags["read_input_from_file"]:
        inputs = _read_inputs(flags["read_input_from_file"], entry)
    else:
        inputs = generate_inputs(entry, flags["input_distribution"] or "GAUSSIAN")
    signature = entry.signature.key if entry.signature else None
    result = run(entry.model, backend=backend, signature=signature, inputs=inputs)
    unsaid = [notice for notice in result.warnings if notice.code != "dynamic-shape"]
    log.warnings(unsaid, stderr=True)

    if flags["dump_input_to_file"]:
        _dump(flags["dump_input_to_file"], entry.inputs, inputs)
    if flags["dump_output_to_file"]:
        outputs = [result.arrays[port.name] for port in entry.outputs]
        _dump(flags["dump_output_to_file"], entry.outputs, outputs)


def _backend(kernel_type: str) -> str:
    name = kernel_type.upper() or "DEFAULT"
    if name == "NNAPI":
        raise UsageError("--kernel_type=NNAPI is not available: NNAPI exists only on Android")
    if name not in _BACKEND_OF_KERNEL_TYPE:
        hint = choices(name, _BACKEND_OF_KERNEL_TYPE)
        raise UsageError(f"there is no kernel type '{name}'", hint)
    return _BACKEND_OF_KERNEL_TYPE[name]


def _check_dumps(flags: Flags, entry: Entry) -> None:
    """Refuse, before the invoke, a dump that cannot be written or would replace another file."""
    model = flags["tflite_model"]
    replayed = flags["read_input_from_file"] or None
    input_dump = flags["dump_input_to_file"] or None
    output_dump = flags["dump_output_to_file"] or None
    if input_dump:
        files.check_writable(input_dump, model, replayed)
        check_text_size(input_dump, entry.inputs)
    if output_dump:
        files.check_writable(output_dump, model, replayed, input_dump)
        check_text_size(output_dump, entry.outputs)


def _read_inputs(path: str, entry: Entry) -> list[Array]:
    """Read exactly one case: an array for each input, in the model's order."""
    items = match(read_named(path), entry.inputs)
    missing = [port for port in entry.inputs if port.position not in items]
    if missing:
        raise UsageError(f"{path} has no values for {listed(missing)}")
    arrays = []
    for port in entry.inputs:
        cases = bind(items[port.position], port, port.tensor.shape)
        if len(cases) > 1:
            message = f"{path} gives {port} {len(cases):,} times"
            raise UsageError(message, "'litegauge run' takes several cases.")
        arrays.append(cases[0, ...])  # The ellipsis keeps a scalar an array.
    return arrays


def _dump(path: str, ports: Sequence[Port], arrays: list[Array]) -> None:
    ordered = in_name_order(ports)
    types = {port.name: port.tensor.type for port in ordered}
    with tensor_writer(path, types, "named") as add_case:
        add_case([arrays[port.position] for port in ordered])
