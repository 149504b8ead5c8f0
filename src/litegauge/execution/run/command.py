"""run: a model's outputs for generated or given inputs."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from litegauge.errors import RunError, reworded
from litegauge.execution.destination import Destination
from litegauge.execution.run.result import OutputInfo, RunResult
from litegauge.files import PathLike
from litegauge.model.analysis.defects import find_defects
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.file import ModelLike
from litegauge.model.quantize import to_real
from litegauge.options.keywords import RunOptions
from litegauge.options.signature import shared_options
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.feeds import feed_for
from litegauge.session.machine import local_machine
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.tensors.feed import Feed
from litegauge.units import counted

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SHOWN_VALUES = 16


@shared_options(RunOptions)
def run(
    model: ModelLike,
    output: PathLike | None = None,
    *,
    cases: int | None = None,
    stateful: bool = False,
    dequantize: bool = False,
    **options: "Unpack[RunOptions]",
) -> RunResult:
    """Run a model on each case. Its outputs go to the file `output`, or else to `result.arrays`.

    Every case starts from the model's initial state, unless `stateful` is set.
    """
    config = RuntimeConfig.of(options)
    feed = feed_for(model, options, config, cases=cases)
    tallies = [_Tally(port, dequantize) for port in feed.entry.outputs]
    types = {each.port.name: each.type for each in tallies}
    shapes = [port.tensor.shape for port in feed.entry.outputs]
    destination = Destination(output, model, feed, types, shapes)
    # The worker ends first: outputs count only if the runtime then exits cleanly.
    with destination.open() as add, open_session(config) as session:
        loaded = session.load(feed.entry, feed.shapes)
        for outputs in _outputs(loaded, feed, stateful):
            add([tally.add(values) for tally, values in zip(tallies, outputs, strict=True)])
        runtime_host = session.machine()
    found = [tally.info() for tally in tallies]
    defects = find_defects(feed.entry.model.graph)
    result = RunResult(
        model=feed.entry.model.info,
        settings=config.settings | feed.settings | {"stateful": stateful, "dequantize": dequantize},
        host=local_machine(),
        warnings=[*defects, *feed.warnings, *_doubts(found, loaded.cut_short, feed, stateful)],
        file=destination.file,
        cases=feed.count,
        label=config.label,
        runtime_host=runtime_host,
        inputs=feed.inputs,
        outputs=found,
    )
    destination.attach(result)
    return result


def _outputs(loaded: LoadedModel, feed: Feed, stateful: bool) -> Iterator[list[Array]]:
    """One request a case, so that memory stays flat and a failure can name its case."""
    for number, case in enumerate(feed):
        progress("Running", number, feed.count)
        try:
            (outputs,) = loaded.run([case], reset=not stateful)
        except RunError as error:
            place = f"case {number + 1:,} of {feed.count:,}: " if feed.count > 1 else ""
            raise feed.explain(reworded(error, place + error.message)) from None
        yield outputs


class _Tally:
    """Turns one output into what is written, and sums it up over the cases."""

    def __init__(self, port: Port, dequantize: bool) -> None:
        self.port = port
        self._real = dequantize and port.tensor.quantized
        self.type = "float32" if self._real else port.tensor.type
        self._first: tuple[list[int], list[int | float | str]] | None = None
        self._ends: list[int | float] = []
        self._non_finite = 0

    def add(self, stored: Array) -> Array:
        values = to_real(stored, self.port.tensor) if self._real else stored
        if self._first is None:
            head = values.ravel()[:_SHOWN_VALUES].tolist()
            self._first = list(values.shape), [_plain(value) for value in head]
        if self.type != "string":
            numbers = values if values.dtype.kind in "biu" else values[np.isfinite(values)]
            self._non_finite += values.size - numbers.size
            if numbers.size and values.dtype.kind != "c":
                ends = [*self._ends, numbers.min().item() + 0, numbers.max().item() + 0]
                self._ends = [min(ends), max(ends)]
        return values

    def info(self) -> OutputInfo:
        shape, head = self._first or ([], [])
        low, high = self._ends or (None, None)
        return OutputInfo(self.port.name, self.type, shape, low, high, self._non_finite, head)


def _plain(value: Any) -> int | float | str:
    if isinstance(value, bytes):
        return value[:80].decode(errors="replace")
    if isinstance(value, complex):
        return f"{value:.6g}"
    if isinstance(value, int):
        return int(value)
    return float(value) if math.isfinite(value) else str(value)


def _doubts(found: list[OutputInfo], cut_short: int, feed: Feed, stateful: bool) -> list[Notice]:
    generated = any(each.source != "given" for each in feed.inputs)
    advice = "Narrow the generated inputs with --range." if generated else "Check the inputs."
    notices = [
        Notice(
            "non-finite",
            f"Output '{each.name}' holds {counted(each.non_finite, 'NaN or infinite value')}. "
            + advice,
        )
        for each in found
        if each.non_finite
    ]
    if cut_short:
        message = (
            f"In {cut_short:,} of {counted(feed.count, 'case')} a streaming op waited for more "
            "input, so the ops after it did not run and those outputs mean nothing."
        )
        advice = "" if stateful else " Use --stateful with several cases."
        notices.append(Notice("partial-runs", message + advice))
    return notices
