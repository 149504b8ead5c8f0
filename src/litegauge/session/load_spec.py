"""Describe a model to a worker, in the form that its backend needs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from litegauge.errors import RunError, UsageError
from litegauge.model import defects, edit
from litegauge.model.entry import Entry
from litegauge.model.formats.writer import write_graph
from litegauge.model.graph import Graph
from litegauge.session.config import RuntimeConfig
from litegauge.units import dims, size

MAX_ARENA_BYTES = 2**31 - 16  # TFLite Micro keeps offsets in 32-bit integers.
_COMPILED_TYPES = ("float32", "float16", "bfloat16", "int64", "int32", "int8", "uint8", "bool")
_STATEFUL_OPS = (
    "VAR_HANDLE",
    "HASHTABLE",
    "RANDOM_UNIFORM",
    "RANDOM_STANDARD_NORMAL",
    "MULTINOMIAL",
)


def stateful(graph: Graph) -> bool:
    """Whether one invoke may change the result of the next. Any custom op may."""
    return any(op.custom or op.name in _STATEFUL_OPS for _, _, op in graph.operators()) or any(
        tensor.variable for subgraph in graph.subgraphs for tensor in subgraph.tensors
    )


def resource_variables(graph: Graph) -> int:
    handles = [op for _, _, op in graph.operators() if op.name == "VAR_HANDLE"]
    return len({(op.option("container", b""), op.option("sharedName", b"")) for op in handles})


def ample_arena(graph: Graph) -> int:
    """More than any kernel asks for. Pages that are never touched cost nothing."""
    tensors = [tensor for subgraph in graph.subgraphs for tensor in subgraph.tensors]
    need = sum(8 * abs(tensor.nbytes) + 4096 for tensor in tensors)
    return min(need + 16 * 2**20, MAX_ARENA_BYTES)


def make_spec(
    config: RuntimeConfig,
    entry: Entry,
    shapes: Sequence[Sequence[int]] | None,
    arena_bytes: int | None,
    registerers: Sequence[str],
) -> dict[str, Any]:
    """The fields of the worker's Spec."""
    model, graph, micro = entry.model, entry.model.graph, config.backend == "micro"
    resize = [
        None if shapes is None or tuple(shapes[i]) == port.tensor.shape else list(shapes[i])
        for i, port in enumerate(entry.inputs)
    ]
    _check(config, entry, resize)
    source: str | bytes | memoryview | None = None
    subgraph, signature = entry.index, entry.signature
    # Micro runs only subgraph 0. CompiledModel reaches a subgraph only through its signature,
    # and only the tensors that the signature lists.
    listed = signature and all(port.key for port in (*entry.inputs, *entry.outputs))
    if (micro and subgraph) or (config.backend == "compiled" and graph.signatures and not listed):
        source, subgraph, signature = write_graph(edit.rooted(graph, entry.subgraph)), 0, None
    elif not micro:
        source = defects.repaired(model)
    if source is None:
        source = str(model.path) if model.path and not config.host else model.data
    delegate = config.delegate
    if delegate and not config.host and Path(delegate).is_file():
        delegate = str(Path(delegate).resolve())
    return {
        "model": source,
        "backend": config.backend,
        "threads": config.threads,
        "delegate": delegate,
        "delegate_options": {key: str(value) for key, value in config.delegate_option.items()},
        "accelerator": config.accelerator,
        "subgraph": subgraph,
        "signature": signature and signature.key,
        "inputs": [port.index for port in entry.inputs],
        "outputs": [port.index for port in entry.outputs],
        "resize": resize,
        "arena_bytes": (arena_bytes or ample_arena(graph)) if micro else 0,
        "resource_variables": resource_variables(graph),
        "registerers": list(registerers),
        "tuning": dict(config.tuning),
    }


def _check(config: RuntimeConfig, entry: Entry, resize: list[list[int] | None]) -> None:
    """Refuse what a runtime would get silently wrong, or fail on without a reason."""
    ports = (*entry.inputs, *entry.outputs)
    if config.backend == "micro":
        if entry.model.size_bytes > MAX_ARENA_BYTES:
            raise RunError(f"micro cannot load a model of {size(entry.model.size_bytes)}")
        for port, shape in zip(entry.inputs, resize, strict=True):
            if shape is not None:
                raise UsageError(
                    f"micro runs {port} only with its stored shape {dims(port.tensor.shape)}, "
                    f"not {dims(shape)}",
                    "Export the model with that shape, or use a LiteRT backend.",
                )
        unfit = [port for port in ports if port.tensor.type == "string"]
    elif config.backend == "compiled":
        unfit = [port for port in ports if port.tensor.type not in _COMPILED_TYPES]
    else:
        return
    if unfit:
        raise RunError(
            f"{config.label} does not support the {unfit[0].tensor.type} {unfit[0]}",
            "Try another --backend.",
        )
