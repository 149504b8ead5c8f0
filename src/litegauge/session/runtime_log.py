"""Turn what a runtime printed about a failure, or about its GPU, into data.

This is the only module that looks at the words of a failure. All others read a RunError's `kind`,
`phase` and `op`.
"""

import re
from typing import Literal, TypeAlias

from msgspec import Struct

from litegauge.backends import TFLITE_MICRO, Runtime
from litegauge.errors import FailedOp, FailureKind
from litegauge.results.records import Adapter

# The failures that people meet most, for which `failures.py` has plainer words.
KnownCause: TypeAlias = Literal[
    "missing-op", "hybrid", "small-arena", "no-gpu", "not-accelerated", "bad-library"
]

_CHATTER = re.compile(
    r"INFO:|WARNING:|Warning:|[IW]\d{4} |Number of resource variables|=== Source|third_party/\S+$"
    r"|ERROR: \[[^\]]*\]$|\s+at |.*(Future|Deprecation|User)Warning|\s+_?warnings\.warn"
    r"|└ Could not load shared library .*CompilerPlugin"  # An NPU's, which every load tries.
)
_LINE_PREFIX = re.compile(r"^(?:\s*└ |ERROR: |\[[^\]]*\](?: |$)|E\d{4} [^\]]*\] )+")
_NO_NEWS = ("Failed to load model", "Failed to create", "Failed to invoke the compiled")
_SOURCE_LINE = re.compile(r"\S*/(\w+\.(?:cc|h|c)):\d+")
# LiteRT and TFLite Micro each name the op in their own way. TFLite Micro's has a stray 'f'.
_FAILED_NODE = re.compile(
    r"Node (?:number (?P<index>\d+) \((?P<name>[^)]*)\)"
    r"|(?P<micro_name>\S+) \(number (?P<micro_index>\d+)f?\))"
    r" failed to (?P<step>\w+)(?: with status -?\d+)?\.?"
)
_MISSING_OP = re.compile(r"(?:unresolved custom op|op for builtin opcode):? '?([\w.:>-]*\w)")
_SMALL_ARENA = re.compile(r"Failed to (resize buffer|allocate (tail|temp) memory)|Too many buffers")
_ADAPTER = re.compile(
    r"Selected adapter: (?P<name>.*), arch=.*, backend=(?P<api>.*), adapterType=(?P<type>.*)"
)

# A file's name is the user's or a vendor's choice, and says nothing of the failure.
_FILE_NAME = re.compile(r"\S*\.(?:so|dylib|dll|tflite|cc|cpp|c|h)\b\S*|(?<!\S)['\"]?[./~]\S*")
_ABOUT_TYPES = re.compile(r"\btypes?\b", re.IGNORECASE)
_STATES_A_LIMIT = re.compile(r"support|implement|\bonly\b", re.IGNORECASE)
_ABOUT_VALUES = re.compile(r"negative|zero|value|ind[ei][xc]|axis|stride", re.IGNORECASE)


class Diagnosis(Struct, frozen=True):
    """Why a runtime failed, as far as its exception and its log tell."""

    kind: FailureKind
    text: str  # The runtime's own reason, without its chatter and the op's number.
    op: FailedOp | None
    in_delegate: bool
    known_cause: KnownCause | None
    missing_op: str | None  # The op without a kernel, if the runtime names it.


def diagnose(runtime: Runtime, exception: str, log: list[str], *, has_flex_ops: bool) -> Diagnosis:
    """Read the text of a runtime's exception, and what it logged during the failed request."""
    text = _SOURCE_LINE.sub(r"\1:", " ".join(_telling_lines(runtime, exception, log)))
    op = None
    in_delegate = False
    is_unexplained = False
    node = _FAILED_NODE.search(text)
    if node:
        name = node["name"] or node["micro_name"] or ""
        in_delegate = "Delegate" in name
        if not in_delegate:
            op = FailedOp(int(node["index"] or node["micro_index"]), name)
        text = _FAILED_NODE.sub("", text).strip()
        if not text:
            is_unexplained = True
            text = f"it failed to {node['step']}"

    known_cause = _known_cause(runtime, text, has_flex_ops)
    kind: FailureKind = "unexplained" if is_unexplained else _kind(text, known_cause)
    missing = _MISSING_OP.search(text)
    return Diagnosis(kind, text, op, in_delegate, known_cause, missing[1] if missing else None)


def selected_adapter(log: list[str]) -> Adapter | None:
    """The adapter that the log of a load names, if it names one."""
    match = _ADAPTER.search("\n".join(log))
    if match is None:
        return None
    words = match["type"].lower()
    for known in ("software", "discrete", "integrated"):
        if known in words:
            return Adapter(match["name"], known, match["api"])
    return Adapter(match["name"], "unknown", match["api"])


def last_words(log: list[str]) -> str:
    """The last line of a dead runtime's log that is not chatter, or ''."""
    for line in reversed(log):
        if not _CHATTER.match(line):
            return _LINE_PREFIX.sub("", line)
    return ""


def _telling_lines(runtime: Runtime, exception: str, log: list[str]) -> list[str]:
    """The lines that say what went wrong, each once and without its prefix."""
    lines = [line for line in log if not _CHATTER.match(line)]
    # TFLite Micro's exception always has the same text, so it is only a last resort.
    if runtime is not TFLITE_MICRO or not lines:
        lines += [line for line in exception.splitlines() if not _CHATTER.match(line)]
    distinct = list(dict.fromkeys(_LINE_PREFIX.sub("", line).strip() for line in lines))
    news = [line for line in distinct if line and not line.startswith(_NO_NEWS)]
    return news or distinct


def _known_cause(runtime: Runtime, text: str, has_flex_ops: bool) -> KnownCause | None:
    if _MISSING_OP.search(text) or "registration from op code CUSTOM" in text:
        return "missing-op"
    if has_flex_ops and "Flex" in text:
        return "missing-op"
    if "Hybrid models are not supported" in text:
        return "hybrid"
    if runtime.uses_arena and _SMALL_ARENA.search(text):
        return "small-arena"
    if "No adapters found" in text:
        return "no-gpu"
    if "ops are not accelerated" in text or "accelerator is registered in the" in text:
        return "not-accelerated"
    if "delegate library cannot be used" in text:
        return "bad-library"
    return None


def _kind(text: str, known_cause: KnownCause | None) -> FailureKind:
    if known_cause == "small-arena":
        return "arena"
    if known_cause == "bad-library":
        return "error"
    words = _FILE_NAME.sub("", text)
    if known_cause or _ABOUT_TYPES.search(words):
        return "unsupported"
    if _STATES_A_LIMIT.search(words):
        return "values" if _ABOUT_VALUES.search(words) else "unsupported"
    return "error"
