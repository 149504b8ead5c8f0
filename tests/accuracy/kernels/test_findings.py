import runpy

import pytest

import litegauge
from litegauge.accuracy.kernels.runner import CaseOutcome
from litegauge.session.python_worker.client import WorkerSession


def test_a_reproducer_fails_as_the_case_did(tmp_path):
    options = {"op": "average_pool_2d", "type": "float32", "backend": "xnnpack", "strict": True}
    (finding,) = litegauge.kernels(reproducer=tmp_path / "new", **options).findings
    test = runpy.run_path(f"{finding.reproducer}/test_reproducer.py")["test_outputs_match"]
    with pytest.raises(AssertionError) as caught:
        test()
    assert str(caught.value) == finding.message


def test_a_crash_of_the_base_is_a_finding(spoil, tmp_path):
    spoil("reference", lambda *_: CaseOutcome("crash", "crashed with SIGSEGV"))
    result = litegauge.kernels(op="neg", backend="builtin", cases=5, reproducer=tmp_path)
    (finding,) = result.findings
    assert (finding.backend, finding.count, result.kernels[0].skipped) == ("reference", 3, 5)
    runpy.run_path(f"{finding.reproducer}/test_reproducer.py")["test_outputs_match"]()


def test_a_crash_that_does_not_recur_says_so(spoil):
    crashes = [CaseOutcome("crash", "crashed with SIGABRT")]
    spoil("builtin", lambda _, outcome: crashes.pop() if crashes else outcome)
    (finding,) = litegauge.kernels(op="neg", backend="builtin", cases=2).findings
    assert "did not recur" in finding.message


def test_a_crash_at_exit_is_a_finding(monkeypatch, cli):
    def close(self):
        if self.config.backend == "builtin":
            raise litegauge.RunError("builtin crashed with SIGABRT while exiting")

    monkeypatch.setattr(WorkerSession, "close", close)
    outcome = cli("kernels", "--op", "neg", "--backend", "builtin", "--cases", 1)
    assert outcome.code == 1 and "A crash on builtin" in outcome.out
