"""run: a model's outputs for generated or given inputs."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from litegauge.errors import RunError, reworded
from litegauge.execution.destination import Destination
from litegauge.execution.run.output_summary import OutputSummary
from litegauge.execution.run.previews import Previews
from litegauge.execution.run.result import RunResult
from litegauge.execution.run.tensor_choice import chosen_tensors
from litegauge.execution.run.tensor_reader import TensorReader, open_tensor_reader
from litegauge.execution.run.warnings import non_finite_warnings
from litegauge.files import PathLike, check_writable
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.file import ModelLike
from litegauge.model.metadata.class_names import Classes
from litegauge.model.quantize import to_real
from litegauge.options.keywords import RunOptions
from litegauge.options.signature import shared_options
from litegauge.progress import progress
from litegauge.session.config import RuntimeConfig
from litegauge.session.feeds import feed_for, model_warnings
from litegauge.session.machine import local_machine
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.session.state_warnings import (
    is_audio_stream,
    lost_state_warnings,
    partial_run_warnings,
)
from litegauge.tensors.feed import Feed

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(RunOptions)
def run(
    model: ModelLike,
    output: PathLike | None = None,
    *,
    cases: int | None = None,
    stateful: bool = False,
    dequantize: bool = False,
    tensor: str | Sequence[str] | None = None,
    classes: Classes | None = None,
    keep_arrays: bool = True,
    **options: "Unpack[RunOptions]",
) -> RunResult:
    """Run a model on generated or given inputs, and write or return its outputs.

    Args:
        model: A path, the bytes of a .tflite file, a `Model`, or "sample:NAME".
        output: The file for the outputs: .npz, .npy, .csv, .tsv, .txt, .bin or .raw. Without it
            they are kept in the result's `arrays`.
        cases: How many sets of inputs to run (default: as many as are given, or else 1).
        stateful: Carry the model's state from each case to the next. Without it every case
            starts from the initial state. The frames of a WAV file always carry it, and each
            file starts afresh.
        dequantize: Give quantized outputs and tensors as float32 real values.
        tensor: An intermediate tensor to give after the outputs, or a list of them: each by its
            name, or by its index as in "tensor_12". The outputs stay as they are.
        classes: The names of the classes: a file with one a line, or a list. By default they are
            the labels in the model's metadata.
        keep_arrays: Without `output`, whether to fill `arrays`. If not, memory stays flat.

    Returns:
        A description of each input, and a summary of each output and tensor. Without `output`, or
        with `classes`, also `previews`: the first cases' top classes and real values.

    Raises:
        UsageError: An option, the model or a file cannot be used.
        RunError: The runtime failed, crashed or timed out. `output` is then left as it was.
    """
    config = RuntimeConfig.of(options)
    feed = feed_for(model, options, config, cases=cases)
    stateful = stateful or is_audio_stream(feed)
    tensor_ports = chosen_tensors(feed.entry, tensor)
    ports = [*feed.entry.outputs, *tensor_ports]
    types = {port.name: _written_type(port, dequantize) for port in ports}
    shapes = [port.tensor.shape for port in ports]
    destination = Destination(output, model, feed, types, shapes, keep=keep_arrays)
    if output is not None:
        check_writable(output, classes)
    output_count = len(feed.entry.outputs)
    previews = Previews(feed, classes)
    summaries = [OutputSummary(name, type_name) for name, type_name in types.items()]
    # The session closes first: outputs count only if the runtime then exits cleanly.
    with destination.open() as add, open_session(config) as session, ExitStack() as stack:
        loaded = session.load(feed.entry, feed.shapes)
        reader = stack.enter_context(open_tensor_reader(session, feed, tensor_ports))
        for number, stored in enumerate(_run_cases(loaded, reader, feed, stateful)):
            if output is None or classes is not None:
                previews.add(number, stored[:output_count])
            arrays = _dequantized(stored, ports) if dequantize else stored
            for summary, values in zip(summaries, arrays, strict=True):
                summary.add(values)
            add(arrays)
        runtime_machine = session.machine()
    infos = [summary.info() for summary in summaries]
    settings = config.settings | feed.settings | {"stateful": stateful, "dequantize": dequantize}
    if tensor_ports:
        settings["tensor"] = [port.name for port in tensor_ports]
    result = RunResult(
        model=feed.entry.model.info,
        settings=settings,
        host=local_machine(),
        warnings=[
            *model_warnings(feed),
            *non_finite_warnings(ports, infos, feed),
            *partial_run_warnings(loaded.cut_short, feed.count, stateful),
            *lost_state_warnings(feed, stateful),
            *(reader.warnings() if reader else ()),
            *previews.warnings,
        ],
        file=destination.file,
        cases=feed.count,
        label=config.label,
        runtime_host=runtime_machine,
        inputs=feed.inputs,
        outputs=infos[:output_count],
        tensors=infos[output_count:],
        previews=previews.results(),
    )
    destination.attach(result)
    return result


def _run_cases(
    loaded: LoadedModel, reader: TensorReader | None, feed: Feed, stateful: bool
) -> Iterator[list[Array]]:
    """Yield each case's outputs, followed by the tensors that `reader` gives.

    Each case is a request of its own, so that memory stays flat and a failure can name its case.
    """
    for number, case in enumerate(feed):
        progress("Running", number, feed.count)
        reset = feed.resets(number, stateful)
        try:
            (outputs,) = loaded.run([case], reset=reset)
        except RunError as error:
            place = f"case {number + 1:,} of {feed.count:,}: " if feed.count > 1 else ""
            raise feed.explain(reworded(error, place + error.message)) from None
        tensors = reader.read(case, outputs, reset=reset) if reader else []
        yield [*outputs, *tensors]


def _written_type(port: Port, dequantize: bool) -> str:
    return "float32" if dequantize and port.tensor.quantized else port.tensor.type


def _dequantized(stored: Sequence[Array], ports: Sequence[Port]) -> list[Array]:
    return [
        to_real(values, port.tensor) if port.tensor.quantized else values
        for values, port in zip(stored, ports, strict=True)
    ]
