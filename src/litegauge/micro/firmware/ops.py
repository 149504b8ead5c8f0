"""Choose the ops whose kernels the firmware links."""

import re
from collections.abc import Sequence

from litegauge.errors import UsageError, near_miss
from litegauge.micro.resolver import all_methods, resolver_method
from litegauge.model.file import Model
from litegauge.results.records import Notice
from litegauge.units import listed


def choose_methods(model: Model | None, names: str | Sequence[str] | None) -> dict[str, str]:
    """The resolver's method by op: for the model's ops and the named ones, or else for all."""
    if model is None and names is None:
        return all_methods()
    methods = {} if names is None else _named_methods(names)
    for _, _, op in model.graph.operators() if model else ():
        if method := resolver_method(op):
            methods[op.name] = method
    return dict(sorted(methods.items()))


def missing_kernel_warnings(model: Model) -> list[Notice]:
    """A warning if the model has ops that TFLite Micro has no kernel for."""
    missing = {op.name for _, _, op in model.graph.operators() if resolver_method(op) is None}
    if not missing:
        return []
    message = (
        f"TFLite Micro has no kernel for {listed(sorted(missing))}, so the board cannot load "
        "this model. List a custom op's kernel in litegauge_ops.h; 'litegauge fit' has advice."
    )
    return [Notice("no-kernel", message)]


def _named_methods(names: str | Sequence[str]) -> dict[str, str]:
    words = re.findall(r"[^\s,;]+", names if isinstance(names, str) else " ".join(names))
    if not words:
        raise UsageError("--ops names no op", "Give names such as CONV_2D,ADD.")
    known = all_methods()
    spellings = {name.lower(): name for name in known}
    methods = {}
    for word in words:
        name = spellings.get(word.lower())
        if name is None:
            hint = near_miss(word, known) or "'litegauge inspect' lists a model's ops."
            raise UsageError(f"TFLite Micro has no kernel for an op '{word}'", hint)
        methods[name] = known[name]
    return methods
