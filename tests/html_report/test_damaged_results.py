"""A saved result with any one field damaged gives a page or an error, never a traceback."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SAVED = (Path(__file__).parents[1] / "released" / "results-1.json").read_text("utf-8")
WRONG_VALUES = (None, 0, -1, 10**30, 1e308, "", "zzz", "\ud800", [], {})


def saved_result(kind):
    return next(each for each in json.loads(SAVED)["results"] if each["kind"] == kind)


def report_of(cli, document, folder):
    (folder / "bad.json").write_text(json.dumps(document))
    (folder / "r.html").unlink(missing_ok=True)
    return cli("report", folder / "bad.json", "-o", folder / "r.html", "--json")


@pytest.mark.parametrize(("kind", "key"), [("fit", "operators"), ("profile", "settings")])
def test_fields_that_contradict_each_other_are_blamed_on_the_file(cli, tmp_path, kind, key):
    document = saved_result(kind)
    document[key].clear()
    outcome = report_of(cli, document, tmp_path)
    assert (outcome.code, (tmp_path / "r.html").exists()) == (2, False)
    assert "bad.json is a damaged result" in outcome.err


@settings(max_examples=200)
@given(data=st.data())
def test_any_damaged_field_gives_a_page_or_an_error(cli, tmp_path, data):
    document = data.draw(st.sampled_from(json.loads(SAVED)["results"]))
    holder = document
    while True:
        keys = list(holder) if isinstance(holder, dict) else range(len(holder))
        key = data.draw(st.sampled_from(keys))
        has_children = isinstance(holder[key], dict | list) and holder[key]
        if not has_children or data.draw(st.integers(0, 3)) == 0:
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from(WRONG_VALUES))
    outcome = report_of(cli, document, tmp_path)
    assert outcome.code == (0 if (tmp_path / "r.html").exists() else 2)
