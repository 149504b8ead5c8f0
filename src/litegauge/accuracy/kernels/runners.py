"""Choose and start the backends that `kernels` compares."""

from collections.abc import Mapping, Sequence
from typing import Any

from litegauge.accuracy.backend_choice import USUAL, base_config, named_configs
from litegauge.accuracy.kernels.judge import Runner
from litegauge.errors import UsageError
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs


def configs(
    base: str | None, options: Mapping[str, Any]
) -> tuple[RuntimeConfig, list[RuntimeConfig], bool]:
    """The base, the runtimes under test, and whether the options single those out."""
    first, named = base_config(base, options), named_configs(options)
    found = named or sweep_configs({**options, "backend": USUAL})
    if not (others := [each for each in found if each != first]):
        raise UsageError(f"{first.label} is the base too", "Choose another --backend or --base.")
    return first, others, bool(named)


def available(runners: Sequence[Runner], required: bool, warnings: list[Notice]) -> list[Runner]:
    """The runners that start. Only micro's wheel may be missing, unless it was asked for."""
    found = []
    for runner in runners:
        try:
            runner.check()
            found.append(runner)
        except UsageError as error:
            if required or runner.config.backend != "micro":
                raise
            warnings.append(Notice("backend-skipped", f"Left out: {error.message}."))
    return found
