"""What `run` says of the outputs when it writes no file."""

import tracemalloc

import numpy as np
import pytest
from described import described
from support import codes

import litegauge
from litegauge.execution.run import previews
from litegauge.testing import Builder

PETS = ["cat", "dog", "emu"]


def scores(shape=(1, 3), dtype="int8"):
    """A model whose output is its input. In int8, the real values are those of a softmax."""
    b = Builder()
    quantization = {"scale": 1 / 256, "zero_point": -128} if dtype == "int8" else {}
    return b.build(b.reshape(b.input(shape, dtype, **quantization), shape, name="y"))


def labelled(text):
    return described(scores(), outputs=[{"labels": "labels.txt"}], files={"labels.txt": text})


@pytest.fixture
def run_on(cli, saved, tmp_path):
    """Run the command on a model, with each array in a file of its own."""

    def call(model, arrays, *flags):
        for name, values in arrays.items():
            np.save(tmp_path / f"{name}.npy", values)
            flags += ("--inputs", tmp_path / f"{name}.npy")
        return cli("run", saved(model), *flags)

    return call


def test_one_case_gives_its_classes_from_the_metadata(run_on):
    words = run_on(labelled("cat\ndog\nemu"), {"a": np.int8([-128, 127, -127])}).words
    assert "class score dog 0.996 emu 0.004 cat 0.000" in words


def test_several_cases_go_by_their_files(run_on, tmp_path):
    (tmp_path / "names.txt").write_text("\n".join(PETS))
    arrays = {"a": np.int8([0, 0, -128]), "b": np.int8([-128, -64, 64])}
    flags = ("--classes", tmp_path / "names.txt", "--save", tmp_path / "r.json")
    words = run_on(scores(), arrays, *flags).words
    assert "1 a.npy cat 0.500 dog 0.500, emu 0.000 2 b.npy emu 0.750 dog 0.250" in words
    (preview,) = litegauge.load(tmp_path / "r.json").previews
    assert preview.rows[1].file == str(tmp_path / "b.npy")
    assert [(each.index, each.score) for each in preview.rows[1].top] == [
        (2, 0.75),
        (1, 0.25),
        (0, 0),
    ]


def test_many_cases_are_counted_and_cut(run_on, monkeypatch):
    monkeypatch.setattr(previews, "MAX_ROWS", 30)
    cases = np.int8([[0, -64, -128]] * 39 + [[-128, 127, -128]])
    words = run_on(labelled("cat\ndog\nemu"), {"a": cases}).words
    assert "best score cat 39 0.500 dog 1 0.996" in words
    assert words.startswith("The commonest top class is 'cat' (39 of 40 times), in 40 cases")
    assert "20 more rows. --top 30 shows all. Only the first 30 of 40 rows are kept" in words


def test_no_class_is_called_the_commonest_in_a_tie(run_on):
    cases = np.int8([[0, -64, -128], [-128, 127, -128]])
    words = run_on(labelled("cat\ndog\nemu"), {"a": cases}).words
    assert words.startswith("The top class varies: 2 classes are each on top 1 of 2 times")


def test_a_lone_score_gives_its_peak(run_on):
    cases = np.int8([[-128]] * 50 + [[127], [0]])
    assert "highest value is 0.996, in case 51" in run_on(scores((1, 1)), {"a": cases}).words


def test_without_names_the_real_values_are_shown(run_on):
    words = run_on(scores(), {"a": np.int8([-128, 64, -64])}).words
    assert "y 0 0.75 0.25 0.750 at index 1" in words


@pytest.mark.parametrize("dtype", ["string", "bool", "float16", "complex64", "uint64"])
def test_any_type_has_a_preview(cli, saved, dtype):
    b = Builder()
    path = saved(b.build(*(b.input(shape, dtype) for shape in ([], [3], [2, 3]))))
    assert "real values" in cli("run", path, "--cases", 30).words
    found = cli("run", path, "--json").json["previews"]
    assert [[row["value_count"] for row in each["rows"]] for each in found] == [[1], [3], [3, 3]]


def test_each_row_of_a_batch_is_ranked_unless_it_holds_a_nan():
    batch = np.float32([[1, 2, 3], [9, np.nan, 0]])
    (preview,) = litegauge.run(scores((2, 3), "float32"), inputs=batch, classes=PETS).previews
    assert [[each.name for each in row.top] for row in preview.rows] == [PETS[::-1], []]
    assert [(each.name, each.wins) for each in preview.totals] == [("emu", 1)]


def test_given_names_go_to_the_output_that_they_fit():
    b = Builder()
    model = b.build(b.relu(b.input([1, 4])), b.relu(b.input([1, 3])))
    found = litegauge.run(model, classes=PETS).previews
    assert [each.class_source for each in found] == [None, "the list of classes"]


def test_given_names_that_do_not_fit_are_an_error_and_labels_a_warning(tmp_path):
    with pytest.raises(litegauge.UsageError, match="has 2 names, but output 'y' has 3 classes"):
        litegauge.run(scores(), tmp_path / "y.npy", classes=PETS[:2])
    assert not list(tmp_path.iterdir())
    with pytest.raises(litegauge.UsageError, match="the outputs are 2x2x3"):
        litegauge.run(scores((2, 2, 3)), classes=PETS)
    assert codes(litegauge.run(labelled("cat\ndog"))) == ["unreadable-metadata"]


def test_the_class_file_is_not_written_over(tmp_path):
    (tmp_path / "names.txt").write_text("\n".join(PETS))
    with pytest.raises(litegauge.UsageError, match="would destroy an input"):
        litegauge.run(scores(), tmp_path / "names.txt", classes=tmp_path / "names.txt")


def test_the_command_keeps_no_outputs_in_memory(cli, saved):
    path = saved(scores((1, 50_000), "float32"))
    cli("run", path)
    tracemalloc.start()
    try:
        assert cli("run", path, "--cases", 100).code == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100 * 50_000 * 4 / 4
