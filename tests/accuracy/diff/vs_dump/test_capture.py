"""A dump as a serial terminal saves it."""

import numpy as np
import pytest
from support import codes

import litegauge
from litegauge import UsageError
from litegauge.accuracy.diff.vs_dump.dump import Dump
from litegauge.model.entry import select
from litegauge.tensors.feed import Feed
from litegauge.testing import Builder

BOOT = "\0\ufffd\nets Jun  8 2016 00:22:57\nload:0x3fff0030,len:1184\nheap free: 181000\n"


def model(width=3):
    b = Builder()
    return b.build(b.neg(b.input((width,), name="x"), name="net/y:0"))


@pytest.fixture
def read(tmp_path):
    def cases(text, width=3, count=None):
        path = tmp_path / "dump.txt"
        path.write_text(text.replace("Y", "net/y:0"), encoding="utf-8")
        made = model(width)
        entry = select(made)
        dump = Dump(entry, path, count, None)
        index = entry.outputs[0].index
        activations = {index: np.zeros(width, np.float32)}
        split = dump.split_into_cases(activations, Feed(made, cases=count))
        values = [split.case(n, activations)[index].tolist() for n in range(split.count)]
        return values, codes(dump)

    return cases


@pytest.mark.parametrize(
    "prefix",
    [
        "",
        "10:15:30.120 -> ",
        "[2025-01-31 10:15:30.120] ",
        "2025-01-31T10:15:30Z ",
        "[   12.345678] ",
        "\x1b[0;32mI (312) main: ",
        "[00:00:01.250,000] <inf> app: ",
        "1250 ms ",
        "\0\ufffd",
    ],
)
def test_prefixes_and_other_lines_are_skipped(read, prefix):
    lines = [*BOOT.splitlines(), "x: ready", "Y:1,2,3", "took: 12", "", "Y:4,5,6\x1b[0m", "done"]
    text = "".join(f"{prefix}{line}\r\n" for line in lines)
    assert read(text) == ([[1, 2, 3], [4, 5, 6]], [])


def test_readings_are_not_taken_for_a_tensor_of_one_value(read):
    assert read(BOOT + "Y:1\ncase 2\nY:4\n", width=1) == ([[1], [4]], [])


@pytest.mark.parametrize("text", ["1,2,3", "Y:\n1,2,3", "Board: 7 of 9\n1\n2\n3\n", "0:1,2,3"])
def test_any_tensor_file_is_a_dump(read, text):
    assert read(text) == ([[1, 2, 3]], [])


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        ("Y:1,2", "but line 2 of .* holds 2"),
        ("Y:", "but line 2 of .* holds 0"),
        ("2,3", "line 2 of .* has values but no name"),
        ("10:15:30.120 -> 3", "line 2 of .* has values but no name"),
        ("Y:1,Y:1,2,3", "value 2 on line 2 .* is not a number"),
        ("Y:1,2,3boot: 1", "value 3 on line 2 .* is not a number"),
        ("Y:1,\0,3", "value 2 on line 2 .* is not a number"),
        ("Y:\ufffd\ufffd", "value 1 on line 2 .* is not a number"),
        ("et/y:0:1,2,3", "line 2 of .* names 'et/y:0', but .*\nDid you mean 'net/y:0'"),
        ("expected Y:1,2,3", "line 2 of .* names 'expected net/y:0'"),
    ],
)
def test_a_damaged_line_is_refused(read, damaged, message):
    with pytest.raises(UsageError, match=message):
        read(f"boot\n{damaged}\nY:4,5,6\n")


@pytest.mark.parametrize(
    ("line", "width"),
    [("n\ufffd2,3", 3), ("shape: 1,3", 3), ("Y", 3), ("Y: reset", 3), ("et/y:7", 1), ("Y7", 1)],
)
def test_a_doubtful_line_gets_a_warning_and_cannot_shift_the_cases(read, line, width):
    case = "Y:" + ",".join("4" * width)
    text = f"{line}\n{case}\n{case}\n"
    assert read(text, width, count=2) == ([[4] * width] * 2, ["skipped-lines"])
    for count in (None, 1, 3):
        with pytest.raises(UsageError, match="Line 1 may be a damaged case"):
            read(text, width, count)


def test_a_log_is_text(tmp_path):
    path = tmp_path / "board.log"
    path.write_text(BOOT + "10:15:30.120 -> net/y:0:-1,2,-3\n", encoding="utf-8")
    result = litegauge.diff(model(), inputs=np.float32([1, -2, 3]), expected=path)
    assert (result.verdict, codes(result)) == ("identical", [])
