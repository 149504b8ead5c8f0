"""Find causes that a runtime's words leave out: further missing ops, or an input's shape."""

import shlex
from collections.abc import Callable, Sequence

from litegauge.errors import RunError, reworded
from litegauge.model.analysis.custom_ops import XNNPACK_OPS
from litegauge.model.analysis.recursion import find_recursive_call
from litegauge.model.entry import Entry, Port
from litegauge.model.graph import DYNAMIC, op_label
from litegauge.model.shapes.inference import declared_shape, infer_shapes
from litegauge.session.config import RuntimeConfig
from litegauge.session.failures import LOADING
from litegauge.session.missing_kernels import (
    NoKernel,
    find_missing,
    missing_hint,
    missing_reason,
    op_kinds,
)
from litegauge.session.protocol import Session
from litegauge.units import dims, listed

_KINDS_THAT_SHAPES_CAUSE = ("values", "unexplained", "error", "crash")


def with_all_missing_ops(
    error: RunError, config: RuntimeConfig, entry: Entry, start_session: Callable[[], Session]
) -> RunError:
    """Make the error of a refused load name every op that has no kernel."""
    graph = entry.model.graph
    kinds = op_kinds(graph)
    has_custom_ops = any(kind.op.custom for kind in kinds)
    is_other_refusal = error.kind == "unsupported" and not isinstance(error, NoKernel)
    may_lack_kernels = isinstance(error, NoKernel) or (is_other_refusal and has_custom_ops)
    # A model of one op has no further ones, which also ends the search of `find_missing`.
    if not may_lack_kernels or len(kinds) < 2:
        return error
    if config.capabilities.has_own_delegate:
        # Whether XNNPACK takes one of these depends on the ops around it, such as a DEQUANTIZE.
        undecided = set(XNNPACK_OPS) - {error.op.name if error.op else ""}
        kinds = [kind for kind in kinds if kind.op.name not in undecided]
    missing = find_missing(graph, kinds, start_session)
    if not missing:
        return error
    reason = missing_reason(missing)
    if is_other_refusal:
        reason += f"; and {error.reason}"
    message = f"{config.label} failed while {LOADING.words}: {reason}"
    hint = missing_hint(config, [kind.op.name for kind in missing])
    return NoKernel(message, hint, kind="unsupported", phase="load", op=error.op, reason=reason)


def with_shape_advice(
    error: RunError, config: RuntimeConfig, entry: Entry, shapes: Sequence[Sequence[int]] | None
) -> RunError:
    """Advise another shape if the model may have failed for those that its inputs ran with."""
    if error.kind not in _KINDS_THAT_SHAPES_CAUSE or error.phase not in ("load", "invoke"):
        return error
    shapes = shapes or [port.tensor.shape for port in entry.inputs]
    chosen = {
        port.position: dims(shape)
        for port, shape in zip(entry.inputs, shapes, strict=True)
        if tuple(shape) != declared_shape(port.tensor)
    }
    if not chosen or find_recursive_call(entry.model.graph):
        return error

    ports = [entry.inputs[position] for position in chosen]
    misfit = infer_shapes(entry.subgraph, shapes).misfit
    if misfit:
        op = op_label(entry.index, misfit.position, misfit.op)
        effect = f"which does not suit {op}: {misfit.reason}"
    else:
        ports = [port for port in ports if _is_suspect(port, shapes[port.position], error)]
        effect = "which may be the cause"
    if not ports:
        return error
    ran_as = listed(_described(port, chosen[port.position]) for port in ports)
    hint = f"The model was given {ran_as}, {effect}.\n{_next_step(config, ports[0])}"
    return reworded(error, hint=hint)


def _is_suspect(port: Port, shape: Sequence[int], error: RunError) -> bool:
    """Whether a shape is a likely cause, although no shape rule objects to it."""
    if error.phase == "load" and error.op is not None:
        return True  # An op that fails at load has seen no values.
    declared = declared_shape(port.tensor)
    sizes = declared[1:] or declared  # Nearly every model runs with a batch of 1.
    return DYNAMIC in sizes and tuple(shape) == port.tensor.shape


def _described(port: Port, shape: str) -> str:
    return f"{port} ({dims(declared_shape(port.tensor))}) as {shape}"


def _next_step(config: RuntimeConfig, port: Port) -> str:
    pattern = dims(declared_shape(port.tensor)).replace("?", "N")
    flag = f"--shape {shlex.quote(port.name)}={pattern}"
    runtime = config.capabilities.runtime
    if runtime.resizes:
        return f"Set the shape that it was made for with {flag}."
    return (
        f"{runtime.name} runs only stored shapes. Export the model with a fixed one, "
        f"or use a LiteRT backend with {flag}."
    )
