"""The runtimes that diff and kernels set against a base."""

from collections.abc import Mapping, Sequence
from typing import Any

from litegauge.session.target import RuntimeOptions, Target, matrix

# The best base comes first. On a CPU, backend compiled runs the kernels of xnnpack.
USUAL = ("reference", "builtin", "xnnpack", "micro")


class BackendOptions(RuntimeOptions, total=False):
    """The options that choose the runtimes under test."""

    backend: str | Sequence[str] | None


def base_target(base: str | None, options: Mapping[str, Any]) -> Target:
    return Target.of({"backend": base or USUAL[0], "timeout": options.get("timeout")})


def named_targets(options: Mapping[str, Any]) -> list[Target]:
    """The runtimes under test, if the options single any out."""
    is_named = any(options.get(key) for key in ("backend", "delegate", "delegate_option"))
    return matrix(options) if is_named or options.get("accelerator") not in (None, "cpu") else []
