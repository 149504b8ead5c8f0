import json
from pathlib import Path

import models
import pytest

import litegauge
from litegauge import UsageError
from litegauge.catalog.kinds import KINDS, result_type

FORMAT_1 = Path(__file__).parents[1] / "released" / "results-1.json"


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_names_the_class_that_is_saved_as_that_kind(kind):
    assert result_type(kind).__struct_config__.tag == kind


def test_a_saved_result_loads_whole(cli, saved, tmp_path):
    path = tmp_path / "result.json"
    outcome = cli("bench", saved(models.dense()), "--runs", 9, "--json", "--save", path)
    assert json.loads(path.read_text()) == outcome.json
    litegauge.save(litegauge.load(path), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_result_that_powershell_redirected_loads(cli, tmp_path, encoding):
    (tmp_path / "r.json").write_text(cli("inspect", "sample:dscnn", "--json").out, encoding)
    assert litegauge.load(tmp_path / "r.json").macs == 2_656_768


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"schema_version": 2, "kind": "bench"}', "Upgrade litegauge"),
        ('{"schema_version": 1, "kind": "bench"}', "damaged bench result"),
        ("[]", "no schema_version"),
        ("{", "not a saved result"),
    ],
)
def test_other_files_are_refused(tmp_path, text, words):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(UsageError, match=words):
        litegauge.load(tmp_path / "r.json")


def holds(loaded, stored):
    """Whether nothing that was stored is lost. A later release may add keys."""
    if isinstance(stored, dict):
        return all(key in loaded and holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


def test_each_kind_of_format_1_loads_whole_and_renders(tmp_path):
    report = json.loads(FORMAT_1.read_text("utf-8"))
    for stored in (report, *report["results"]):
        (tmp_path / "old.json").write_text(json.dumps(stored))
        loaded = litegauge.load(tmp_path / "old.json")
        litegauge.save(loaded, tmp_path / "new.json")
        assert holds(json.loads((tmp_path / "new.json").read_bytes()), stored), stored["kind"]
        assert litegauge.report(loaded, tmp_path / "page.html").results
    assert len({each["kind"] for each in report["results"]}) == 12
