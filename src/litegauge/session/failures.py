"""Word the failures that any kind of session can meet, each with its next step."""

from typing import NamedTuple

from litegauge.backends import TFLITE_MICRO
from litegauge.errors import FailedOp, Phase, RunError
from litegauge.model import dtypes
from litegauge.model.analysis.defects import find_defects
from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Graph
from litegauge.model.shapes import data_input
from litegauge.options.table import SOFTWARE_GPU
from litegauge.results.records import Adapter
from litegauge.session.config import RuntimeConfig
from litegauge.session.missing_kernels import NoKernel, missing_hint, missing_reason, op_kinds
from litegauge.session.runtime_log import Diagnosis, diagnose
from litegauge.units import listed

SEE_THE_LOG = "--verbose shows the runtime's log."
PRINTED = "; it printed: "  # In a message, before the last words of a board that failed.
_QUANTIZE_TO_INT8 = "Quantize the model to int8, or use a LiteRT backend such as --backend xnnpack."
_NO_HYBRID = "Quantize the activations too, or keep the weights as floats."
_MAX_REASON = 400


class Activity(NamedTuple):
    """What a runtime is doing: as a RunError's phase, and as words that follow "while"."""

    phase: Phase
    words: str


STARTING = Activity("start", "starting")
LOADING = Activity("load", "loading the model")
RUNNING = Activity("invoke", "running the model")
FREEING = Activity("cleanup", "freeing the model")
EXITING = Activity("cleanup", "exiting")


def refusal(
    config: RuntimeConfig, activity: Activity, graph: Graph | None, exception: str, log: list[str]
) -> RunError:
    """Make the error for a request that the runtime failed but survived."""
    runtime = config.capabilities.runtime
    found = diagnose(runtime, exception, log, has_flex_ops=_has_flex_ops(graph))
    place = ""
    if found.known_cause:
        reason, hint = _plain_words(config, graph, found)
        if found.known_cause == "hybrid" and found.op:
            place = f"op {found.op.index} ({found.op.name}): "
    else:
        reason = found.text[:_MAX_REASON] or "no reason given"
        hint = _QUANTIZE_TO_INT8 if _fails_on_uint8(config, graph, found) else general_hint(graph)
        if found.in_delegate:
            reason = f"in the delegate: {reason}"
        elif found.op:
            place = f"op {found.op.index} ({found.op.name}): "
    message = f"{config.label} failed while {activity.words}: {place}{reason}"
    error_class = NoKernel if found.known_cause == "missing-op" else RunError
    return error_class(
        message, hint, kind=found.kind, phase=activity.phase, op=found.op, reason=reason
    )


def timeout(config: RuntimeConfig, activity: Activity, seconds: float) -> RunError:
    """Make the error for a request that took longer than `seconds`."""
    return RunError(
        f"{config.label} timed out after {seconds:g} s while {activity.words}",
        "If the model is only slow, raise --timeout.",
        kind="timeout",
        phase=activity.phase,
    )


def check_adapter(config: RuntimeConfig, adapter: Adapter) -> None:
    """Raise if the adapter is not of the kind that the config's label will claim."""
    wants_software = config.accelerator == SOFTWARE_GPU
    if adapter.type == "unknown" or wants_software == (adapter.type == "software"):
        return
    if wants_software:
        reason = f"LiteRT chose a real GPU, {adapter.name}"
        hint = "Use --accelerator gpu, or name the software driver in VK_ICD_FILENAMES."
    else:
        reason = f"no GPU was found, only {adapter.name}, which imitates one on the CPU"
        hint = f"Install the GPU's driver, or run on that with --accelerator {SOFTWARE_GPU}."
    message = f"{config.label} failed while {LOADING.words}: {reason}"
    raise RunError(message, hint, kind="unsupported", phase="load", reason=reason)


def general_hint(graph: Graph | None) -> str:
    """The next step when the cause is not a known one: a defect of the model is the likeliest."""
    for defect in find_defects(graph) if graph else ():
        if defect.code != "quantized-dimension":  # That one is repaired before the load.
            return defect.message
    return f"Try another --backend. {SEE_THE_LOG}"


def _plain_words(config: RuntimeConfig, graph: Graph | None, found: Diagnosis) -> tuple[str, str]:
    """The reason and the hint for a known cause."""
    if found.known_cause == "missing-op":
        return _missing_op(config, graph, found.missing_op)
    if found.known_cause == "hybrid":
        return _unsupported_types(graph, found.op)
    if found.known_cause == "bad-library":
        hint = "Give the path of a LiteRT external delegate that was built for that machine."
        return found.text[:_MAX_REASON], hint
    if found.known_cause == "small-arena":
        return f"the arena is too small ({found.text[:120]})", "Give a larger arena."
    if found.known_cause == "no-gpu":
        return "no GPU was found", "LiteRT needs a Vulkan, Metal or Direct3D driver for a real GPU."
    device = "GPU" if config.uses_gpu else config.accelerator.upper()
    reason = f"there is no {device} here that runs every op of this model"
    return reason, f"litegauge never times the CPU in its place. {SEE_THE_LOG}"


def _missing_op(config: RuntimeConfig, graph: Graph | None, named: str | None) -> tuple[str, str]:
    kinds = op_kinds(graph) if graph else []
    if named:
        missing = [kind for kind in kinds if kind.op.name == named]
        reason = missing_reason(missing) if missing else f"it has no kernel for {named}"
        return reason, missing_hint(config, [named])
    # TFLite Micro never says which custom op it lacks, so all of them are suspects.
    suspects = [kind for kind in kinds if kind.op.custom]
    reason = missing_reason(suspects)
    if len(suspects) > 1:
        reason = f"it has no kernel for one of {listed(suspects)}"
    return reason, missing_hint(config, [kind.op.name for kind in suspects])


def _unsupported_types(graph: Graph | None, failed: FailedOp | None) -> tuple[str, str]:
    """Word what TFLite Micro calls hybrid, which is any pair of types that a kernel lacks."""
    for op in _blamed_ops(graph, failed):
        data = op.optional(data_input(op.op))
        weights = op.optional(1)
        if data is None or weights is None or data.type == weights.type != "uint8":
            continue
        if "uint8" in (data.type, weights.type) and data.type != "float32":
            return "uint8 is unsupported", _QUANTIZE_TO_INT8
        types = f"{data.type} activations with {weights.type} weights"
        if data.type == "float32" and dtypes.is_integer(weights.type):
            return f"it has no hybrid kernels ({types})", _NO_HYBRID
        return f"it has no kernel for {types}", "Convert the model to float32 or to int8."
    return "it has no kernel for an op's types of input and weights", _NO_HYBRID


def _blamed_ops(graph: Graph | None, failed: FailedOp | None) -> list[BoundOp]:
    """The ops that the runtime may mean. It does not say in which subgraph it counts."""
    if graph is None:
        return []
    return [
        BoundOp.of(op, graph.subgraphs[subgraph].tensors)
        for subgraph, index, op in graph.operators()
        if (index, op.name) == failed
    ]


def _fails_on_uint8(config: RuntimeConfig, graph: Graph | None, found: Diagnosis) -> bool:
    if config.capabilities.runtime is not TFLITE_MICRO or found.kind != "unsupported":
        return False
    operands = [tensor for op in _blamed_ops(graph, found.op) for tensor in op.operands]
    return any(tensor.type == "uint8" and tensor.quantized for tensor in operands)


def _has_flex_ops(graph: Graph | None) -> bool:
    operators = graph.operators() if graph else ()
    return any(op.custom and op.name.startswith("Flex") for _, _, op in operators)
