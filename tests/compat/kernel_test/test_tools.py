import re

import models
import numpy as np
import pytest

from litegauge import InputGenerator, UsageError
from litegauge.model.builder.builder import Builder

FIRST_VALUES = {
    ("UNIFORM", "float32"): "0.680375457,-0.211234152,0.566198468,0.596880078",
    ("UNIFORM", "int8"): "86,-27,71,75",
    ("UNIFORM", "uint8"): "214,100,199,203",
    ("GAUSSIAN", "float32"): "-0.0813105106,-0.72454536,0.456193328,-0.716792762",
    ("GAUSSIAN", "int8"): "-10,-92,57,-91",
    ("GAUSSIAN", "uint8"): "117,35,185,36",
}


def passing(count=4, **kinds):
    b = Builder()
    return b.build(*(b.input((count,), kind, name=name) for name, kind in kinds.items()))


def tripler():
    b = Builder()
    a = b.input((1, 4), name="a")
    return b.build(signature="serving_default", x=a + a + a, w=b.neg(a))


@pytest.mark.parametrize(("distribution", "kind"), FIRST_VALUES)
def test_unseeded_values_are_upstreams(distribution, kind):
    generator = InputGenerator(passing(a=kind))
    for _ in range(2):
        generator.generate_input(distribution)
        assert generator.get_inputs() == [("a", FIRST_VALUES[distribution, kind])]


def test_streams_run_through_the_inputs_in_name_order():
    generator = InputGenerator(passing(2, c="int8", a="int8", b="uint8", B="int32"))
    generator.generate_input("UNIFORM")
    inputs = dict(generator.get_inputs())
    assert (list(inputs), inputs["a"], inputs["b"]) == (["B", "a", "b", "c"], "86,-27", "199,203")
    assert re.fullmatch(r"-?\d+,-?\d+", inputs["B"])
    generator.generate_input("GAUSSIAN")
    assert [values for _, values in generator.get_inputs()[1:]] == ["-10,-92", "117,35", "57,-91"]


def test_a_seed_reaches_the_whole_range():
    generator, seen = InputGenerator(passing(9000, a="int8")), []
    for seed in (1, 2, 1):
        generator.generate_input("uniform", seed)
        seen.append(generator.get_inputs()[0][1])
    assert seen[0] == seen[2] != seen[1]
    assert len(set(seen[0].split(","))) == 256


def test_a_file_round_trips_without_a_model(tmp_path):
    first, second = InputGenerator(passing(**{"in:0": "float32", "b": "int8"})), InputGenerator()
    first.generate_input()
    first.write_inputs_to_file(tmp_path / "inputs")
    for _ in range(2):
        second.read_inputs_from_file(tmp_path / "inputs")
    assert second.get_inputs() == first.get_inputs()
    assert (tmp_path / "inputs").read_text().startswith("b:-10,-92,57,-91\nin:0:-0.0813105106,")


def test_the_generators_errors(tmp_path):
    for call, words in (
        (InputGenerator().generate_input, "load_model"),
        (lambda: InputGenerator(tripler(), "other"), "no signature 'other'"),
        (lambda: InputGenerator(tripler()).generate_input("POISSON"), "Unsupported distribution"),
        (lambda: InputGenerator().read_inputs_from_file(tmp_path / "none"), "cannot read"),
        (lambda: InputGenerator().write_inputs_to_file(tmp_path / "none"), "no inputs"),
    ):
        with pytest.raises(UsageError, match=words):
            call()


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


def test_inference_diff(cli, saved, tmp_path, wire):
    b = Builder()
    x = b.input((2000, 1), "int8", scale=1.0)
    weights = np.full((1, 1), 1.0)
    model = saved(b.build(b.fully_connected(x, weights, scale=4.0)))
    flags = (f"--model_file={model}", "--num_runs=3", f"--output_file_path={tmp_path / 'out'}")
    outcome = cli("inference_diff", *flags, "--use_xnnpack=false")
    log = re.fullmatch(
        r"INFO: Num evaluation runs: 3\n"
        r"INFO: Reference run latency: avg=(\S+)\(us\), std_dev=\d+\(us\)\n"
        r"INFO: Test run latency: avg=\S+\(us\), std_dev=\d+\(us\)\n"
        r"INFO: OutputDiff\[0]: avg_error=(\S+), std_dev=(\S+)\n",
        outcome.out,
    )
    # The two kernels round some inputs to neighbouring steps, and each round has other inputs.
    assert 0 < float(log[3]) < float(log[2]) < 1
    data = (tmp_path / "out").read_bytes()
    latency, errors = wire(data, 2, 5, 1), wire(data, 2, 5, 3)
    assert wire(data)[1] == [3]
    assert latency[5] == [pytest.approx(latency[4][0] / 9)] == [pytest.approx(float(log[1]), 1e-5)]
    assert errors[2] < errors[3] < errors[1]
    assert errors[3] == [pytest.approx(float(log[2]), 1e-5)]


def test_inference_diff_keeps_indices_valid_and_says_when_both_sides_are_alike(cli, saved):
    b = Builder()
    model = saved(b.build(b.gather(np.eye(3, dtype=np.float32), b.input((8,), "int32"))))
    outcome = cli("inference_diff", f"--model_file={model}", "--num_runs=2", "--delegate=xnnpack")
    assert outcome.out.startswith("WARN: Both sides run XNNPACK")
    assert outcome.out.endswith("avg_error=0, std_dev=0\n")
    refused = cli("inference_diff", f"--model_file={saved(models.dense())}", "--delegate=nnapi")
    assert (refused.code, refused.out) == (1, "")
