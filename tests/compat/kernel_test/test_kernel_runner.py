import pytest
from compat.helpers import FIRST_VALUES, tripler

from litegauge import UsageError


@pytest.fixture
def runner(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda model, *flags: cli("kernel_runner", f"--tflite_model={saved(model)}", *flags)


def test_the_runner_generates_dumps_and_replays(runner, tmp_path):
    flags = ("--input_distribution=GAUSSIAN", "--input_distribution=UNIFORM")
    assert runner(tripler(), *flags, "--dump_input_to_file=in").code == 0
    assert (tmp_path / "in").read_text() == f"a:{FIRST_VALUES['UNIFORM', 'float32']}\n"
    (tmp_path / "in").write_bytes(b"\xef\xbb\xbfa:1,1,2,0.5,\r\n\r\n")
    outcome = runner(tripler(), "--read_input_from_file=in", "--dump_output_to_file=out.csv")
    assert (outcome.code, outcome.out, outcome.err) == (0, "", "")
    assert (tmp_path / "out.csv").read_text() == "w:-1,-1,-2,-0.5\nx:3,3,6,1.5\n"


def test_the_kernel_type_chooses_the_kernels(runner, monkeypatch):
    backends = []

    def run(model, backend, **options):
        backends.append(backend)
        raise UsageError("enough")

    monkeypatch.setattr("litegauge.compat.kernel_test.kernel_runner.run", run)
    for kind in ("", "REFERENCE", "reference", "NNAPI", "REFERNCE"):
        assert runner(tripler(), f"--kernel_type={kind}").code == 255
    assert backends == ["builtin", "reference", "reference"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a:1,2,3", "needs 4 float32 values"),
        ("a:1,2,x,4", "is not a number"),
        ("b:1,2,3,4", "no such input"),
        ("1,2,3,4", "Expected <name>:<value>"),
        ("a:1,2,3,4\na:1,2,3,4", "2 times"),
    ],
)
def test_a_bad_input_file_leaves_no_output(runner, tmp_path, text, words):
    (tmp_path / "in").write_text(text)
    outcome = runner(tripler(), "--read_input_from_file=in", "--dump_output_to_file=out")
    assert (outcome.code, (tmp_path / "out").exists()) == (255, False)
    assert words in outcome.err


@pytest.mark.parametrize("flag", ["--dump_input_to_file", "--dump_output_to_file"])
def test_no_dump_replaces_the_replayed_file(runner, tmp_path, flag):
    (tmp_path / "in").write_text("a:1.0,2,3,4")
    outcome = runner(tripler(), "--read_input_from_file=in", f"{flag}=in")
    assert (outcome.code, (tmp_path / "in").read_text()) == (255, "a:1.0,2,3,4")
