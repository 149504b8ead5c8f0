import random

import pytest
from fakes import MIB
from support import codes

import litegauge
from litegauge import Model, RunError

pytestmark = pytest.mark.usefixtures("networks")


def noisy_machine(runtime, seed):
    """A slowdown with a bias for each process's model, changes of speed, and interruptions."""
    chance = random.Random(seed)
    biases = {}

    def slowdown(model):
        bias = biases.setdefault((model.session, model.entry.model), chance.lognormvariate(0, 0.02))
        speed = 1.3 if runtime.clock.now() % 1.4 < 0.7 else 1
        interruption = 3 if chance.random() < 0.05 else 1
        return bias * speed * interruption

    return slowdown


def test_noise_alone_raises_no_alarm(computer):
    computer.op_ns = {"FULLY_CONNECTED": 5_000_000}  # Long runs keep their number low.
    verdicts = set()
    for seed in range(20):
        computer.slowdown = noisy_machine(computer, seed)
        verdicts.add(
            litegauge.compare(Model("a.tflite"), "a.tflite", backend="fake", max_time=4).verdict
        )
    assert verdicts <= {"same", "inconclusive"}


def test_a_real_change_shows_through_the_same_noise(computer):
    computer.slowdown = noisy_machine(computer, seed=0)
    result = litegauge.compare("a.tflite", "b.tflite", backend="fake")
    assert result.verdict == "slower"
    assert result.ratio_low < 1002 / 902 < result.ratio_high


def test_with_one_config_each_pair_is_one_fresh_pinned_process(computer):
    result = litegauge.compare("a.tflite", "b.tflite", backend="fake", processes=5)
    timed = computer.sessions[2:]  # The first two check the outputs.
    assert [len(session.models[0].op_names) for session in timed] == [4, 3, 4, 3, 4]
    assert all({len(model.op_names) for model in session.models} == {3, 4} for session in timed)
    assert all(session.is_pinned and session.was_closed for session in timed)
    assert result.shared_process
    # Only a model that had its process to itself at first has its memory measured.
    assert (result.a.memory.load_bytes, result.b.memory.load_bytes) == (3 * MIB, 4 * MIB)


def test_close_rivals_make_as_many_runs(computer):
    computer.op_ns = {"FULLY_CONNECTED": 20_000, "RELU": 10_000}
    litegauge.compare("a.tflite", "b.tflite", backend="fake", processes=4)
    a_runs, b_runs = [model.invokes for model in computer.sessions[-1].models[1:3]]
    assert abs(a_runs - b_runs) <= 4 < a_runs / 20  # Their warm-ups differ.


@pytest.mark.parametrize(
    ("cpu_share", "max_time", "seconds"), [(1, None, 9), (0.1, None, 45), (0.2, 9, 9)]
)
def test_only_the_default_time_grows_on_a_crowded_cpu(computer, cpu_share, max_time, seconds):
    computer.op_ns = {"FULLY_CONNECTED": 5_000_000}
    computer.cpu_share = cpu_share
    computer.slowdown = lambda model: (
        1 + 0.3 * (model.session.number % 2 == len(model.op_names) % 2)
    )
    result = litegauge.compare("a.tflite", "b.tflite", backend="fake", max_time=max_time)
    assert result.verdict == "inconclusive"
    assert 0.6 * seconds < computer.clock.now() <= seconds


def test_with_threads_each_pair_is_two_fresh_pinned_processes(computer):
    litegauge.compare("a.tflite", "b.tflite", backend="fake", threads=2, processes=4)
    timed = computer.sessions[2:]  # The first two check the outputs.
    assert [len(session.models[0].op_names) for session in timed] == [4, 3, 3, 4] * 2
    assert all(session.is_pinned and session.was_closed for session in timed)


def test_on_a_board_each_pair_is_a_load_in_the_sides_one_session(board):
    board.slowdown = lambda model: 1 + 0.1 * model.number
    result = litegauge.compare("a.tflite", "b.tflite", backend="board", processes=4)
    assert result.a.process_medians_ns == [1_001_000, 1_092_000, 1_183_000, 1_274_000]
    assert (result.a.memory, len(board.sessions)) == (None, 2)
    for session in board.sessions:
        assert [model.is_loaded for model in session.models] == [False] * 5  # With the check's.
        assert session.was_closed


def test_a_computer_can_be_compared_with_a_board(computer, board):
    result = litegauge.compare("a.tflite", backend=["fake", "board"], processes=4)
    assert result.ratio == pytest.approx(910 / 902)
    assert (len(computer.sessions), len(board.sessions)) == (5, 1)


@pytest.mark.parametrize(("gate", "exit_code"), [("10%", 1), ("11%", 0)])
def test_times_that_never_vary_settle_the_gate(board, gate, exit_code):
    result = litegauge.compare("a.tflite", "b.tflite", backend="board", fail_if_slower=gate)
    assert [result.ratio_low, result.ratio_high] == pytest.approx([1010 / 910] * 2)
    assert (result.verdict, result.exit_code, codes(result)) == ("slower", exit_code, [])


def test_a_failure_on_a_board_names_its_side_and_ends_both_sessions(board):
    def fail_in_b(model):
        if len(model.op_names) == 4:
            raise RunError("the board hung", kind="timeout", phase="invoke")
        return 1

    board.slowdown = fail_in_b
    with pytest.raises(RunError, match=r"^B: the board hung$"):
        litegauge.compare("a.tflite", "b.tflite", backend="board")
    assert [session.alive for session in board.sessions] == [False, False]
