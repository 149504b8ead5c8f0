"""What every command does with its result."""

import os

import models
import pandas as pd
import pytest
from support import needs_linux


@pytest.mark.parametrize(
    "line",
    [
        "inspect kept",
        "bench other kept",
        "diff other kept",
        "diff other --expected kept",
        "diff-tensors kept other",
        "diff-tensors other kept",
        "run other --inputs kept",
        "run other --input x=kept",
        "run other -o kept",
        "run other --delegate kept",
        "profile other --device-log kept",
        "profile other --trace kept",
        "compare other --inputs other --inputs kept",
        "compare other --input x=other --input x=kept",
        "report kept -o other",
    ],
)
@pytest.mark.parametrize("flag", ["--save", "--csv"])
def test_no_output_replaces_a_file_that_the_command_names(cli, tmp_path, monkeypatch, line, flag):
    monkeypatch.chdir(tmp_path)
    kept = tmp_path / "kept"
    kept.write_text("precious")
    outcome = cli(*line.split(), flag, kept)
    assert outcome.code == 2
    assert "would destroy an input" in outcome.err
    assert kept.read_text() == "precious"


def test_save_replaces_an_earlier_result(cli, tmp_path):
    path = tmp_path / "result.json"
    path.write_text("earlier")
    outcome = cli("inspect", "sample:dscnn", "--json", "--save", path)
    assert outcome.code == 0
    assert path.read_text("utf-8") == outcome.out


@pytest.mark.parametrize("exists", [False, True])
def test_save_and_a_file_that_the_command_chooses_cannot_be_one(cli, tmp_path, exists):
    path = tmp_path / "m_data.h"
    if exists:
        path.write_text("earlier")
    outcome = cli("export", "sample:dscnn", "--name", "m", "-o", tmp_path, "--save", path)
    assert outcome.code == 2
    assert "m_data.h is named twice" in outcome.err
    assert [each.read_text() for each in tmp_path.iterdir()] == (["earlier"] if exists else [])


@needs_linux
def test_a_result_that_cannot_be_saved_is_still_printed(cli):
    outcome = cli("inspect", "sample:dscnn", "--json", "--save", "/dev/full")
    assert (outcome.code, outcome.json["kind"]) == (2, "inspect")
    assert "cannot write /dev/full" in outcome.err


def test_an_argument_that_is_not_utf8_still_gives_json(cli, tmp_path):
    outcome = cli("export", "sample:dscnn", "--name", "caf\udce9", "-o", tmp_path, "--json")
    assert (outcome.code, outcome.json["settings"]["name"]) == (0, "caf?")


def test_save_and_csv_cannot_be_one_file(cli, tmp_path):
    outcome = cli("boards", "--save", tmp_path / "x", "--csv", tmp_path / "x")
    assert outcome.code == 2
    assert "named twice" in outcome.err
    assert list(tmp_path.iterdir()) == []


def test_csv_is_written_beside_the_json(cli, tmp_path):
    outcome = cli("inspect", "sample:dscnn", "--json", "--csv", tmp_path / "ops.csv")
    frame = pd.read_csv(tmp_path / "ops.csv")
    assert frame["macs"].sum() == outcome.json["macs"]


def test_json_overrides_markdown(cli):
    outcome = cli("inspect", "sample:dscnn", "--json", "--markdown")
    assert (outcome.code, outcome.json["kind"]) == (0, "inspect")


@pytest.mark.skipif(os.name == "nt", reason="no file can have such a name")
def test_a_name_stays_text_in_a_spreadsheet_and_in_markdown(cli, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [saved(models.dense(), name).name for name in ("=1+1", "a|<b>")]
    outcome = cli("bench", *names, "--runs", 3, "--markdown", "--csv", "t.csv")
    assert list(pd.read_csv("t.csv")["model"]) == ["'=1+1", "a|<b>"]
    assert "\n| a\\|\\<b\\> | xnnpack" in outcome.out
