"""tflm_benchmark: the output of TFLite Micro's generic benchmark."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click
import numpy as np

from litegauge.compat import log
from litegauge.compat.fixed_feed import given_feed
from litegauge.compat.random_numbers import Twister
from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.micro.allocations import Allocation, Allocations, read_allocations
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.render.blocks import printable
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import ample_arena
from litegauge.session.opening import open_session
from litegauge.timing.profile.op_timing import time_operators

_ARENA_BYTES = 3_000_000
_SEED = 0xFB
_MAX_INVOKES = 1000
_PROFILE_SECONDS = 0.2
_SET_UP = (
    "tflite::GetModel",
    "tflite::CreateOpResolver",
    "tflite::RecordingMicroAllocator::Create",
    "tflite::MicroInterpreter instantiation",
    "tflite::MicroInterpreter::AllocateTensors",
)
# By id: the name in the wheel's log, and the title of the row.
_CATEGORIES = {
    "TfLiteEvalTensor data": "Eval tensor data",
    "Persistent TfLiteTensor data": "Persistent tensor data",
    "Persistent TfLiteTensor quantization data": "Persistent quantization data",
    "Persistent buffer data": "Persistent buffer data",
    "TfLiteTensor variable buffer data": "Tensor variable buffer data",
    "NodeAndRegistration struct": "Node and registration array",
    "Operator runtime data": "Operation data",
}


@dataclass(frozen=True)
class _Run:
    arena_bytes: int
    startup_ns: int
    checksums: list[tuple[list[int], list[int]]]  # Of the inputs and outputs of each invoke.
    inputs: list[Array]  # Of the last.
    allocations: Allocations


def main(arguments: Sequence[str]) -> int:
    paths = [each for each in arguments if each != "--csv"]
    try:
        if len(paths) != 1 or paths[0].startswith("--"):
            raise UsageError("usage: litegauge tflm_benchmark MODEL [--csv]")
        lines = list(_lines(select(Model(paths[0])), "--csv" in arguments))
    except LitegaugeError as error:
        log.failure(error)
        return 255
    # As bytes, so that the line ending is TFLite Micro's on every system.
    click.echo("".join(f"{printable(line)}\r\n" for line in lines).encode(), nl=False, err=True)
    return 0


def _lines(entry: Entry, is_csv: bool) -> Iterator[str]:
    config = RuntimeConfig("micro")
    try:
        run = _run(entry, config, _ARENA_BYTES)
    except RunError as error:
        if error.phase != "load":
            raise
        run = _run(entry, config, ample_arena(entry.model.graph))
    yield from (f"Configured arena size = {run.arena_bytes}", "")
    # The wheel does all five steps in one call, of which the last is nearly all.
    yield from _per_tag(list(zip(_SET_UP, [0, 0, 0, 0, run.startup_ns // 1000], strict=True)))
    for number, (inputs, outputs) in enumerate(run.checksums, start=1):
        yield from (*(f"Input CRC32: 0x{crc:X}" for crc in inputs), "")
        if number == len(run.checksums):
            events = _ticks(entry, config, run.inputs)
            yield from (f"{tag} took {ticks} ticks ({ticks // 1000} ms)." for tag, ticks in events)
            yield from ("", *_per_tag(events))
        yield from (*(f"Output CRC32: 0x{crc:X}" for crc in outputs), "")
    yield from _arena_tables(run.allocations, is_csv)


def _run(entry: Entry, config: RuntimeConfig, arena_bytes: int) -> _Run:
    checksums: list[tuple[list[int], list[int]]] = []
    with open_session(config) as session:
        loaded = session.load(entry, arena_bytes=arena_bytes)
        # A streaming op ends an invoke early until it has seen enough input.
        while loaded.cut_short == len(checksums):
            if len(checksums) == _MAX_INVOKES:
                raise RunError(f"a streaming op gave no output in {_MAX_INVOKES:,} invokes")
            inputs = _inputs(entry, _SEED + len(checksums))
            (outputs,) = loaded.run([inputs], reset=False)
            checksums.append((_crcs(inputs), _crcs(outputs)))
        allocations = read_allocations(loaded)
    return _Run(arena_bytes, loaded.startup_ns, checksums, inputs, allocations)


def _inputs(entry: Entry, seed: int) -> list[Array]:
    """Random bytes, whatever the type."""
    twister, arrays = Twister(seed), []
    for tensor in (port.tensor for port in entry.inputs):
        kind = dtypes.numpy_type(tensor.type)
        data = (twister.words(tensor.count * kind.itemsize) >> 24).astype(np.uint8)
        arrays.append(data.view(kind).reshape(tensor.shape))
    return arrays


def _crcs(arrays: list[Array]) -> list[int]:
    return [zlib.crc32(each.tobytes()) for each in arrays]


def _ticks(entry: Entry, config: RuntimeConfig, inputs: list[Array]) -> list[tuple[str, int]]:
    """Each op's name and its median time in microseconds, which are a host's ticks."""
    timings = time_operators(given_feed(entry, inputs), config, min_time=_PROFILE_SECONDS)
    for index, reason in timings.refused.items():
        log.warn(f"Op {index} has no ticks, as it cannot run alone: {reason}", err=True)
    ops = entry.subgraph.operators
    return [
        (
            "+".join(dict.fromkeys(ops[index].name for index in part.indices)),
            round(timings.median(part) / 1000),
        )
        for part in timings.parts
    ]


def _per_tag(events: list[tuple[str, int]]) -> Iterator[str]:
    totals: dict[str, int] = {}
    for tag, ticks in events:
        totals[tag] = totals.get(tag, 0) + ticks
    yield '"Unique Tag","Total ticks across all events with that tag."'
    yield from (f"{tag}, {ticks}" for tag, ticks in totals.items())
    yield from (f'"total number of ticks", {sum(totals.values())}', "")


def _arena_tables(found: Allocations, is_csv: bool) -> Iterator[str]:
    def percent(count: int) -> str:
        return f"{100 * count / found.total_bytes:.2f}"

    sections = {
        "Total": found.total_bytes,
        "NonPersistent": found.head_bytes,
        "Persistent": found.tail_bytes,
    }
    rows = [[title, str(count), percent(count)] for title, count in sections.items()]
    yield from table("Arena", ["Arena", "Bytes", "% Arena"], rows, is_csv)
    yield ""
    recorded, rows = {each.name: each for each in found.categories}, []
    for number, (name, title) in enumerate(_CATEGORIES.items()):
        each = recorded.get(name, Allocation(name, 0, 0, 0))
        figures = (number, each.used_bytes, each.requested_bytes, each.count)
        rows.append([title, *map(str, figures), percent(each.used_bytes)])
    headers = ["Allocation", "Id", "Used", "Requested", "Count", "% Memory"]
    yield from table("Allocations", headers, rows, is_csv)


def table(title: str, headers: list[str], rows: list[list[str]], is_csv: bool) -> Iterator[str]:
    """A table whose first column is text."""
    if is_csv:
        yield from (f"[[ CSV ]]: {title}", ",".join(f'"{header}"' for header in headers))
        yield from (",".join([f'"{row[0]}"', *row[1:]]) for row in rows)
        return
    widths = [
        max(len(header) + ("%" in header), *map(len, cells))
        for header, *cells in zip(headers, *rows, strict=True)
    ]
    yield f"[[ Table ]]: {title}"
    # Upstream measures a header with its percent sign doubled, and prints it one short.
    yield "   ".join(h.rjust(w - ("%" in h)) for h, w in zip(headers, widths, strict=True))
    for row in rows:
        yield " | ".join(itertools.starmap(str.rjust, zip(row, widths, strict=True)))
