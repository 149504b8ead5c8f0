"""The model and the signature that benchmark_model's flags name."""

import os
import re

from litegauge.compat import log
from litegauge.compat.flags import Flags
from litegauge.errors import UsageError
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.units import size

_BUFFER_SOURCE = re.compile(r"buffer:\w+:\d+")
_DESCRIPTOR_SOURCE = re.compile(r"(fd|pipe):(\d{1,9}):(-?\d{1,18}):(\d{1,18})")
_MAX_DESCRIPTOR_BYTES = 2**31
_CHUNK_BYTES = 2**20


def open_graph(source: str) -> Model:
    """Read --graph: anything that `Model` takes, `fd:FD:OFFSET:SIZE` or `pipe:READ:WRITE:SIZE`."""
    if _BUFFER_SOURCE.fullmatch(source):
        raise UsageError("a model cannot be read from another process's memory", "Use a file.")
    match = _DESCRIPTOR_SOURCE.fullmatch(source)
    if match is None:
        return Model(source)

    if match[1] == "fd" and not hasattr(os, "pread"):
        raise UsageError(f"cannot read {source}: Windows passes on no descriptors", "Use a file.")

    descriptor = int(match[2])
    length = int(match[4])
    if length > _MAX_DESCRIPTOR_BYTES:
        message = f"{source} is over the limit of {size(_MAX_DESCRIPTOR_BYTES)}"
        raise UsageError(message, "Use a file.")
    try:
        if match[1] == "pipe":
            write_end = int(match[3])
            if write_end >= 0:
                os.close(write_end)  # While it is open here, a short pipe would never end.
            data = _read(descriptor, length, offset=None)
        else:
            data = _read(descriptor, length, offset=int(match[3]))
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot read {source}: {getattr(error, 'strerror', error)}") from None
    if len(data) < length:
        raise UsageError(f"{source} ended after {len(data):,} bytes")
    return Model(data, name=source)


def graph_path(source: str) -> str:
    """A path to the file that --graph reads, so that no output is written over it."""
    match = _DESCRIPTOR_SOURCE.fullmatch(source)
    return f"/dev/fd/{match[2]}" if match else source


def _read(descriptor: int, length: int, offset: int | None) -> bytearray:
    """Read `length` bytes, or as many as there are. A pipe has no offset."""
    data = bytearray()
    while len(data) < length:
        wanted = min(length - len(data), _CHUNK_BYTES)
        if offset is None:
            chunk = os.read(descriptor, wanted)
        else:
            chunk = os.pread(descriptor, wanted, offset + len(data))
        if not chunk:
            break
        data += chunk
    return data


def choose_entry(flags: Flags, model: Model) -> Entry:
    """Select the signature to run. List the keys if asked to, or if the flags pick none of them."""
    keys = [signature.key for signature in model.graph.signatures]
    wanted = flags["signature_to_run_for"]
    if flags["list_signatures"]:
        _list_keys(keys)
        raise UsageError("--list_signatures runs nothing")
    if not wanted and len(keys) > 1:
        _offer_keys(keys)
        raise UsageError("the model has several signatures", "Give --signature_to_run_for.")
    if wanted and wanted not in keys:
        _offer_keys(keys)  # `select` then refuses the key, and suggests a near miss.
    entry = select(model, wanted or None)
    if wanted:
        log.info(f"Using signature: {wanted}")
    return entry


def _offer_keys(keys: list[str]) -> None:
    for key in keys:
        log.error(f" #> Signature key: {key}")


def _list_keys(keys: list[str]) -> None:
    log.info(f"The Model contains {len(keys)} signature key(s).")
    if keys:
        log.info("They are listed below: ")
    for key in keys:
        log.info(f"-> Signature Key: {key}")
