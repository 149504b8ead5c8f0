import litegauge


def test_a_board_refuses_several_processes(cli, board, networks):
    outcome = cli("bench", "a.tflite", "--backend", "board", "--processes", 2)
    assert (outcome.code, outcome.out, board.sessions) == (2, "", [])
    assert outcome.err == (
        "error: backend board is one running program, so it cannot be sampled in 2 fresh "
        "processes\n"
        "       Leave out --processes.\n"
    )
    assert cli("bench", "a.tflite", "--backend", "board", "--processes", 1).code == 0


def test_the_processes_share_the_minimum_time(computer, networks):
    computer.overhead_ns = 100_000  # A run then takes 1 ms.
    result = litegauge.bench("a.tflite", backend="fake", processes=2, min_time="21ms")
    assert [len(each.samples_ns) for each in result.benchmarks[0].processes] == [11, 11]
