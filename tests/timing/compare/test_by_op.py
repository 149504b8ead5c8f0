from support import codes

import litegauge


def test_the_time_of_an_op_that_cannot_run_alone_is_spread_over_the_others(computer, networks):
    computer.refuses_alone = {"RELU"}
    result = litegauge.compare("a.tflite", "b.tflite", backend="fake", processes=4, by_op=True)
    assert codes(result) == ["not-timed", "not-timed"]
    assert [warning.message for warning in result.warnings] == [
        "Op 1 of A could not run alone, so its time is spread over the others.",
        "Op 1, 3 of B could not run alone, so its time is spread over the others.",
    ]
    assert [op.a_ns for op in result.operators] == [451_000, None, 451_000, None]
