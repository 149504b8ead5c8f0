"""Folders and several files: their order, their strays, and their memory."""

import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from models import passing
from PIL import Image

import litegauge
from litegauge import UsageError
from litegauge.tensors.feed import Feed

MODEL = passing((2, 2), "uint8")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(folder, *names):
    """Each file holds its place among `names`."""
    for value, name in enumerate(names):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".png":
            Image.new("L", (2, 2), value).save(path)
        else:
            path.write_bytes(bytes([value] * 4))


def values(feed):
    return [int(case[0, 0]) for (case,) in feed]


@pytest.mark.parametrize("suffix", ["png", "bin"])
def test_the_order_is_natural_and_strays_are_counted(tmp_path, suffix):
    names = [f"d/{name}.{suffix}" for name in ("2/x", "10/x", "a2", "A10", "b")]
    strays = ["d/.DS_Store", f"d/._b.{suffix}", "d/y_labels.csv", f"d/.cache/c.{suffix}"]
    make(tmp_path, *names, *strays)
    if os.name != "nt":  # There it takes a privilege.
        (tmp_path / "d" / "2" / "up").symlink_to(tmp_path / "d")
    feed = Feed(MODEL, inputs="d")
    assert values(feed) == [0, 1, 2, 3, 4]
    assert [Path(feed.file_of(number)).as_posix() for number in range(5)] == names
    (warning,) = feed.warnings
    assert warning.code == "skipped-files"
    assert warning.message.startswith(f"Skipped 4 stray files: d{os.sep}y_labels.csv, ")


def test_named_files_keep_their_order_and_patterns_are_expanded(tmp_path):
    make(tmp_path, "1.png", "2.PNG", "10.png", "notes.txt")
    assert values(Feed(MODEL, inputs=["10.png", "notes.txt", "2.PNG"])) == [2, 1]
    matched = [0, 1, 2] if os.name == "nt" else [0, 2]  # Windows ignores the letter case.
    assert values(Feed(MODEL, input={"x": "*.png"})) == matched
    assert sorted(values(Feed(MODEL, inputs=tmp_path.glob("*.png")))) == matched


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("notes", "notes holds no images, WAV files or tensor files, only notes.a.md"),
        (["a.png", "b.bin"], "a.png and b.bin are different kinds"),
        (["a.png", "gone"], "cannot read gone"),
        ("*.jpg", r"cannot read \*\.jpg"),
    ],
)
def test_paths_that_give_no_cases_are_named(tmp_path, given, message):
    make(tmp_path, "a.png", "b.bin", "notes/a.md")
    with pytest.raises(UsageError, match=message):
        Feed(MODEL, inputs=given)


def test_a_file_in_the_folder_is_not_written_over(tmp_path):
    make(tmp_path, "d/a.bin")
    with pytest.raises(UsageError, match="would destroy an input"):
        litegauge.inputs(MODEL, "d/a.bin", inputs="d")


def test_few_files_are_in_memory_at_a_time(tmp_path):
    for number in range(100):
        np.save(tmp_path / f"{number}.npy", np.full(100_000, number, np.uint8))
    model = passing((100_000,), "uint8")
    tracemalloc.start()
    firsts = [int(case[0]) for (case,) in Feed(model, inputs=tmp_path)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert firsts == list(range(100))
    assert peak < 4_000_000
