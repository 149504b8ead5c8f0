"""What every command does with its result."""

import pytest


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
        "profile other --csv kept",
        "profile other --trace kept",
        "compare other --inputs other --inputs kept",
        "compare other --input x=other --input x=kept",
        "report kept -o other",
    ],
)
def test_save_never_replaces_a_file_that_the_command_names(cli, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    kept = tmp_path / "kept"
    kept.write_text("precious")
    outcome = cli(*line.split(), "--save", kept)
    assert outcome.code == 2
    assert "would destroy an input" in outcome.err
    assert kept.read_text() == "precious"


def test_save_replaces_an_earlier_result(cli, tmp_path):
    path = tmp_path / "result.json"
    path.write_text("earlier")
    outcome = cli("inspect", "sample:dscnn", "--json", "--save", path)
    assert outcome.code == 0
    assert path.read_text("utf-8") == outcome.out
