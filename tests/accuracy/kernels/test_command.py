from pathlib import Path

import pytest
from support import needs_micro

import litegauge


def test_the_table_and_the_saved_result(cli, tmp_path):
    flags = ["--op", "conv_2d,Reshape", "--backend", "xnnpack", "--cases", 4]
    outcome = cli("kernels", *flags, "--save", tmp_path / "r.json")
    assert (outcome.code, outcome.err) == (0, "")
    assert "24 cases of 2 ops against reference (seed 0)" in outcome.words
    assert "op xnnpack CONV_2D rounding RESHAPE identical" in outcome.words
    result = litegauge.load(tmp_path / "r.json")
    assert [each.identical + each.rounding for each in result.kernels] == [4] * 6
    assert cli("kernels", *flags, "--strict").code == 1


@needs_micro
def test_a_missing_kernel_is_not_a_failure(cli):
    outcome = cli("kernels", "--op", "exp", "--op", "mirror_pad", "--cases", 2, "--details")
    assert outcome.code == 0
    assert "identical 2/6" in outcome.words
    assert "micro int8 EXP, int16 EXP, int16 MIRROR_PAD" in outcome.words
    assert max(map(len, outcome.out.splitlines())) <= 80


@needs_micro
def test_a_backend_that_ran_nothing_has_not_passed():
    options = {"op": "exp", "type": "int8", "cases": 1}
    (warning,) = litegauge.kernels(backend=["micro", "builtin"], **options).warnings
    assert warning.code == "nothing-compared"
    with pytest.raises(litegauge.RunError, match="nothing was compared on micro"):
        litegauge.kernels(backend="micro", **options)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--op conv2d", "Did you mean 'CONV_2D'?"),
        ("--type uint4", "no cases for type 'uint4'"),
        ("--op neg --type int8", "there are no int8 cases for NEG"),
        ("--cases 0", "--cases must be a whole number from 1"),
        ("--seed -1", "--seed must be"),
        ("--backend reference", "reference is the base too"),
        ("--strict --atol 1", "--strict allows no difference"),
        (f"--reproducer {Path(__file__).name}", "is a file, not a folder"),
    ],
)
def test_bad_options(cli, monkeypatch, flags, message):
    monkeypatch.chdir(Path(__file__).parent)
    outcome = cli("kernels", *flags.split())
    assert (outcome.code, outcome.out) == (2, "") and message in outcome.err
