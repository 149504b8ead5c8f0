"""Save any result as JSON, and load it again."""

import importlib

import msgspec

from litegauge import files, stored
from litegauge.records import Result

# Each kind of result, and the module that defines it. They are imported only when needed.
KINDS = {
    "inspect": "inspection",
    "bench": "timing.records",
    "profile": "timing.profile",
    "compare": "timing.compare",
    "inputs": "accuracy.inputs",
    "run": "accuracy.run",
    "diff": "accuracy.diff",
    "diff-tensors": "accuracy.diff_tensors",
    "kernels": "accuracy.kernels",
    "fit": "micro.fit",
    "shrink": "micro.shrink",
    "export": "micro.export",
    "report": "reporting.report",
}


def result_type(kind: str) -> type[Result]:
    module = importlib.import_module(f"litegauge.{KINDS[kind]}")
    found: type[Result] = getattr(module, f"{kind.title().replace('-', '')}Result")
    return found


def to_json(result: Result) -> bytes:
    # Indenting would put each of a million samples on a line of its own.
    compact = msgspec.json.encode(result)
    return (msgspec.json.format(compact) if len(compact) < 2**20 else compact) + b"\n"


def save(result: Result, path: files.PathLike) -> None:
    """Write a result as the JSON that --json prints."""
    files.write(path, to_json(result))


def load(path: files.PathLike) -> Result:
    """Read a result that `save`, --save or --json wrote with this or an earlier litegauge."""
    return stored.read(path, lambda kind: result_type(kind) if kind in KINDS else None)
