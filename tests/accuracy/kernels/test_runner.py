import pytest
from support import build_delegate, needs_compiler

import litegauge
from litegauge.session.opening import SESSION_TYPES
from litegauge.session.python_worker.client import WorkerSession


@pytest.fixture(scope="module")
def delegated(tmp_path_factory):
    library = build_delegate("greedy", tmp_path_factory.mktemp("delegate") / "libgreedy.so")

    def kernels(mode, **options):
        chosen = {"delegate": library, "delegate_option": {"mode": mode}}
        return litegauge.kernels(op="logistic", type="float32", cases=5, **chosen, **options)

    return kernels


def test_workers_are_reused(monkeypatch):
    started = []
    monkeypatch.setitem(
        SESSION_TYPES, "worker", lambda config: started.append(config) or WorkerSession(config)
    )
    litegauge.kernels(op=["add", "pad"], backend="builtin", cases=5)
    assert [each.backend for each in started] == ["reference", "builtin"]


@needs_compiler
@pytest.mark.parametrize(
    ("mode", "fault", "failed", "words"),
    [
        ("idle", "mismatch", 5, "the output is"),
        ("fail", "error", 5, "failed while running"),
        ("crash", "crash", 3, "SIGSEGV"),
        ("hang", "timeout", 1, "timed out"),
    ],
)
def test_a_faulty_delegate(delegated, mode, fault, failed, words):
    result = delegated(mode, timeout=1 if mode == "hang" else None)
    (finding,), (kernel,) = result.findings, result.kernels
    assert (finding.fault, kernel.failed, kernel.skipped) == (fault, failed, 5 - failed)
    assert words in finding.message and "libgreedy.so" in finding.backend
    assert mode == "hang" or finding.description == "1 -> 1"


@needs_compiler
@pytest.mark.parametrize(
    ("mode", "message"), [("decline", "did not take the op"), ("refuse", "failed while loading")]
)
def test_a_delegate_that_runs_nothing_gets_no_credit(delegated, mode, message):
    with pytest.raises(litegauge.RunError, match=message):
        delegated(mode)
