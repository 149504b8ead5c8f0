import io

from litegauge.render import terminal
from litegauge.render.blocks import Bar, Bars, Facts, Table, Text


def lines_in_a_pipe(*blocks):
    pipe = io.StringIO()
    terminal.show(blocks, pipe)
    return pipe.getvalue().splitlines()


def test_blocks_are_spaced_but_a_heading_stays_with_its_block():
    assert lines_in_a_pipe(Text("Title", "heading"), Facts([("a", "1")]), Text("End\x1b")) == [
        "Title",
        "  a  1",
        "",
        "End\\x1b",
    ]


def test_a_wide_table_wraps_its_text_and_never_its_figures():
    lines = lines_in_a_pipe(Table(["name", "bytes"], "wr", [["word " * 30, "1,234,567,890"]]))
    assert max(map(len, lines)) == 80
    assert lines[1].endswith("  1,234,567,890")
    assert " ".join(lines).count("word") == 30


def test_a_tiny_bar_differs_from_none():
    chart = Bars([Bar("a", 1000, "1,000"), Bar("b", 1, "1"), Bar("c", 0, "0")])
    assert lines_in_a_pipe(chart) == ["  a  1,000  " + "█" * 32, "  b      1  ▏", "  c      0"]


def test_a_name_is_cut_only_if_the_width_demands_it(monkeypatch):
    name = "start_" + "x" * 100 + "_end"
    table = Table(["name", "bytes"], "nr", [[name, "1,234"]])
    assert lines_in_a_pipe(table)[1] == f"{name[:36]}..{name[-35:]}  1,234"
    monkeypatch.setenv("COLUMNS", "140")
    assert lines_in_a_pipe(table)[1] == f"{name}  1,234"


def test_names_that_differ_only_in_the_middle_are_kept_whole():
    rows = [[f"{'x' * 50}{middle}{'x' * 50}", "1"] for middle in "ab"]
    text = "".join(lines_in_a_pipe(Table(["", ""], "nr", rows)))
    assert ("a" in text, "b" in text, ".." in text) == (True, True, False)


def test_a_name_keeps_enough_to_be_known_however_many_figures_there_are():
    table = Table(["name", "figure"], "nr", [["hello_world_int8.tflite_v2", "9" * 75]])
    assert lines_in_a_pipe(table)[1].startswith("hello_worl...tflite_v2  9")


def test_a_terminal_gets_colour_and_an_old_code_page_gets_plain_bars(monkeypatch):
    chart = Bars([Bar("a", 1, "1")])
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    file = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="")
    terminal.show([Text("[b]Fits", "good"), chart], file)
    assert file.buffer.getvalue() == b"\x1b[1;32m[b]Fits\x1b[0m\n\n  a  1  " + b"#" * 32 + b"\n"
