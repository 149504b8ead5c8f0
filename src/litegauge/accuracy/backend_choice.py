"""The runtimes that diff and kernels set against a base."""

from collections.abc import Mapping
from typing import Any

from litegauge.session.config import RuntimeConfig, sweep_configs

# The best base comes first. On a CPU, backend compiled runs the kernels of xnnpack.
USUAL = ("reference", "builtin", "xnnpack", "micro")


def base_config(base: str | None, options: Mapping[str, Any]) -> RuntimeConfig:
    return RuntimeConfig.of({"backend": base or USUAL[0], "timeout": options.get("timeout")})


def named_configs(options: Mapping[str, Any]) -> list[RuntimeConfig]:
    """The runtimes under test, if the options single any out."""
    is_named = any(options.get(key) for key in ("backend", "delegate", "delegate_option"))
    return (
        sweep_configs(options)
        if is_named or options.get("accelerator") not in (None, "cpu")
        else []
    )
