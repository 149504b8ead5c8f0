"""Find the one real cause of a failure among a runtime's exception, log and exit code."""

import re
import signal

from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.model.defects import find_defects
from litegauge.model.graph import Graph
from litegauge.session.config import RuntimeConfig
from litegauge.units import listed

_VERBOSE = "--verbose shows the runtime's log."
_CHATTER = re.compile(
    r"INFO:|WARNING:|Warning:|[IW]\d{4} |Number of resource variables|=== Source|third_party/\S+$"
    r"|ERROR: \[[^\]]*\]$|\s+at |.*(Future|Deprecation|User)Warning|\s+_?warnings\.warn"
)
_PREFIX = re.compile(r"^(?:\s*└ |ERROR: |\[[^\]]*\](?: |$)|E\d{4} [^\]]*\] )+")
_NO_NEWS = ("Failed to load model", "Failed to create", "Failed to invoke the compiled")
_SOURCE_LINE = re.compile(r"\S*/(\w+\.(?:cc|h|c)):\d+")
# LiteRT and TFLite Micro each name the op in their own way; micro's has a stray 'f'.
_NODE = re.compile(
    r"Node (?:number (?P<index>\d+) \((?P<name>[^)]*)\)"
    r"|(?P<name2>\S+) \(number (?P<index2>\d+)f?\))"
    r" failed to (?P<step>\w+)(?: with status -?\d+)?\.?"
)
_SHORT_ARENA = re.compile(r"Failed to (resize buffer|allocate (tail|temp) memory)|Too many buffers")


def refusal(
    config: RuntimeConfig, phase: str, graph: Graph | None, error: str, log: list[str]
) -> RunError:
    """The runtime raised `error` while in `phase`."""
    lines = [line for line in (*log, *error.splitlines()) if not _CHATTER.match(line)]
    if config.backend == "micro" and len(lines) > len(error.splitlines()):
        lines = lines[: -len(error.splitlines()) or None]  # Its exception is always the same.
    lines = list(dict.fromkeys(_PREFIX.sub("", line).strip() for line in lines))
    lines = [line for line in lines if line and not line.startswith(_NO_NEWS)] or lines
    text = _SOURCE_LINE.sub(r"\1:", " ".join(lines))
    place = ""
    if node := _NODE.search(text):
        name, index = node["name"] or node["name2"], node["index"] or node["index2"]
        place = "in the delegate: " if "Delegate" in name else f"op {index} ({name}): "
        text = _NODE.sub("", text).strip() or f"it failed to {node['step']}"
    cause, hint = _known(config, graph, text) or (place + text[:400], _hint(graph))
    return RunError(f"{config.label} failed while {phase}: {cause or 'no reason given'}", hint)


def _known(config: RuntimeConfig, graph: Graph | None, text: str) -> tuple[str, str] | None:
    """Plain words for the failures that people meet most."""
    ops = list(graph.operators()) if graph else []
    named = re.search(r"(?:unresolved custom op|op for builtin opcode):? '?([\w-]+)", text)
    flex = [op.name for _, _, op in ops if op.custom and op.name.startswith("Flex")]
    if named or "registration from op code CUSTOM" in text or (flex and "Flex" in text):
        places = {op.name: index for _, index, op in reversed(ops) if op.custom or named}
        # Micro never says which custom op it lacks.
        names = [named[1]] if named else flex or sorted(places)
        which = listed(f"{n} (op {places[n]})" if n in places else n for n in dict.fromkeys(names))
        cause = f"it has no kernel for {'' if len(set(names)) == 1 or flex else 'one of '}{which}"
        return cause, _missing_op_hint(config, names[0])
    if "Hybrid models are not supported" in text:
        cause = "it has no hybrid kernels (float activations with int8 weights)"
        return cause, "Quantize the activations too, or keep the weights as floats."
    if config.backend == "micro" and _SHORT_ARENA.search(text):
        return f"the arena is too small ({text[:120]})", "Give a larger arena."
    if "No adapters found" in text:
        return "no GPU was found", "LiteRT needs a Vulkan, Metal or Direct3D driver for a real GPU."
    if "ops are not accelerated" in text:
        device = config.accelerator.upper()
        cause = f"there is no {device} here that runs every op of this model"
        return cause, f"litegauge never times the CPU in its place. {_VERBOSE}"
    return None


def _missing_op_hint(config: RuntimeConfig, name: str) -> str:
    if name.startswith("Flex"):
        return "Flex ops need TensorFlow. Convert the model with builtin ops only."
    if name == "ethos-u":
        return "The model was compiled for an Ethos-U NPU. Use the file from before Vela."
    if config.backend == "micro":
        return "Try a LiteRT backend, such as --backend xnnpack."
    if name.startswith("Signal") or name in ("CIRCULAR_BUFFER", "TFLM_DECODE"):
        return "It is a TFLite Micro op: use --backend micro."
    return "Load the library that implements it with --delegate, or upgrade ai-edge-litert."


def _hint(graph: Graph | None) -> str:
    defects = (
        [each for each in find_defects(graph) if "repairs" not in each.message] if graph else []
    )
    return defects[0].message if defects else f"Try another --backend. {_VERBOSE}"


def death(
    config: RuntimeConfig, phase: str, graph: Graph | None, code: int, log: list[str]
) -> RunError:
    """The worker ended with exit code `code` while in `phase`."""
    last = [_PREFIX.sub("", line) for line in log if not _CHATTER.match(line)][-1:]
    said = f": {last[0][:200]}" if last else ""
    if config.host and code == 255:
        # ssh has one code for a broken link and for a command that a signal killed.
        return RunError(
            f"the worker on {config.host} crashed, or the link was lost, while {phase}{said}",
            f"Check the connection, or try another --backend. {_VERBOSE}",
        )
    if code >= 0:
        return RunError(f"{config.label} exited with code {code} while {phase}{said}", _VERBOSE)
    name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
    hint = "The system may have run out of memory." if name == "SIGKILL" else _hint(graph)
    return RunError(f"{config.label} crashed with {name} while {phase}{said}", hint)


def timeout(config: RuntimeConfig, phase: str, seconds: float) -> RunError:
    return RunError(
        f"{config.label} timed out after {seconds:g} s while {phase}",
        "If the model is only slow, raise --timeout.",
    )


def no_start(config: RuntimeConfig, code: int, log: list[str]) -> LitegaugeError:
    """The process ended before it could answer."""
    said = log[-1][:300] if log else f"it exited with code {code}"
    if config.host and code == 255:
        hint = f"Check that 'ssh {config.host}' logs in without a prompt."
        return RunError(f"cannot connect to {config.host}: {said}", hint)
    where = f" on {config.host}" if config.host else ""
    kind = UsageError if config.python or config.host else RunError
    return kind(
        f"{config.python or 'Python'} cannot run the worker{where}: {said}",
        "It must be Python 3.10 or later, with numpy. Choose another with --python.",
    )


def no_wheel(config: RuntimeConfig, error: str, system: str, machine: str) -> UsageError:
    """Importing the runtime failed on a machine of this kind."""
    where = f"on {config.host}" if config.host else f"in {config.python or 'this environment'}"
    if config.backend != "micro":
        return UsageError(
            f"LiteRT cannot be imported {where}: {error}", "Run 'pip install ai-edge-litert' there."
        )
    if (system.split()[0], machine) != ("Linux", "x86_64"):
        return UsageError(
            f"backend micro is not available {where}: the tflite-micro wheel exists only for "
            f"Linux on x86-64, and this is {system.split()[0]} on {machine}",
            "Use another --backend, or --host with such a machine.",
        )
    return UsageError(
        f"backend micro is not available {where}: the tflite-micro wheel, which exists only for "
        f"Linux on x86-64, cannot be imported ({error})",
        "Run 'pip install --pre tflite-micro' there.",
    )
