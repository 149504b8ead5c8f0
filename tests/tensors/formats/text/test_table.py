"""A header, an index or a row of empty cells must not add or shift cases in silence."""

import pytest
from support import codes

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.tensors.formats.read import read_tensors
from litegauge.testing import Builder


@pytest.fixture
def feed(tmp_path):
    def of(text, shape=(4,), kind="float32"):
        b = Builder()
        path = tmp_path / "x.csv"
        path.write_text(text)
        return Feed(b.build(b.input(shape, kind, name="x")), inputs=path)

    return of


@pytest.mark.parametrize(
    ("text", "shape", "cause"),
    [
        ("0,1,2,3\n10,-20,30,40\n50,60,-70,80\n", (4,), "header=False"),
        ("0\t1\n10\t-20\n", (2,), "header=False"),
        ("0\n0.5\n1.5\n", (1,), "header=False"),
        ("id,a,b,c\n0,1.5,2.5,3.5\n1,5.5,6.5,7.5\n", (4,), "index=False"),
        ("1,7\n2,9\n3,7\n4,5\n", (2,), "index=False"),
        (",,,\n1,2,3,4\n5,6,7,8\n", (4,), "Line 1 of"),
    ],
)
def test_what_may_not_be_values_gets_a_warning(feed, text, shape, cause):
    (warning,) = feed(text, shape).warnings
    assert warning.code == "ambiguous-table"
    assert cause in warning.message


@pytest.mark.parametrize(
    ("text", "shape", "count"),
    [
        ("0,1,2,3\n", (4,), 1),
        ("0,1,2,3\n4,5,6,7\n", (4,), 2),
        ("0.0,1,2,3\n9,8,7,6\n", (4,), 2),
        ("0,1\n9,8\n", (2, 2), 1),
        ("0\n7\n9\n", (1,), 3),
        ("1,2,3,4\n\n \n5,6,7,8\n,,,\n,,,\n", (4,), 2),
        (",Recording,,\n,,,\na,b,c,d\n1,2,3,4\n5,6,7,8\n", (4,), 2),
        (",a,b\n,1,2\n,5,6\n", (2,), 2),
        ("1,2\n3,4\n,\n5,6\n7,8\n", (2, 2), 2),
        ("[\n[1,2],\n[3,4]\n],\n[\n[5,6],\n[7,8]\n]", (2,), 4),
    ],
)
def test_a_plain_table_gets_none(feed, text, shape, count):
    made = feed(text, shape)
    assert (made.count, codes(made)) == (count, [])


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\n0,1.5,2.5,3.5\n1,5.5,6.5,7.5\n",
        ",a,b,c\n7,1.5,2.5,3.5\n",
        ",0,1,2\n0,1,2,3\n",
        "\ta\tb\tc\n0\t1.5\t2.5\t3.5\n",
        '"";"a";"b";"c"\n"1";1,5;2,5;3,5\n',
        "Unnamed: 0,a,b,c\n0,1.5,2.5,3.5\n",
    ],
)
def test_a_column_without_a_name_is_not_data(feed, text):
    with pytest.raises(
        UsageError, match=r"needs 4 .* 3 columns after one that has no name\n.*index"
    ):
        feed(text)


def test_a_header_that_leaves_half_a_case_is_named(feed):
    with pytest.raises(UsageError, match="holds 12\nLine 1 counts from 0, like a header"):
        feed("0,1,2,3\n9,8,7,6\n5,4,3,2\n", (2, 4), "int32")


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1,2,3,4\n,,,\n5,6,7,8\n", (4,)),
        ("1\t2\n\t\n5\t6\n", (2,)),
        ("a;b\n;\n5;6\n", (2,)),
        ('0.5\n""\n1.5\n', (1,)),
        ("1,2\n,\n3,4\n5,6\n,\n7,8\n", (2, 2)),
    ],
)
def test_a_row_of_empty_cells_among_values_is_refused(feed, text, shape):
    with pytest.raises(UsageError, match=r"the values on line 2 of .*x\.csv are missing"):
        feed(text, shape)


def test_a_table_is_checked_without_a_model_too(tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("0,1,2\n7,8,9\n")
    assert [warning.code for warning in read_tensors(path)[0].warnings()] == ["ambiguous-table"]
    path.write_text(",a,b\n0,8,9\n")
    with pytest.raises(UsageError, match=r"the first column of .* has no name"):
        read_tensors(path)[0].values()
