"""The sizes, shapes and types that a backend can load."""

from collections.abc import Sequence

from litegauge.errors import BackendError, RunError
from litegauge.model.entry import Entry
from litegauge.model.graph import Graph
from litegauge.session.config import RuntimeConfig
from litegauge.units import dims, size

MAX_ARENA_BYTES = 2**31 - 16  # TFLite Micro keeps offsets in 32-bit integers.


def ample_arena(graph: Graph) -> int:
    """An arena size beyond what any kernel asks for. Pages that are never touched cost nothing."""
    tensors = [tensor for subgraph in graph.subgraphs for tensor in subgraph.tensors]
    for_tensors = sum(8 * abs(tensor.nbytes) + 4096 for tensor in tensors)
    return min(for_tensors + 16 * 2**20, MAX_ARENA_BYTES)


def check_loadable(
    config: RuntimeConfig, entry: Entry, shapes: Sequence[Sequence[int]] | None
) -> None:
    """Refuse a load that the runtime would get silently wrong, or fail without a reason."""
    runtime = config.capabilities.runtime
    if runtime.uses_arena and entry.model.size_bytes > MAX_ARENA_BYTES:
        problem = f"cannot load a model of {size(entry.model.size_bytes)}"
        raise _unsupported(config.backend, problem)
    if shapes is not None and not runtime.resizes:
        _check_stored_shapes(config, entry, shapes)
    for port in (*entry.inputs, *entry.outputs):
        if not takes_type(config, port.tensor.type):
            problem = f"does not support the {port.tensor.type} {port}"
            raise _unsupported(config.label, problem, "Try another --backend.")


def _check_stored_shapes(
    config: RuntimeConfig, entry: Entry, shapes: Sequence[Sequence[int]]
) -> None:
    for port, shape in zip(entry.inputs, shapes, strict=True):
        if tuple(shape) != port.tensor.shape:
            raise BackendError(
                f"{config.backend} runs {port} only with its stored shape "
                f"{dims(port.tensor.shape)}, not {dims(shape)}",
                "Export the model with that shape, or use a LiteRT backend.",
                backend=config.backend,
            )


def takes_type(config: RuntimeConfig, type_name: str) -> bool:
    """Whether the backend can load a model with an input or an output of this type."""
    backend = config.capabilities
    if backend.port_types is not None:
        return type_name in backend.port_types
    return type_name != "string" or backend.runtime.has_strings


def _unsupported(subject: str, problem: str, hint: str = "") -> RunError:
    reason = f"it {problem}"
    return RunError(f"{subject} {problem}", hint, kind="unsupported", phase="load", reason=reason)
