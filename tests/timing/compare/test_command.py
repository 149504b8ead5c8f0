import models
import pytest
from support import codes, needs_micro

import litegauge

ON_A_COMPUTER = """\
Slower: B takes 11.1% more time than A (10.5% to 11.6%).

                A         B            change
model           a         b
backend         fake      fake
median          902 us    1.00 ms      +11.1%
memory at load  3.00 MiB  4.00 MiB  +1.00 MiB
memory at peak  4.00 MiB  5.00 MiB  +1.00 MiB
file size       2.16 KiB  2.23 KiB      +80 B

  ratio     1.1109 (99% interval 1.1053 to 1.1164)
  evidence  6 processes, interleaved
  outputs   identical in 3 cases
  machine   Fake CPU, 4 CPUs, LiteRT 1.0

op               # in A  # in B       A       B   change
RELU                  -       3       -  100 us  +100 us
FULLY_CONNECTED       0       0  401 us  401 us   -89 ns
FULLY_CONNECTED       2       2  401 us  401 us   -89 ns
RELU                  1       1  100 us  100 us   -22 ns

Failed: B is more than 5% slower.
"""
ON_A_BOARD = """\
Slower: B takes 11.0% more time than A (11.0% to 11.0%).

           A         B         change
model      a         b
backend    board     board
median     910 us    1.01 ms   +11.0%
file size  2.16 KiB  2.23 KiB   +80 B

  ratio     1.1099 (99% interval 1.1099 to 1.1099)
  evidence  4 loads of A, then 4 of B
  outputs   identical in 3 cases
  machine   Fake MCU, 1 CPU, TFLite Micro 1.0

op               # in A  # in B       A       B   change
RELU                  -       3       -  101 us  +101 us
FULLY_CONNECTED       0       0  404 us  404 us  -444 ns
FULLY_CONNECTED       2       2  404 us  404 us  -444 ns
RELU                  1       1  101 us  101 us  -111 ns
"""
WITH_ITSELF_ON_A_BOARD = """\
Same: B's time is +0.0% to +0.0% from A's, inside the noise threshold of 1%.

           A         B         change
model      a         a
backend    board     board
median     910 us    910 us     +0.0%
file size  2.16 KiB  2.16 KiB    none

  ratio     1.0000 (99% interval 1.0000 to 1.0000)
  evidence  4 loads of A, then 4 of B
  outputs   identical in 3 cases
  machine   Fake MCU, 1 CPU, TFLite Micro 1.0
"""
SAME_SIDES = (
    "warning: A and B are the same model with the same settings, so this measures only the noise. "
    "To set one for each, give an option twice, as in --delegate none --delegate LIBRARY.\n"
)


def biased_in_b(step):
    """A slowdown by which b.tflite is faster in some processes, and slower in others."""
    return lambda model: 1 + step * (model.session.number % 3 - 1) * (len(model.op_names) == 4)


def test_the_whole_output_on_a_computer(cli, computer, networks):
    computer.slowdown = biased_in_b(0.002)
    flags = ("--backend", "fake", "--by-op", "--fail-if-slower", "5%")
    outcome = cli("compare", "a.tflite", "b.tflite", *flags)
    assert (outcome.code, outcome.out, outcome.err) == (1, ON_A_COMPUTER, "")


def test_the_whole_output_on_a_board(cli, board, networks):
    outcome = cli("compare", "a.tflite", "b.tflite", "--backend", "board", "--by-op")
    assert (outcome.code, outcome.out, outcome.err) == (0, ON_A_BOARD, "")
    op_counts = {len(model.op_names) for session in board.sessions for model in session.models}
    assert op_counts == {3, 4}  # No slice was loaded.


def test_the_whole_output_for_exactly_equal_times(cli, board, networks):
    outcome = cli("compare", "a.tflite", "--backend", "board")
    assert (outcome.code, outcome.out, outcome.err) == (0, WITH_ITSELF_ON_A_BOARD, SAME_SIDES)


def test_a_much_slower_model_fails_the_gate_and_its_extra_ops_are_named(cli, saved):
    a, b = saved(models.dense(256, 1, 16), "a.tflite"), saved(models.dense(256, 6, 16), "b.tflite")
    outcome = cli("compare", a, b, "--fail-if-slower", "2%", "--by-op", "--json")
    result = outcome.json
    assert (outcome.code, result["verdict"], result["regression"]) == (1, "slower", True)
    assert 1 < result["ratio_low"] < result["ratio"] < result["ratio_high"]
    assert result["outputs"]["agree"] is False
    assert result["b"]["model"]["size_bytes"] == b.stat().st_size
    assert [(op["a_index"], op["b_index"]) for op in result["operators"]] == [
        (0, 0),
        *((None, index) for index in range(1, 6)),
    ]
    change = result["a"]["median_ns"] * (result["ratio"] - 1)
    assert sum(op["change_ns"] for op in result["operators"]) == pytest.approx(change)


@needs_micro
def test_an_option_given_twice_applies_to_a_then_b(cli, saved):
    flags = ("--backend", "micro", "--backend", "xnnpack", "--fail-if-slower", "2%", "--markdown")
    outcome = cli("compare", saved(models.dense(256, 2, 32)), "--processes", 4, *flags)
    assert outcome.code == 0
    assert outcome.out.startswith("**Faster: ")
    assert "| backend | micro | xnnpack |" in outcome.out
    assert "4 pairs of processes" in outcome.out
    assert "outputs: agree" in outcome.out or "outputs: identical" in outcome.out


def test_a_gate_within_a_wide_interval_is_undecided(computer, networks):
    computer.slowdown = biased_in_b(0.05)
    result = litegauge.compare(
        "a.tflite", "b.tflite", backend="fake", processes=4, fail_if_slower="20%"
    )
    assert (result.exit_code, codes(result)) == (0, ["gate-unsure"])
    assert result.warnings[0].message == (
        f"The gate is undecided: B may be up to {result.ratio_high - 1:.1%} slower. "
        "Raise --processes to settle it."
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--threads", 1, "--threads", 2, "--threads", 3), "given 3 times"),
        (("--fail-if-slower", "2"), "not a percentage"),
        (("--fail-if-unsure",), "needs --fail-if-slower"),
        (("--processes", 1), "from 4 to"),
    ],
)
def test_bad_options_are_refused(cli, flags, words):
    outcome = cli("compare", "sample:dscnn", *flags)
    assert outcome.code == 2
    assert words in outcome.err
