import json
import os
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import models
import numpy as np
import pytest
from support import COMMAND, codes, hear_interrupts, needs_linux, needs_micro, until

import litegauge
from litegauge import UsageError

QUICK = ("--backend", "builtin")  # Two backends are compared, instead of four.
ODD_NAME = '<b>&"\x01.tflite'


def gates(row):
    return {gate["name"]: gate["status"] for gate in row["gates"]}


@pytest.mark.skipif(os.name == "nt", reason="no file can have the odd name")
def test_broken_models_lose_no_row_in_any_format(cli, folder, tmp_path):
    contents = {
        "good.tflite": models.dense(),
        "hangs.tflite": models.endless(),
        "unknown-op.tflite": models.custom(),
        ODD_NAME: b"not a model",
    }
    saved, junit, page = (tmp_path / name for name in ("c.json", "j.xml", "p.html"))
    flags = ("--timeout", 1, "--save", saved, "--junit", junit, "--markdown", *QUICK)
    outcome = cli("check", folder("new", contents), tmp_path / "gone.tflite", *flags)

    assert outcome.code == 3
    result = litegauge.load(saved)
    assert {row.name: (row.status, row.exit_code) for row in result.models} == {
        ODD_NAME: ("error", 2),
        "good.tflite": ("passed", 0),
        "hangs.tflite": ("error", 3),
        "unknown-op.tflite": ("error", 3),
        "gone.tflite": ("error", 2),
    }
    good = result.rows()[1]
    assert (good["macs"], good["runs"], good["size_bytes"]) == (64, True, models.dense().size_bytes)
    assert good["median_ns"] > 0
    assert outcome.out.startswith("**Of 5 models, 4 could not be checked, 1 passed.**")
    assert "| good.tflite | passed | agree |" in outcome.out

    suite = ElementTree.parse(junit).find("testsuite")
    assert (suite.get("tests"), suite.get("errors")) == ("5", "4")
    assert suite[0].get("name") == '<b>&"\\x01.tflite'
    assert "Mystery" in suite[3].find("error").text

    assert cli("report", saved, "-o", page).code == 0
    html = page.read_text()
    assert "1 of 5 passed" in html
    assert "&lt;b&gt;&amp;" in html and "<b>&" not in html
    assert "Not known" not in html


@needs_micro
def test_a_baseline_folder(cli, folder, monkeypatch):
    monkeypatch.setattr("litegauge.checking.steps.latency._QUICK_COMPARE_SECONDS", 0.1)
    same = {"same.tflite": models.dense()}
    old = folder("old", {**same, "a/m.tflite": models.dense(), "gone.tflite": models.dense()})
    new = folder("new", {**same, "a/m.tflite": models.dense(layers=3), "new.tflite": b""})
    budgets = ("--max-arena-growth", "1%", "--max-size-growth", "1MiB", "--max-arena", "1MiB")
    outcome = cli(
        "check", new, "--baseline", old, "--target", "cortex-m4", *budgets, *QUICK, "--json"
    )

    changed, _, unchanged = outcome.json["models"]
    assert outcome.code == 2
    assert outcome.json["missing"] == ["gone.tflite"]
    assert outcome.json["models"][1]["change"]["model"] == "new"
    assert (changed["name"], changed["status"]) == ("a/m.tflite", "failed")
    assert gates(changed) == {
        "backends": "passed",
        "blockers": "passed",
        "max_arena": "passed",
        "outputs": "failed",
        "max_size_growth": "passed",
        "max_arena_growth": "failed",
    }
    before = litegauge.fit(models.dense(), no_run=True).targets["cortex-m4"].min_arena_bytes
    assert changed["change"]["arena_bytes"] == before == unchanged["arena_bytes"]
    assert changed["change"]["ratio"] > 0
    assert unchanged["status"] == "passed"
    assert (unchanged["change"]["model"], unchanged["change"]["ratio"]) == ("same", None)


def test_a_saved_check_catches_a_runtime_that_computes_otherwise(cli, folder, tmp_path):
    contents = {name: models.dense() for name in ("drifts.tflite", "meant.tflite", "same.tflite")}
    new = folder("new", contents)
    saved = tmp_path / "nightly.json"
    document = cli("check", new / "same.tflite", *QUICK, "--json").json
    same = document["models"][0]
    drifted = json.loads(json.dumps(same))
    drifted["host"]["litert"] = "1.0"
    drifted["fingerprint"]["outputs"][0]["sha256"] = "0"
    drifted["fingerprint"]["outputs"][0]["sums"][5] += 0.01
    document["models"] += [drifted | {"name": name} for name in ("drifts.tflite", "meant.tflite")]
    saved.write_text(json.dumps(document))

    outcome = cli(
        "check",
        new,
        "--baseline",
        saved,
        "--accept",
        "meant*",
        *QUICK,
        "--save",
        tmp_path / "b.json",
    )
    rows = litegauge.load(tmp_path / "b.json").models
    assert outcome.code == 1
    assert [(row.status, row.change.outputs) for row in rows] == [
        ("failed", "changed"),
        ("passed", "changed"),
        ("passed", "identical"),
    ]
    assert "It is the same model; LiteRT was 1.0, and is now" in outcome.words
    assert "changed, accepted" in outcome.words
    assert len(set(codes(litegauge.load(tmp_path / "b.json")))) == outcome.err.count("warning:")


def test_a_config_sets_inputs_labels_and_budgets_by_pattern(folder, tmp_path):
    config = """
        max_drop = "1%"
        [models."two/*"]
        inputs = "x.npy"
        labels = "y.txt"
        min-accuracy = "80%"
        max_median = "1ns"
        [models."three/*"]
    """
    data = folder("data", {"check.toml": config.encode("utf-8-sig"), "y.txt": b"0\n1\n1\n1\n"})
    np.save(data / "x.npy", np.float32([[1, 0], [0, 1], [0, 1], [1, 0]]))
    new = folder("new", {"two/m.tflite": models.linear(np.eye(2))})
    result = litegauge.check(new, config=data / "check.toml", backend="builtin")

    (row,) = result.models
    assert (row.accuracy, row.labelled_cases, result.exit_code) == (0.75, 4, 1)
    assert gates(result.to_dict()["models"][0]) == {
        "backends": "passed",
        "min_accuracy": "failed",
        "max_drop": "undecided",
        "max_median": "failed",
    }
    assert codes(result)[0] == "unused-pattern"


@needs_micro
def test_one_backend_is_no_agreement_and_a_partial_estimate_no_figure(shared):
    model = shared / "models" / "audio_preprocessor_int8.tflite"
    result = litegauge.check(model, backend="micro", target="cortex-m4", clock="64MHz")
    (row,) = result.models
    assert (row.status, row.runs, row.agreement, row.estimated_ns) == ("passed", True, None, None)
    assert "one-backend" in codes(result)


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"max_latency": "5ms"}, "use --max-median"),
        ({"max_size_growth": "5%"}, "needs a --baseline"),
        ({"max_arena": "64KB"}, "ambiguous"),
        ({"board": "nano33bl"}, "no board"),
        ({"jobs": 0}, "--jobs"),
        ({"jobs": 2, "port": "/no/such/port"}, "one model at a time"),
        ({"baseline": "no-such-folder"}, "cannot read no-such-folder"),
        ({"junit": "no/such/folder.xml"}, "cannot write"),
    ],
)
def test_bad_options_are_refused_before_any_work(keywords, words):
    with pytest.raises(UsageError, match=words):
        litegauge.check("sample:dscnn", **keywords)


def test_a_check_of_no_models_never_passes(cli, folder):
    assert cli("check", folder("empty", {"notes.txt": b"none yet"})).code == 2
    with pytest.raises(UsageError, match="empty"):
        litegauge.check(iter(()))


@needs_linux
def test_an_interrupt_ends_it_at_once_and_leaves_nothing(folder, tmp_path):
    new = folder("new", {f"{number}.tflite": models.endless() for number in range(3)})
    scratch = folder("scratch", {})
    environment = os.environ | {"TMPDIR": str(scratch)}
    command = [*COMMAND, "check", new, "--jobs", "2", "--junit", tmp_path / "j.xml"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, env=environment, stderr=pipe, preexec_fn=hear_interrupts
    ) as check:
        until(lambda: len(list(scratch.iterdir())) == 2)  # Both jobs' copies of their models.
        tasks = Path(f"/proc/{check.pid}/task").glob("*/children")
        children = [pid for task in tasks for pid in task.read_text().split()]
        check.send_signal(signal.SIGINT)
        assert b"Traceback" not in check.communicate(timeout=20)[1]
    assert check.returncode == 130
    assert len(children) >= 2
    assert [pid for pid in children if Path(f"/proc/{pid}").exists()] == []
    assert list(scratch.iterdir()) == []
    assert not (tmp_path / "j.xml").exists()
