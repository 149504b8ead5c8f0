"""tflm_benchmark: the checksums, ticks and arena tables of TFLite Micro's generic benchmark."""

import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click
import numpy as np

from litegauge.backends import MICRO
from litegauge.compat import log
from litegauge.compat.op_times import fixed_feed, op_type
from litegauge.compat.random_numbers import MersenneTwister
from litegauge.compat.tflm_tables import ProfilerEvent, arena_tables, event_lines, ticks_per_tag
from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.micro.streaming import invoke_until_output
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.render.blocks import printable
from litegauge.session.allocations import Allocations, read_allocations
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import ample_arena
from litegauge.session.opening import open_session
from litegauge.session.protocol import LoadedModel
from litegauge.timing.profile.op_timing import time_operators

_CONFIG = RuntimeConfig(MICRO.name)
_UPSTREAM_ARENA_BYTES = 3_000_000
_FIRST_SEED = 0xFB  # Each further invoke takes the next one.
_PROFILE_SECONDS = 0.2
_EXIT_FAILURE = 255


class _Checksums(NamedTuple):
    """The CRC32 of each input and each output of one invoke."""

    inputs: list[int]
    outputs: list[int]


class _Run(NamedTuple):
    """A load, and the invokes up to the first that ran every op."""

    arena_bytes: int
    startup_ns: int
    invokes: list[_Checksums]
    last_inputs: list[Array]
    allocations: Allocations


def main(arguments: Sequence[str]) -> int:
    """Run tflm_benchmark, and return its exit code."""
    paths = [argument for argument in arguments if argument != "--csv"]
    try:
        if len(paths) != 1 or paths[0].startswith("--"):
            raise UsageError("usage: litegauge tflm_benchmark MODEL [--csv]")
        entry = select(Model(paths[0]))
        log.placeholder_shapes(entry, "For another, export the model with it.", stderr=True)
        run = _run_with_enough_arena(entry)
        op_events = _time_ops(entry, run.last_inputs)
    except LitegaugeError as error:
        log.failure(error)
        return _EXIT_FAILURE
    lines = _report(run, op_events, as_csv="--csv" in arguments)
    text = "".join(f"{printable(line)}\r\n" for line in lines)
    # As bytes, so that the line ending is TFLite Micro's on every system.
    click.echo(text.encode(), nl=False, err=True)
    return 0


def _run_with_enough_arena(entry: Entry) -> _Run:
    """Try upstream's arena size first, and an ample one if the load fails."""
    try:
        return _run(entry, _UPSTREAM_ARENA_BYTES)
    except RunError as error:
        if error.phase != "load":
            raise
        return _run(entry, ample_arena(entry.model.graph))


def _run(entry: Entry, arena_bytes: int) -> _Run:
    with open_session(_CONFIG) as session:
        loaded = session.load(entry, arena_bytes=arena_bytes)
        invokes, last_inputs = _invoke_until_complete(loaded)
        allocations = read_allocations(loaded)
    return _Run(arena_bytes, loaded.startup_ns, invokes, last_inputs, allocations)


def _invoke_until_complete(loaded: LoadedModel) -> tuple[list[_Checksums], list[Array]]:
    """Return each invoke's checksums, and the inputs of the last.

    A streaming op ends an invoke early until it has seen enough input.
    """

    def inputs_for(number: int) -> list[Array]:
        return _random_inputs(loaded.entry, _FIRST_SEED + number)

    checksums = []
    for invoke in invoke_until_output(loaded, inputs_for, subject="a streaming op"):
        checksums.append(_Checksums(_crc32s(invoke.inputs), _crc32s(invoke.outputs)))
    return checksums, invoke.inputs


def _random_inputs(entry: Entry, seed: int) -> list[Array]:
    """Fill every input with upstream's random bytes, whatever its type."""
    twister = MersenneTwister(seed)
    inputs = []
    for port in entry.inputs:
        dtype = dtypes.numpy_type(port.tensor.type)
        words = twister.words(port.tensor.count * dtype.itemsize)
        top_bytes = (words >> 24).astype(np.uint8)
        inputs.append(top_bytes.view(dtype).reshape(port.tensor.shape))
    return inputs


def _crc32s(arrays: list[Array]) -> list[int]:
    return [zlib.crc32(values.tobytes()) for values in arrays]


def _time_ops(entry: Entry, inputs: list[Array]) -> list[ProfilerEvent]:
    """Make an event for each op, from the median time that it takes alone."""
    timings = time_operators(fixed_feed(entry, inputs), _CONFIG, min_time=_PROFILE_SECONDS)
    for index, reason in timings.refused.items():
        log.warn(f"Op {index} has no ticks, as it cannot run alone: {reason}", stderr=True)
    return [
        ProfilerEvent(op_type(entry, timed.indices), ticks=round(timings.median(timed) / 1000))
        for timed in timings.groups
    ]


def _report(run: _Run, op_events: list[ProfilerEvent], *, as_csv: bool) -> Iterator[str]:
    """Yield the lines of the output. Only the last invoke ran every op, so only it has ticks."""
    yield f"Configured arena size = {run.arena_bytes}"
    yield ""
    yield from ticks_per_tag(_set_up_events(run.startup_ns))
    for number, checksums in enumerate(run.invokes, start=1):
        yield from _checksum_lines("Input", checksums.inputs)
        if number == len(run.invokes):
            yield from event_lines(op_events)
            yield from ticks_per_tag(op_events)
        yield from _checksum_lines("Output", checksums.outputs)
    yield from arena_tables(run.allocations, as_csv=as_csv)


def _set_up_events(startup_ns: int) -> list[ProfilerEvent]:
    """The tflite-micro package does all five steps in one call, which is nearly all the last."""
    return [
        ProfilerEvent("tflite::GetModel", 0),
        ProfilerEvent("tflite::CreateOpResolver", 0),
        ProfilerEvent("tflite::RecordingMicroAllocator::Create", 0),
        ProfilerEvent("tflite::MicroInterpreter instantiation", 0),
        ProfilerEvent("tflite::MicroInterpreter::AllocateTensors", startup_ns // 1000),
    ]


def _checksum_lines(role: str, checksums: list[int]) -> Iterator[str]:
    for checksum in checksums:
        yield f"{role} CRC32: 0x{checksum:X}"
    yield ""
