import pytest
from described import described
from models import dense

from litegauge import UsageError
from litegauge.model.entry import select
from litegauge.model.metadata.class_names import class_names

NAMES = ("cat", "hot dog", "émeu")


def named(model, classes=None):
    entry = select(model)
    return class_names(entry, entry.outputs[0], classes, 3)


def labelled(text):
    return described(dense(3), outputs=[{"labels": "labels.txt"}], files={"labels.txt": text})


@pytest.mark.parametrize(
    "data",
    [
        "cat\nhot dog\némeu".encode(),
        "cat\r\nhot dog \r\némeu\r\n\r\n\r\n".encode("utf-8-sig"),
        "cat\rhot dog\rémeu\r".encode("utf-16"),
        "\ncat\n\nhot dog\n\némeu\n".encode(),
        "0 cat\n1 hot dog\n2 émeu\n".encode(),
        "2: émeu\n0: cat\n1: hot dog\n".encode(),
        "1. cat\n2. hot dog\n3. émeu\n".encode(),
        "index,name\n0,cat\n1,hot dog\n2,émeu\n".encode(),
        "n00000001 cat\nn00000002 hot dog\nn00000003 émeu\n".encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, data):
    (tmp_path / "classes.txt").write_bytes(data)
    assert named(dense(3), tmp_path / "classes.txt").names == NAMES


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1 finger\n2 fingers\n3 fingers", ("1 finger", "2 fingers", "3 fingers")),
        ("0 cat\n2 dog", ("cat", "1", "dog")),
        ("7\n8\n9", ("7", "8", "9")),
    ],
)
def test_numbers_in_names(tmp_path, text, names):
    (tmp_path / "classes.txt").write_text(text)
    assert named(dense(3), tmp_path / "classes.txt").names == names


def test_given_names_come_before_the_metadata():
    model = labelled("a\nb\nc\n")
    assert named(model).names == ("a", "b", "c")
    assert named(model, NAMES).names == NAMES
    assert named(dense(3)) is None


def test_a_count_that_does_not_match_is_an_error():
    with pytest.raises(UsageError, match=r"has 4 names, but output .* has 3 classes\n.*'none'"):
        named(dense(3), ["none", *NAMES])
    with pytest.raises(UsageError, match=r"labels.txt in the metadata has 2 names.*\n.*--classes"):
        named(labelled("a\nb\n"))
