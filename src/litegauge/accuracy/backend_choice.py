"""Choose the base of `diff` and `kernels`, and the backends that they compare with it."""

from collections.abc import Mapping
from typing import Any

from litegauge.backends import BUILTIN, MICRO, REFERENCE, XNNPACK
from litegauge.session.config import RuntimeConfig, sweep_configs

# The backends that are compared unless the user names some. The best base comes first.
# Backend compiled is left out: on a CPU, it runs the kernels of xnnpack.
DEFAULT_BACKENDS = (REFERENCE.name, BUILTIN.name, XNNPACK.name, MICRO.name)


def base_config(base: str | None, options: Mapping[str, Any]) -> RuntimeConfig:
    """Make the base's config. It runs on this machine and one thread, whatever the options say."""
    return RuntimeConfig.of(
        {"backend": base or DEFAULT_BACKENDS[0], "timeout": options.get("timeout")}
    )


def named_configs(options: Mapping[str, Any]) -> list[RuntimeConfig]:
    """Make the configs under test if the options single any out, and otherwise none."""
    names_backend = any(options.get(name) for name in ("backend", "delegate", "delegate_option"))
    names_accelerator = options.get("accelerator") not in (None, "cpu")
    if names_backend or names_accelerator:
        return sweep_configs(options)
    return []
