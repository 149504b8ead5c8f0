"""Word the failures that any kind of session can meet, each with its next step."""

from typing import NamedTuple

from litegauge.backends import TFLITE_MICRO
from litegauge.errors import Phase, RunError
from litegauge.model.analysis.defects import find_defects
from litegauge.model.graph import Graph
from litegauge.session.config import RuntimeConfig
from litegauge.session.runtime_log import Diagnosis, diagnose
from litegauge.units import listed

SEE_THE_LOG = "--verbose shows the runtime's log."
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
    found = diagnose(runtime, exception, log, has_flex_ops=bool(_flex_ops(graph)))
    place = ""
    if found.known_cause:
        reason, hint = _plain_words(config, graph, found)
    else:
        reason = found.text[:_MAX_REASON] or "no reason given"
        hint = general_hint(graph)
        if found.in_delegate:
            reason = f"in the delegate: {reason}"
        elif found.op:
            place = f"op {found.op.index} ({found.op.name}): "
    message = f"{config.label} failed while {activity.words}: {place}{reason}"
    return RunError(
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
        reason = "it has no hybrid kernels (float activations with int8 weights)"
        return reason, "Quantize the activations too, or keep the weights as floats."
    if found.known_cause == "small-arena":
        return f"the arena is too small ({found.text[:120]})", "Give a larger arena."
    if found.known_cause == "no-gpu":
        return "no GPU was found", "LiteRT needs a Vulkan, Metal or Direct3D driver for a real GPU."
    reason = f"there is no {config.accelerator.upper()} here that runs every op of this model"
    return reason, f"litegauge never times the CPU in its place. {SEE_THE_LOG}"


def _missing_op(config: RuntimeConfig, graph: Graph | None, named: str | None) -> tuple[str, str]:
    first_index: dict[str, int] = {}
    for _, index, op in graph.operators() if graph else ():
        if op.custom or named:
            first_index.setdefault(op.name, index)

    flex_ops = _flex_ops(graph)
    # TFLite Micro never says which custom op it lacks, so all of them are suspects.
    names = [named] if named else flex_ops or sorted(first_index)
    which = listed(
        f"{name} (op {first_index[name]})" if name in first_index else name for name in names
    )
    if len(names) > 1 and not flex_ops:
        which = f"one of {which}"
    return f"it has no kernel for {which}", _missing_op_hint(config, names[0])


def _missing_op_hint(config: RuntimeConfig, name: str) -> str:
    if name.startswith("Flex"):
        return "Flex ops need TensorFlow. Convert the model with builtin ops only."
    if name == "ethos-u":
        return "The model was compiled for an Ethos-U NPU. Use the file from before Vela."
    if config.capabilities.runtime is TFLITE_MICRO:
        return "Try a LiteRT backend, such as --backend xnnpack."
    if name.startswith("Signal") or name in ("CIRCULAR_BUFFER", "TFLM_DECODE"):
        return "It is a TFLite Micro op: use --backend micro."
    return "Load the library that implements it with --delegate, or upgrade ai-edge-litert."


def _flex_ops(graph: Graph | None) -> list[str]:
    """The names of the model's TensorFlow ops, each once."""
    if graph is None:
        return []
    names = (op.name for _, _, op in graph.operators() if op.custom)
    return list(dict.fromkeys(name for name in names if name.startswith("Flex")))
