"""Choose and start the backends that `kernels` compares."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from litegauge.accuracy.backend_choice import DEFAULT_BACKENDS, base_config, named_configs
from litegauge.accuracy.kernels.runner import Runner
from litegauge.errors import UsageError
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs


class Configs(NamedTuple):
    """The config of the base, and those under test."""

    base: RuntimeConfig
    tests: list[RuntimeConfig]
    are_named: bool  # The user chose the tests, so none of them may be left out.


def choose_configs(base: str | None, options: Mapping[str, Any]) -> Configs:
    """Make the configs that the options name, or else those of the usual backends."""
    trusted = base_config(base, options)
    named = named_configs(options)
    candidates = named or sweep_configs({**options, "backend": DEFAULT_BACKENDS})
    tests = [config for config in candidates if config != trusted]
    if not tests:
        raise UsageError(f"{trusted.label} is the base too", "Choose another --backend or --base.")
    return Configs(trusted, tests, are_named=bool(named))


class Runners:
    """A started runner for the base and for each config under test.

    A backend whose optional runtime is not installed is left out with a warning, unless the user
    named it. Leaving the `with` block kills all the sessions.
    """

    def __init__(self, configs: Configs) -> None:
        self.tests: list[Runner] = []
        self.warnings: list[Notice] = []
        with ExitStack() as stack:
            # All are opened before any is waited for, so that they start side by side.
            self.base = stack.enter_context(Runner(configs.base))
            candidates = [stack.enter_context(Runner(config)) for config in configs.tests]
            self.base.check_starts()
            for runner in candidates:
                self._add_test(runner, is_named=configs.are_named)
            self._sessions = stack.pop_all()

    def _add_test(self, runner: Runner, *, is_named: bool) -> None:
        try:
            runner.check_starts()
        except UsageError as error:
            if is_named or not runner.config.capabilities.runtime.is_optional:
                raise
            self.warnings.append(Notice("backend-skipped", f"Left out: {error.message}."))
        else:
            self.tests.append(runner)

    def close(self) -> None:
        """End all the sessions, and raise RunError unless each runtime ends cleanly."""
        with self._sessions:
            for runner in (*self.tests, self.base):
                runner.session.close()

    def __enter__(self) -> "Runners":
        return self

    def __exit__(self, *_: object) -> None:
        self._sessions.close()
