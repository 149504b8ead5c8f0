"""Reading labels, and matching them to cases and classes."""

import numpy as np
import pytest

from litegauge import UsageError
from litegauge.accuracy.evaluate.labels.classes import map_classes
from litegauge.accuracy.evaluate.labels.label_file import read_labels
from litegauge.accuracy.evaluate.labels.matching import match_labels
from litegauge.model.metadata.class_names import ClassNames

FILES = ["val/a.png", "val/b.png", "val/sub/c.png"]
NAMES = ("dog", "sea lion", "cat")


@pytest.fixture
def classes(tmp_path):
    """Map the labels in a text, or else those of the folders, to a model's classes."""

    def call(text, files=FILES, names=NAMES, count=3, roots=("val",)):
        table = None
        if text is not None:
            (tmp_path / "y.csv").write_bytes(text.encode())
            table = read_labels(tmp_path / "y.csv")
        known = ClassNames(names, "the list", {}) if names else None
        return map_classes(match_labels(table, files, roots), count, known).truth.tolist()

    return call


@pytest.mark.parametrize(
    "text",
    [
        "2\n0\n1\n",
        "2, 0, 1",
        "[2 0\n 1]",
        "2.0e+00\n0.0\n1.0",
        "\ufeffMy labels\r\n\r\nlabel\r\n2\r\n0\r\n1\r\n",
        "cat\ndog\nsea lion",
        "Label\n CAT \ndog\nsea_lion\n",
        "cat,dog,sea lion",
        "c.png,1\na.png,2\nb.png,0",
        "Run 3\nfile;label\nsub\\c.png;sea lion\n./a.png;cat\n;\nval/B.PNG;dog",
        "b.png 0\na.png 2\nsub/c.png 1",
        "label\tpath\n1\tc.png\n2\ta.png\n0\tb.png",
        ",file,split,label\n0,c.png,val,1\n1,a.png,val,2\n2,b.png,val,0",
        "id,label\nc,1\na,2\nb,0",
        "b.png,3,0\na.png,3,2\nc.png,3,1",
        "b.png,3.0,0.0\na.png,3.0,2.0\nc.png,3.0,1.0",
    ],
)
def test_every_form_gives_the_same_labels(classes, text):
    assert classes(text) == [2, 0, 1]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "holds no labels"),
        ("0\n1", "holds 2 labels, but the inputs hold 3 cases"),
        ("0\n2\n0\n1", "If the first line is a header"),
        ("1\n2\n3", "the label of val/sub/c.png is 3, but the model's 3 classes are 0 to 2"),
        ("0\n-1\n1", "is -1"),
        ("0\n0.5\n1", "is 0.5"),
        ("0\nnan\n1", "label 2 of .* is NaN"),
        ("0\nN/A\n1", "the label of val/b.png is 'N/A', among numbers"),
        ("cat\ndogs\ncat", "Did you mean 'dog'"),
        ("a.png,2\nb.png,0", "has no label for val/sub/c.png"),
        ("a.png,2\nb.png,0\nc.png,1\nd.png,1", "inputs lack: 'd.png'"),
        ("a.png,2\nb.png,0\ntrain/c.png,1", "inputs lack: 'train/c.png'"),
        ("a.png,2\nb.png,0\nc.png,1\na.png,1", "gives val/a.png two labels"),
        ("a.png,2\nb.png,\nc.png,1", "line 2 of .* has 1 cell"),
        ("a.png,cat,x\nb.png,dog,x\nc.png,cat,x", "2 columns that could hold the label"),
    ],
)
def test_labels_that_do_not_fit_are_refused(classes, text, message):
    with pytest.raises(UsageError, match=message):
        classes(text)


def test_a_name_in_two_folders_is_not_guessed(classes):
    with pytest.raises(UsageError, match=r"could be x/a\.png, y/a\.png"):
        classes("a.png,0\na.png,1", files=["x/a.png", "y/a.png"])


def test_an_array_takes_only_a_table_whose_order_is_known(classes):
    files = ["x.npy"] * 2
    assert classes("t1.bin,3,2\nt0.bin,3,0", files) == [2, 0]
    assert classes(",0\n0,2\n1,0", files) == [2, 0]
    with pytest.raises(UsageError, match="inputs lack"):
        classes("id,label\n1,2\n0,0", files)


def test_numeric_folders_are_indices_unless_the_classes_are_numbers_too(classes):
    files = ["val/10/a.png", "val/2/deep/b.png"]
    assert classes(None, files, names=None, count=11) == [10, 2]
    as_text = tuple(sorted(map(str, range(11))))
    assert classes(None, files, names=as_text, count=11) == [2, 3]


def test_named_folders_are_sorted_only_if_all_are_there(classes):
    files = ["val/dog/a.png", "val/cat/b.png"]
    assert classes(None, files, names=None, count=2) == [1, 0]
    assert classes(None, files, roots=["val/dog", "val/cat"]) == [0, 2]
    with pytest.raises(UsageError, match=r"there are 2 classes .* but the model has 3"):
        classes(None, files, names=None)


@pytest.mark.parametrize("text", ["cat\nCat\ndog", "0\ncat\ndog"])
def test_a_slip_does_not_become_a_class(classes, text):
    with pytest.raises(UsageError, match="no clear order"):
        classes(text, names=None)


def test_accents_match_however_they_are_stored(classes):
    files = ["val/cafe\u0301/e\u0301.png"]
    names = ("tea", "caf\u00e9", "milk")
    assert classes(None, files, names) == classes("\u00e9.png,1", files, names) == [1]


def test_one_hot_columns_go_by_their_names(judge, tmp_path):
    (tmp_path / "y.csv").write_text("cat,dog,sea lion\n1,0,0\n0,1,0\n")
    assert judge(np.eye(3)[[2, 0]], tmp_path / "y.csv", classes=NAMES).models[0].correct == 2


def test_two_classes_of_one_name_are_not_guessed(classes):
    with pytest.raises(UsageError, match="could be output 0, 2"):
        classes("crane\ndog\ndog", names=("crane", "dog", "crane"))


def test_a_file_beside_the_folders_is_refused(classes):
    with pytest.raises(UsageError, match=r"val/a\.png is not in the folder of a class"):
        classes(None)


@pytest.mark.parametrize(
    "labels",
    [
        np.eye(3, dtype=bool)[[2, 0, 0]],
        np.array([[2.0], [0], [0]]),
        np.array([b"cat", b"dog", b"dog"]),
    ],
)
def test_arrays_in_a_file_and_in_python(judge, tmp_path, labels):
    np.save(tmp_path / "y.npy", labels)
    for source in (tmp_path / "y.npy", iter(labels)):
        (score,) = judge(np.eye(3)[[2, 0, 1]], source, classes=NAMES).models
        assert score.confusion == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]
