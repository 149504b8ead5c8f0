"""benchmark_model's --graph and signature flags."""

import os
import re

from litegauge.compat import log
from litegauge.compat.flags import Flags
from litegauge.errors import UsageError
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.units import size

_MAX_STREAMED_BYTES = 2**31
_CHUNK = 2**20


def open_graph(source: str) -> Model:
    """A model as litegauge takes it, or from `fd:FD:OFFSET:SIZE` or `pipe:READ:WRITE:SIZE`."""
    if not source:
        raise UsageError("Please specify the name of your TF Lite input file with --graph")
    if re.fullmatch(r"buffer:\w+:\d+", source):
        raise UsageError("a model cannot be read from another process's memory", "Use a file.")
    if not (match := re.fullmatch(r"(fd|pipe):(\d{1,9}):(-?\d{1,18}):(\d{1,18})", source)):
        return Model(source)
    descriptor, second, length = map(int, match.groups()[1:])
    if length > _MAX_STREAMED_BYTES:
        raise UsageError(
            f"{source} is over the limit of {size(_MAX_STREAMED_BYTES)}", "Use a file."
        )
    data = bytearray()
    try:
        if match[1] == "pipe" and second >= 0:
            os.close(second)
        while wanted := min(length - len(data), _CHUNK):
            is_pipe, offset = match[1] == "pipe", second + len(data)
            chunk = os.read(descriptor, wanted) if is_pipe else os.pread(descriptor, wanted, offset)
            if not chunk:
                raise UsageError(f"{source} ended after {len(data):,} bytes")
            data += chunk
    except (OSError, OverflowError) as error:
        raise UsageError(f"cannot read {source}: {getattr(error, 'strerror', error)}") from None
    return Model(data, name=source)


def choose_entry(flags: Flags, model: Model) -> Entry:
    keys, wanted = (
        sorted(each.key for each in model.graph.signatures),
        flags["signature_to_run_for"],
    )
    if flags["list_signatures"] or (wanted not in keys if wanted else len(keys) > 1):
        log.info(f"The Model contains {len(keys)} signature key(s).")
        for key in keys:
            log.info(f"-> Signature Key: {key}")
        if flags["list_signatures"]:
            raise UsageError("--list_signatures runs nothing")
        if not wanted:
            raise UsageError("the model has several signatures", "Give --signature_to_run_for.")
    return select(model, wanted or None)
