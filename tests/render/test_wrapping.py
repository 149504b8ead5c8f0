import os

import pytest

from litegauge.render.wrapping import wrapped


@pytest.mark.parametrize(
    "piece",
    [
        "/a/very/long/folder/with-hyphens/model.tflite",
        "photos/my best cat.jpg",
        "'litegauge diff --backend micro'.",
        "--shape x=1x49x10x1.",
        "--max-slowdown 30%",
        "--inputs FILE",
        "(--build release)",
    ],
)
def test_what_a_user_would_copy_stays_on_one_line(piece):
    text = f"The model's fine, but see {piece} or else don't."
    for width in range(5, 60):
        lines = wrapped(text, width)
        assert " ".join(lines) == text
        assert any(piece in line for line in lines)
        assert all(len(line) <= width or line == piece or " " not in line for line in lines)


def test_a_command_that_ends_a_text_is_one_line():
    command = "litegauge shrink MODEL -o FILE --tile --board pico"
    assert wrapped(f"Tiling may help: {command}", 20) == ["Tiling may help:", command]


def test_a_message_wraps_only_where_there_is_a_width(cli, monkeypatch):
    path = f"a folder that does not exist{os.sep}a model.tflite"
    monkeypatch.delenv("COLUMNS", raising=False)
    [in_a_pipe, *_] = cli("inspect", path).err.splitlines()
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setattr("sys.argv", ["litegauge", "inspect", path])
    narrow = cli("inspect", path).err
    assert in_a_pipe not in narrow
    assert " ".join(narrow.split()).startswith(in_a_pipe)
    assert f"\n       {path}" in narrow
