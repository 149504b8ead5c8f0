import pytest

from litegauge.accuracy.kernels.runner import Runner


@pytest.fixture
def spoil(monkeypatch):
    """`spoil(backend, change)` passes each outcome on a backend through `change(case, outcome)`."""
    real_run = Runner.run

    def install(backend, change):
        def run(self, case):
            outcome = real_run(self, case)
            return change(case, outcome) if self.config.backend == backend else outcome

        monkeypatch.setattr(Runner, "run", run)

    return install
