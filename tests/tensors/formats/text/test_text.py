"""Text as people save or type it."""

import pytest

from litegauge import UsageError
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder


@pytest.fixture
def read(tmp_path):
    def cases(text, kind="float32", scale=None, **options):
        b = Builder()
        model = b.build(b.input((2, 2), kind, scale=scale, name="x:0"))
        path = tmp_path / "x.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return [x.ravel().tolist() for (x,) in Feed(model, inputs=path, **options)]

    return cases


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,3,40",
        "1.5;-2;3;40;\n",
        "1.5 -2\t3  40",
        "1.5\r\n-2\r\n3\r\n40\r\n",
        "1.5,-2\r3,40\r",
        "\ufeff1.5, -2,\n\n,,\n3, 4E1,\n",
        '"1.5","-2","+3","40"',
        "[[1.5 -2.]\n [3. 40.]]",
        "1.5,\N{MINUS SIGN}2,3,40",
        "1,5;-2;3;40",
        "Recording 7\na,b,c,d\n1.5,-2,3,40\n",
        "Exported: today\n# comment\n1.5,-2,3,40\n",
        "x:0:1.5,-2,3,40\n",
        "\ufeffMy inputs\r\n\r\nX:0: 1.5; -2; 3; 40\r\n",
        "0:1.5,-2,3,40",
        "x:0: as recorded on Monday\nx:0:1.5,-2,3,40",
        '"1,5","-2,0","3,0","4,0e1"',
        '"1,5",-2,3,40',
        '"1,5";"-2";"3";"40"',
        '"1,5"\n-2\n3\n40\n',
        'x:0:"1,5",-2,3,40',
        '"1.5,-2,3,40"',
        '"[1.5,-2]","[3,40]"',
        "1.5,-2,3,40\r\n".encode("utf-16"),
        "\ufeffx:0:1.5,-2,3,40\r\n".encode("utf-16-be"),
    ],
)
def test_forms_of_one_case(read, text):
    assert read(text) == [[1.5, -2, 3, 40]]


@pytest.mark.parametrize(
    "text",
    ["1,2,3,4\n5,6,7,8", "1,2\n3,4\n\n5,6\n7,8", "1 2 3 4 5 6 7 8", "x:0:1,2,3,4\nx:0:5,6,7,8"],
)
def test_several_cases(read, text):
    assert read(text, "int32") == [[1, 2, 3, 4], [5, 6, 7, 8]]


@pytest.mark.parametrize(
    "mark", ["#N/A", "#DIV/0!", "#NV", "NA", "n/a", "<NA>", "NULL", "None", "-"]
)
def test_a_missing_first_value_is_not_a_title(read, mark):
    with pytest.raises(UsageError, match=f"value 1 on line 2 .* is not a number: '{mark}'"):
        read(f"level\n{mark}\n1\n2\n3\n4\n")


@pytest.mark.parametrize("name", ["", "x:0:"])
@pytest.mark.parametrize(("kind", "scale"), [("int8", 0.5), ("int32", None)])
def test_whole_numbers_in_float_notation_are_integers(read, name, kind, scale):
    assert read(f"{name}1.0e+01 -2.0e+01 0.0 127.", kind, scale) == [[10, -20, 0, 127]]


def test_large_whole_numbers_in_float_notation_stay_exact(read):
    assert read("1.0,2,3,9.007199254740993e15", "int64") == [[1, 2, 3, 2**53 + 1]]


def test_complex_numbers_as_numpy_and_upstream_write_them(read):
    assert read("(1+2j),1-2i,3j,4", "complex64") == [[1 + 2j, 1 - 2j, 3j, 4]]


def test_bools_as_words(read):
    assert read("TRUE,false,1,0", "bool") == [[True, False, True, False]]


def test_strings_as_csv(read):
    assert read('a,"b,c"\nd e,é', "string") == [[b"a", b"b,c", b"d e", "é".encode()]]


def test_floats_for_a_quantized_input_need_quantize(read):
    with pytest.raises(
        UsageError, match=r"is quantized int8, but .*x\.csv holds floats\nAdd --quantize"
    ):
        read("0.25,1,2,900", "int8", 0.5)
    assert read("0.25,1,2,900", "int8", 0.5, quantize=True) == [[1, 2, 4, 127]]
    assert read("1,2,3,4", "int8", 0.5, quantize=True) == [[2, 4, 6, 8]]
    assert read("1,2,3,4", "int8", 0.5) == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("1,2,3", "int8", r"input 'x:0' needs 4 int8 values \(2x2\), but .*x.csv holds 3"),
        ("x:0:1,2,3,4\nx:0:1,2", "int8", r"needs 4 int8 values \(2x2\), but line 2 of .* holds 2"),
        ("1,2,128,4", "int8", r"'x:0' is int8, from -128 to 127, but value 3 in .*x.csv is 128"),
        ("1,2,3," + "9" * 30, "int64", "but value 4 in"),
        ("1,2.5,3,4", "int32", r"is int32, but value 2 in .* is 2\.5"),
        ("1,2,3,1e39", "float32", r"reaches 3\.403e\+38, but value 4"),
        ("1,2,3,1e999", "float32", "value 4 on line 1 .* is too large"),
        (
            "1,2\n3,4x",
            "float32",
            r"value 2 on line 2 of .*x.csv \(for input 'x:0'\) is not a number",
        ),
        ("1,2,1_0,4", "float32", "is not a number: '1_0'"),
        ("oops,2,3,4\n1,2,3,4", "float32", "value 1 on line 1 .* is not a number"),
        ("#DIV/0!,2,3,4\n1,2,3,4", "float32", "value 1 on line 1 .* is not a number: '#DIV/0!'"),
        ("1,2,3,4\n#N/A,2,3,4", "float32", "value 1 on line 2 .* is not a number"),
        ("1,(2.5),3,4", "complex64", "value 2 on line 1 .* is not a number"),
        ("1,,2,3,4", "float32", "value 2 on line 1 .* is missing"),
        ("1,000;2;3;4", "float32", "the comma in '1,000' .* is ambiguous"),
        ("0,1,2,3\n.5,.5,.5,.5", "float32", "could be column numbers"),
        ("".join(f"{n},1,2,3,4\n" for n in range(4)), "float32", "no column of labels"),
        ("\n\n", "float32", "holds no values"),
        ("y:1,2,3,4", "float32", "names 'y', but the model has no such input"),
        ("1,2,3,4".encode("utf-16-le"), "float32", "is not UTF-8"),
        ('"0,5","1,5"', "float32", "needs 4 float32 values .* holds 2"),
        ('"0,5"\n"1,5"', "float32", "the comma in '0,5' on line 1 .* is ambiguous"),
        ('"0,5",1,2', "int32", "the comma in '0,5' on line 1 .* is ambiguous"),
        ('"1,000",2,3', "float32", "the comma in '1,000' on line 1 .* is ambiguous"),
        ('"1,234.5",2,3', "float32", "the comma in '1,234.5' on line 1 .* is ambiguous"),
        ("1,5;3.000,5;2;4", "float32", "the comma in '3.000,5' on line 1 .* is ambiguous"),
        ("1;3\xa0000;2", "float32", "the space in '3.000' on line 1 .* is ambiguous"),
        ("x:0:1,2,3,4\ndone", "float32", "check line 2, which has no name"),
        ("x:0:junk\nx:0:1,2,3,4", "float32", "value 1 on line 1 .* is not a number: 'junk'"),
        ("x:0: NA\nx:0:1,2,3,4", "float32", "value 1 on line 1 .* is not a number: 'NA'"),
        ("NA NA 3 4\n1 2 3 4", "float32", "value 1 on line 1 .* is not a number: 'NA'"),
    ],
)
def test_faults_name_the_file_the_tensor_and_the_place(read, text, kind, message):
    with pytest.raises(UsageError, match=message):
        read(text, kind)
