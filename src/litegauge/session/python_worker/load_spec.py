"""Describe a model to a worker, in the form that its backend needs."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from litegauge.backends import Backend
from litegauge.model import edit
from litegauge.model.analysis import defects
from litegauge.model.analysis.state import resource_variables
from litegauge.model.entry import Entry, Port
from litegauge.model.file import Model, mapped_path
from litegauge.model.formats.writer import write_graph
from litegauge.model.graph import Subgraph
from litegauge.session.config import RuntimeConfig
from litegauge.session.limits import ample_arena
from litegauge.session.python_worker.model_copy import private_copy
from litegauge.session.python_worker.transport import Transport
from litegauge.worker.interpreter import LoadSpec

_WINDOWS_MAX_PATH = 260


def load_spec(
    config: RuntimeConfig,
    transport: Transport,
    entry: Entry,
    shapes: Sequence[Sequence[int]] | None,
    arena_bytes: int | None,
) -> LoadSpec:
    """Make the request that loads `entry`. The arguments are those of `Session.load`."""
    backend = config.capabilities
    graph = entry.model.graph
    source: str | bytes | memoryview
    if _can_reach(backend, entry):
        source = _model_source(backend, transport, entry.model)
        subgraph = entry.index
        signature = entry.signature.key if entry.signature else None
    else:
        main = _numbered(entry.subgraph) if backend.needs_signature else entry.subgraph
        source = write_graph(edit.rooted(graph, main))
        subgraph = 0
        signature = None
    if backend.runtime.uses_arena and not arena_bytes:
        arena_bytes = ample_arena(graph)
    return LoadSpec(
        model=source,
        backend=config.backend,
        threads=config.threads,
        delegate=_delegate_path(config, transport),
        delegate_options={key: str(value) for key, value in config.delegate_option.items()},
        accelerator="gpu" if config.uses_gpu else config.accelerator,
        precision=config.precision,
        subgraph=subgraph,
        signature=signature,
        inputs=[port.index for port in entry.inputs],
        outputs=[port.index for port in entry.outputs],
        resize=_new_shapes(entry, shapes),
        arena_bytes=arena_bytes or 0,
        resource_variables=resource_variables(graph),
        tuning=dict(config.tuning),
    )


def _can_reach(backend: Backend, entry: Entry) -> bool:
    """Whether the backend can run this subgraph, or needs a copy in which it is subgraph 0."""
    if entry.index and not backend.runtime.runs_any_subgraph:
        return False
    if backend.needs_signature and entry.model.graph.signatures:
        ports = (*entry.inputs, *entry.outputs)
        return entry.signature is not None and all(port.key for port in ports)
    if backend.needs_signature:
        return _has_distinct_names(entry.inputs) and _has_distinct_names(entry.outputs)
    return True


def _has_distinct_names(ports: Sequence[Port]) -> bool:
    return len({port.tensor.name for port in ports}) == len({port.index for port in ports})


def _numbered(subgraph: Subgraph) -> Subgraph:
    """Name each tensor by its index. Without a signature, a buffer is sized by a tensor's name."""
    tensors = [replace(each, name=f"tensor_{index}") for index, each in enumerate(subgraph.tensors)]
    return replace(subgraph, tensors=tuple(tensors))


def _model_source(backend: Backend, transport: Transport, model: Model) -> str | memoryview:
    """The path of a file with the model if the worker can use one, else the model's bytes."""
    if backend.runtime.checks_quantization:
        repaired = defects.repaired(model)
        if repaired is not None:
            return repaired
    if not model.path or not transport.shares_files:
        return model.data
    path = mapped_path(model)
    # Windows could not delete a copy that a worker has open, so it gets the bytes.
    if path is None and sys.platform != "win32":
        path = private_copy(model)
    if path is None or not _can_open(path):
        return model.data
    return str(path)


def _can_open(path: Path) -> bool:
    """Whether LiteRT can open the path, which it takes only as text and encodes as UTF-8."""
    if sys.platform == "win32":  # Which reads those bytes in its own code page.
        return str(path).isascii() and len(str(path)) < _WINDOWS_MAX_PATH
    return str(path).encode(errors="replace") == os.fsencode(path)


def _delegate_path(config: RuntimeConfig, transport: Transport) -> str | None:
    # The system's loader would not look for a bare name in the current folder.
    if config.delegate and transport.shares_files and Path(config.delegate).is_file():
        return str(Path(config.delegate).resolve())
    return config.delegate


def _new_shapes(entry: Entry, shapes: Sequence[Sequence[int]] | None) -> list[list[int] | None]:
    """For each input, the shape to resize it to, or None if the stored one is wanted."""
    if shapes is None:
        return [None] * len(entry.inputs)
    return [
        None if tuple(shape) == port.tensor.shape else list(shape)
        for port, shape in zip(entry.inputs, shapes, strict=True)
    ]
