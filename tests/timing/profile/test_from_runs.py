import pytest

import litegauge

pytestmark = pytest.mark.usefixtures("networks")


def warnings_of(backend="fake", **keywords):
    result = litegauge.profile("a.tflite", backend=backend, runs=3, **keywords)
    return [(warning.code, warning.message) for warning in result.warnings]


def test_an_op_that_cannot_run_alone_is_named_with_the_reason(computer):
    computer.op_ns["RELU"] = 1000
    computer.refuses_alone = {"RELU"}
    message = "Op 1 could not run alone, and the shares leave that out: the runtime refused RELU"
    assert warnings_of() == [("not-timed", message)]


@pytest.mark.parametrize(
    ("alone", "threads", "share", "cause"),
    [
        (1.5, 1, "150%", "Together, the runtime fuses or skips some ops. Try --backend builtin."),
        (
            0.5,
            1,
            "50%",
            "Alone, an op finds its data in the cache, so large weights look too cheap.",
        ),
        (1.5, 2, "150%", "Alone, each op pays for waking its threads. Try --threads 1."),
    ],
)
def test_rows_that_do_not_add_up_get_a_likely_cause(computer, alone, threads, share, cause):
    computer.slowdown = lambda model: alone if len(model.op_names) == 1 else 1
    message = f"The rows add up to {share} of the whole model's 902 us. {cause}"
    assert warnings_of(threads=threads) == [("sum-differs", message)]


def test_a_native_profile_blames_neither_slices_nor_python(board):
    board.overhead_ns = 300_000
    message = (
        "The rows add up to 75% of the whole model's 1.20 ms. "
        "The runtime's profiler leaves out what happens between the ops."
    )
    assert warnings_of("board") == [("sum-differs", message)]
