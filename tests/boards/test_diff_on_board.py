import subprocess
import sys

import models
import numpy as np
import pytest
from support import codes, needs_micro

import litegauge
from litegauge.accuracy.diff.case_count import default_case_count
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select
from litegauge.render.views.diff import sentence
from litegauge.session.config import RuntimeConfig

pytestmark = needs_micro


def verdicts(result):
    (comparison,) = result.comparisons
    return [op.verdict for op in comparison.operators]


def dense_of(*widths):
    b = Builder()
    x = b.input((1, widths[0]))
    for before, after in zip(widths, widths[1:], strict=False):  # noqa: RUF007
        weights = np.random.default_rng(after).normal(size=(after, before))
        x = b.fully_connected(x, weights / before**0.5)
    return b.build(x)


def test_a_port_alone_compares_the_board_with_the_reference(port, network):
    result = litegauge.diff(network, port=port, cases=2)
    (comparison,) = result.comparisons
    assert (result.base, comparison.label) == ("reference", f"board at {port}")
    assert (result.exit_code, result.settings["port"]) == (0, port)
    assert set(verdicts(result)) <= {"identical", "rounding"}
    assert [each.verdict for each in comparison.graph] == ["identical"]
    assert "CONV_2D" in comparison.runtime_host.board.ops


def test_a_hostile_line_changes_no_value(hostile, network):
    result = litegauge.diff(network, base="micro", port=hostile.port, cases=3)
    assert (result.verdict, verdicts(result)) == ("identical", ["identical"] * 5)


def test_the_wrong_kernel_alone_is_blamed_and_its_reproducer_fails(rig, network, tmp_path):
    board = rig(wrong_op="DEPTHWISE_CONV_2D")
    result = litegauge.diff(network, base="micro", port=board.port, cases=2, reproducer=tmp_path)
    assert (result.first_mismatch.index, result.exit_code) == (1, 1)
    assert verdicts(result) == ["identical", "mismatch", *["identical"] * 3]
    command = [sys.executable, "-m", "pytest", "-q", "test_reproducer.py"]
    rerun = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "AssertionError" in rerun.stdout


def test_a_fault_is_a_finding_and_the_later_ops_are_checked(rig, network, cli, saved, tmp_path):
    board = rig(faulty_op="AVERAGE_POOL_2D")
    file = tmp_path / "result.json"
    outcome = cli("diff", saved(network), "--port", board.port, "--base", "micro", "--save", file)
    assert outcome.code == 1
    assert "op 2 (AVERAGE_POOL_2D): the board crashed in case 1; it printed: Hard" in outcome.words
    expected = ["identical", "identical", "mismatch", "identical", "identical"]
    assert verdicts(litegauge.load(file)) == expected


def test_a_fault_after_a_mismatch_is_shown_too(rig, network, cli, saved):
    board = rig(wrong_op="CONV_2D", faulty_op="RESHAPE")
    words = cli("diff", saved(network), "--port", board.port, "--cases", 1).words
    assert "op 0 (CONV_2D): " in words
    assert "op 3 (RESHAPE): the board crashed" in words


def test_slices_are_sent_once_to_a_board_that_holds_one_at_a_time(rig):
    model = dense_of(64, 64, 65, 66)
    board = rig(ram_bytes=24 * 1024)
    result = litegauge.diff(model, base="micro", port=board.port, cases=4)
    assert (verdicts(result), codes(result)) == (["identical"] * 3, ["whole-model-unchecked"])
    assert sentence(result).endswith("but the board ran only slices: 3 of 3 ops.")
    assert board.counts.invokes == 3 * 4
    assert board.counts.received_bytes < 1.2 * model.size_bytes


def test_what_the_board_cannot_run_is_listed_as_unchecked(rig, cli, saved):
    b = Builder()
    x = b.fully_connected(b.input((1, 8)), np.ones((128, 8)))
    x = b.fully_connected(b.abs(x), np.ones((128, 128)))
    board = rig(ram_bytes=24 * 1024, lacks_ops=("ABS",))
    outcome = cli("diff", saved(b.build(x)), "--port", board.port, "--cases", 2)
    assert "unchecked op 1 (ABS): the firmware has no kernel for it" in outcome.words
    assert (
        "unchecked op 2 (FULLY_CONNECTED): its slice does not fit the board's RAM" in outcome.words
    )
    assert "but the board ran only slices: 1 of 3 ops." in outcome.words


def test_a_board_that_runs_nothing_is_no_pass(rig):
    board = rig(lacks_ops=("FULLY_CONNECTED",))
    with pytest.raises(litegauge.RunError, match=r"nothing was compared.*no kernel for FULLY"):
        litegauge.diff(models.dense(), port=board.port)


@pytest.mark.parametrize(("wrong_op", "exit_code"), [(None, 0), ("FULLY_CONNECTED", 3)])
def test_an_unchecked_op_is_not_called_rounding_if_the_outputs_are_off(rig, wrong_op, exit_code):
    model = dense_of(128, 128, 129)
    board = rig(ram_bytes=24 * 1024, flash_model=bytes(model), wrong_op=wrong_op)
    result = litegauge.diff(model, port=board.port, cases=2)
    assert (verdicts(result), result.exit_code) == (["unchecked"] * 2, exit_code)
    assert sentence(result).startswith("Undecided: an unchecked op may be wrong") == bool(wrong_op)


def test_state_is_carried_from_case_to_case(port):
    result = litegauge.diff(models.counter(), port=port, stateful=True, cases=3)
    assert (result.verdict, set(verdicts(result))) == ("identical", {"identical"})


def test_a_board_runs_beside_other_backends(port):
    backends = ["board", "builtin"]
    result = litegauge.diff(models.dense(), port=port, backend=backends, threads=2, cases=1)
    assert {each.label for each in result.comparisons} == {"builtin x2", f"board at {port}"}


def test_of_two_models_only_the_second_runs_on_the_board(port):
    result = litegauge.diff(models.dense(), models.dense(), port=port, cases=1)
    assert (result.base, result.comparisons[0].backend, result.exit_code) == (
        "reference",
        "board",
        0,
    )


def test_a_slow_line_gets_fewer_cases():
    entry = select(litegauge.Model("sample:dscnn"))
    configs = [RuntimeConfig.of({"port": "COM3", "baud": baud}) for baud in (9600, None, 921_600)]
    assert [default_case_count(entry, [config]) for config in configs] == [2, 3, 20]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"base": "board"}, "the base runs on this machine"), ({"expected": {}}, "two comparisons")],
)
def test_a_board_is_never_the_base(options, words):
    with pytest.raises(litegauge.UsageError, match=words):
        litegauge.diff(models.dense(), port="COM3", **options)
