import pytest


@pytest.fixture
def report(cli, tmp_path):
    def call(base, test):
        (tmp_path / "base").write_text(base)
        (tmp_path / "test").write_text(test)
        flags = (f"--{name}={tmp_path / name}" for name in ("base", "test", "output"))
        outcome, output = cli("generate_diff_report", *flags), tmp_path / "output"
        return outcome.code, output.read_text() if output.exists() else outcome.err

    return call


def test_the_diff_report(report):
    base = "a:1,2\nb:1,2,3,4\nminus:-2,-4\nwide:16777217\nnan:1,2\n"
    test = "nan:nan,2\nwide:16777216\nminus:-2,-3\nb:1,2,3,6\na:1,2\n"
    rows = "a:0,0\nb:0.25,0.5\nminus:0.176777,0.25\nwide:5.96046e-08,5.96046e-08\nnan:inf,inf\n"
    assert report(base, test) == (0, f"Normalized L2 Error,Normalized Max Diff\n{rows}")


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("a:1,2\nb:1", "Golden and test tensor dimensions don't match."),
        ("b:1,2", "Missing tensor a in test tensors."),
        ("a:1", "2 values in the base, but 1 in the test"),
        ("", "holds no values"),
    ],
)
def test_files_that_cannot_be_compared_give_no_report(report, test, words):
    code, message = report("a:1,2", test)
    assert code == 1
    assert words in message
