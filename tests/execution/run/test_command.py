"""`run` from end to end."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from models import edited
from support import BACKENDS, MICRO, needs_micro

import litegauge
from litegauge.testing import Builder

GOLDENS = "add0 conv0 leaky_relu3 pad0 quantize0 strided_slice0 sub0 transpose_conv0"


def lookup():
    b = Builder()
    ids = b.input([50], "int32", name="ids")
    return b.build(b.embedding_lookup(ids, np.arange(7.0)[:, None], name="rows"))


def accumulator():
    """Adds its input to a resource variable."""
    b = Builder()
    start = b.subgraph()
    start.assign_variable(start.var_handle(shared_name="total"), [10.0])
    b.call_once(init_subgraph_index=start)
    handle = b.var_handle(shared_name="total")
    total = b.add(b.read_variable(handle, shape=[1]), b.input([1]), name="y")
    b.assign_variable(handle, total)
    return b.build(total)


def moving_sum():
    """Adds its last three inputs, which a variable tensor holds."""
    b = Builder()
    x, state = b.input([1, 1]), b.variable([1, 3])
    return b.build(b.svdf(x, [[1.0]], [[1.0, 1.0, 1.0]], [10.0], state, name="y"))


def where(*cases):
    b = Builder()
    model = b.build(b.where(b.input([2], "bool"), shape=(-1, 1), dtype="int64", name="at"))
    return [each.tolist() for each in litegauge.run(model, inputs=[cases]).arrays["at"]]


@needs_micro
@pytest.mark.parametrize("name", GOLDENS.split())
def test_goldens_on_micro(cli, shared, tmp_path, name):
    folder = shared / "goldens"
    given = enumerate(sorted(folder.glob(f"{name}_input*.csv")))
    flags = [f"--input={position}={path}" for position, path in given]
    output = tmp_path / "y.csv"
    assert cli("run", folder / f"{name}.tflite", "--backend=micro", *flags, "-o", output).code == 0
    paths = (output, folder / f"{name}_golden_int16.csv")
    found, expected = (np.loadtxt(path, int, delimiter=",") for path in paths)
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() == (1 if name == "leaky_relu3" else 0)


@pytest.mark.parametrize(
    "path", ["models/simple_floor_mod.tflite", "goldens/transpose_conv0.tflite"]
)
def test_models_with_restricted_operands_run_with_no_flags(cli, shared, tmp_path, path):
    outcome = cli("run", shared / path, "-o", tmp_path / "y.npz")
    assert (outcome.code, outcome.err) == (0, "")
    stored = litegauge.inspect(shared / path).outputs
    with np.load(tmp_path / "y.npz") as archive:
        assert [list(each.shape) for each in archive.values()] == [each.shape for each in stored]


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_seven_row_lookup_runs_with_no_flags(backend):
    assert set(litegauge.run(lookup(), backend=backend).arrays["rows"].ravel()) == set(range(7))


def test_generated_multiples_stay_modest_when_the_stored_shape_says_nothing():
    b = Builder()
    y = b.tile(b.input((4, 5, 6)), b.input([3], "int32"), shape=(-1, -1, -1), name="y")
    assert litegauge.run(b.build(y)).arrays["y"].shape == (4, 5, 6)


def test_run_generates_what_inputs_does():
    ids = litegauge.inputs(lookup(), cases=3, seed=5).arrays["ids"]
    rows = litegauge.run(lookup(), cases=3, seed=5, backend="compiled").arrays["rows"]
    assert rows.tolist() == ids[..., None].tolist()


def test_a_failure_names_the_case_and_the_input_and_keeps_the_old_file(cli, saved, tmp_path):
    output = tmp_path / "y.npz"
    output.write_text("old")
    outcome = cli("run", saved(lookup()), "-o", output, "--range", "ids=0,99", "--cases", 2)
    assert (outcome.code, outcome.out) == (3, "")
    assert "case 1 of 2" in outcome.err and "--range ids=LOW,HIGH" in outcome.err
    assert sorted(each.name for each in tmp_path.iterdir()) == ["model.tflite", "y.npz"]
    assert output.read_text() == "old"


@needs_micro
def test_an_unsupported_type_is_not_blamed_on_the_inputs(cli, saved):
    b = Builder()
    model = b.build(b.floor_mod(b.input([5], "int32"), b.input([5], "int32")))
    outcome = cli("run", saved(model), "--backend", "micro")
    assert outcome.code == 3
    assert "'INT32' is not supported" in outcome.err and "--range" not in outcome.err


@pytest.mark.parametrize("backend", ["xnnpack", MICRO])
@pytest.mark.parametrize("make", [accumulator, moving_sum])
def test_state_is_reset_between_cases_unless_stateful(make, backend):
    for stateful, expected in ((False, [11, 12, 13]), (True, [11, 13, 16])):
        result = litegauge.run(
            make(), inputs=np.float32([1, 2, 3]), backend=backend, stateful=stateful
        )
        assert result.arrays["y"].ravel().tolist() == expected


def test_quantize_dequantize_and_the_view(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    b = Builder()
    x = b.input([3], "int8", scale=0.5, zero_point=-3, name="x")
    saved(b.build(b.relu(x, name="y"), b.arg_max(x, 0, name="top")))
    (tmp_path / "x.csv").write_text("-1,0.5,2\n7.5,0,0\n")
    flags = ("--inputs", "x.csv", "--quantize", "--dequantize", "-o", "y.txt", "--save", "r.json")
    assert cli("run", "model.tflite", *flags).out == (
        "Wrote 2 cases to y.txt, from xnnpack.\n"
        "\n"
        "input  shape  type  values\n"
        "x      3      int8  from x.csv\n"
        "\n"
        "output  shape   type     min  max  first case\n"
        "y       3       float32    0  7.5  0 0.5 2\n"
        "top     scalar  int32      0    2  2\n"
    )
    assert (tmp_path / "y.txt").read_text() == "y:0,0.5,2\ntop:2\ny:7.5,0,0\ntop:0\n"
    assert litegauge.load("r.json").outputs[0].max == 7.5


def test_outputs_that_differ_in_shape_come_as_a_list():
    assert where([1, 1], [0, 1]) == [[[0], [1]], [[1]]]


def test_an_output_may_be_empty():
    assert where([1, 1], [0, 0], [0, 1]) == [[[0], [1]], [], [[1]]]


@pytest.mark.parametrize("suffix", [".npz", ".txt"])
def test_other_types_pass_through(tmp_path, suffix):
    b = Builder()
    kinds = ("string", "bool", "float16", "float64", "complex64", "uint64", "uint16")
    model = b.build(
        *(b.reshape(b.input([3], kind), [3], name=kind) for kind in kinds[:2]),
        *(b.input([3], kind, name=kind) for kind in kinds[2:]),
    )
    result = litegauge.run(model, tmp_path / f"y{suffix}", cases=2)
    litegauge.save(result, tmp_path / "r.json")
    assert litegauge.load(tmp_path / "r.json") == result
    b = Builder()
    reader = b.build(*(b.input([3], kind, name=kind) for kind in kinds))
    back = litegauge.inputs(reader, inputs=tmp_path / f"y{suffix}").arrays
    np.testing.assert_equal([*back.values()], [*litegauge.inputs(model, cases=2).arrays.values()])


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".bin"])
def test_memory_does_not_grow_with_the_cases(tmp_path, suffix):
    b = Builder()
    model = b.build(-b.input([2**16]))
    tracemalloc.start()
    try:
        litegauge.inputs(model, tmp_path / f"x{suffix}", cases=128)
        litegauge.run(model, tmp_path / f"y{suffix}", inputs=tmp_path / f"x{suffix}")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / f"y{suffix}").stat().st_size / 3


@pytest.mark.parametrize("has_names", [True, False])
def test_compiled_gives_an_output_that_shrinks_in_its_own_shape(has_names):
    b = Builder()
    found = b.where(b.input([3], "bool"), shape=(3, 1), dtype="int64")
    places = b.cast(found, dtype="float32", shape=(3, 1))
    model = b.build(places, b.sum(places, [0, 1]))
    for index in () if has_names else model.graph.subgraphs[0].outputs:
        model = edited(model, index, name="")
    cases = np.array([[0, 0, 0], [0, 1, 1], [1, 1, 1]], bool)
    rows, sums = litegauge.run(model, backend="compiled", inputs=cases).arrays.values()
    assert [each.tolist() for each in rows] == [[], [[1], [2]], [[0], [1], [2]]]
    assert sums.tolist() == [0, 3, 3]


def test_compiled_runs_a_model_whose_tensors_have_no_names():
    b = Builder()
    x, y = b.input([1]), b.input([1])
    graph = b.build(x - y).graph
    tensors = tuple(replace(tensor, name="") for tensor in graph.subgraphs[0].tensors)
    subgraphs = (replace(graph.subgraphs[0], tensors=tensors),)
    model = litegauge.Model.from_graph(replace(graph, subgraphs=subgraphs, signatures=()))
    assert litegauge.run(model, backend="compiled", inputs=[[5.0], [3.0]]).arrays["0"] == 2
