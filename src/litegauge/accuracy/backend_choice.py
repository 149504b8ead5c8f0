"""Choose the base of `diff` and `kernels`, and the backends that they compare with it."""

from collections.abc import Mapping
from typing import Any

from litegauge.backends import BUILTIN, MICRO, REFERENCE, XNNPACK, recorded_backend
from litegauge.errors import UsageError
from litegauge.session.config import RuntimeConfig, sweep_configs

# The backends that are compared unless the user names some. The best base comes first.
# Backend compiled is left out: on a CPU, it runs the kernels of xnnpack.
DEFAULT_BACKENDS = (REFERENCE.name, BUILTIN.name, XNNPACK.name, MICRO.name)


def base_config(base: str | None, options: Mapping[str, Any]) -> RuntimeConfig:
    """Make the base's config. It runs on this machine and one thread, whatever the options say."""
    if recorded_backend(base).needs_port:
        message = f"the base runs on this machine, so it cannot be {base}"
        raise UsageError(message, "Leave out --base: the board at --port is compared with it.")
    return RuntimeConfig.of(
        {"backend": base or DEFAULT_BACKENDS[0], "timeout": options.get("timeout")}
    )


def named_configs(options: Mapping[str, Any]) -> list[RuntimeConfig]:
    """Make the configs under test if the options single any out, and otherwise none."""
    names_backend = any(options.get(name) for name in ("backend", "delegate", "delegate_option"))
    names_accelerator = options.get("accelerator") not in (None, "cpu")
    names_board = options.get("port") not in (None, "none")
    if names_backend or names_accelerator or names_board:
        return sweep_configs(options)
    return []


def runtime_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """The runtime options as a result's settings hold them, whichever backends each is for."""
    here = RuntimeConfig.of({**options, "backend": None, "port": None, "baud": None})
    return here.settings | {"port": options.get("port"), "baud": options.get("baud")}
