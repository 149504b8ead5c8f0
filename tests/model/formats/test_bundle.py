import hashlib
import ntpath
import os
import shlex

import pytest
from described import zipped
from models import conv_int8, dense

import litegauge
from litegauge import Model, UsageError, files
from litegauge.model.formats import bundle

SMALL = bytes(dense(2))
LARGE = bytes(dense(4))
INNER = zipped({"detector.tflite": SMALL, "TF_LITE_EMBEDDER": LARGE, "notes.txt": "hello"})
# MediaPipe pads the start.
NESTED = b"\0\0" + zipped({"hand.task": INNER, "models/detector.tflite": LARGE})


def test_the_only_model_is_used(cli, saved):
    path = saved(zipped({"a/m.tflite": SMALL, "__MACOSX/a/._m.tflite": "x"}), "one.zip")
    assert cli("inspect", path, "--json").json["model"] == {
        "name": f"{path}:a/m.tflite",
        "sha256": hashlib.sha256(SMALL).hexdigest(),
        "size_bytes": len(SMALL),
    }
    assert litegauge.run(path).outputs == litegauge.run(SMALL).outputs
    assert bytes(Model(path.read_bytes())) == SMALL


def test_several_models_are_listed_as_they_can_be_chosen(cli, saved):
    outcome = cli("run", saved(NESTED, "all.task"))
    assert (outcome.code, outcome.out) == (2, "")
    assert "holds 3 models" in outcome.err
    listed = [shlex.split(line)[0] for line in outcome.err.splitlines()[2:]]
    assert [bytes(Model(each)) for each in listed] == [SMALL, LARGE, LARGE]


def test_a_part_of_a_name_serves_if_it_is_unique(saved):
    path = saved(NESTED, "all.task")
    assert Model(f"{path}:tf_lite_embedder").name == f"{path}:hand.task:TF_LITE_EMBEDDER"
    assert bytes(Model(f"{path}:models\\detector.tflite")) == LARGE
    for member in ("detector.tflite", "hand.task"):
        with pytest.raises(UsageError, match="holds 2 models that match"):
            Model(f"{path}:{member}")
    with pytest.raises(UsageError, match="has no model 'tor"):
        Model(f"{path}:tor.tflite")


def test_a_colon_may_be_part_of_a_file_name(saved):
    saved(INNER, "at 12")
    assert bytes(Model(saved(LARGE, "at 12:detector.tflite"))) == LARGE
    assert bytes(Model(f"{saved(INNER, 'at 12:30.zip')}:detector.tflite")) == SMALL
    with pytest.raises(UsageError, match="is not a zip archive"):
        Model(f"{saved(SMALL)}:detector.tflite")


def test_a_drive_is_not_a_bundle(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "splitdrive", ntpath.splitdrive)
        patch.setattr(os.path, "lexists", {"C", r"C:\b.task"}.__contains__)
        found = [files.split_member(path) for path in (r"C:\b.task:m", r"C:\missing")]
    assert found == [(r"C:\b.task", "m"), (r"C:\missing", None)]


@pytest.mark.parametrize(
    "command", ["run -o", "inputs -o", "inspect --save", "shrink -o", "report -o", "profile --csv"]
)
def test_the_bundle_is_never_written_over(cli, saved, command):
    content = zipped({"m.tflite": conv_int8()})
    path = saved(content, "bundle.npz")
    name, flag = command.split()
    outcome = cli(name, f"{path}:m.tflite", flag, path)
    assert outcome.code == 2
    assert "would destroy an input" in outcome.err
    assert path.read_bytes() == content


def test_nor_is_that_of_an_open_model(saved):
    path = saved(zipped({"m.tflite": SMALL}), "bundle.npz")
    with pytest.raises(UsageError, match="would destroy an input"):
        litegauge.run(Model(path), path)


def test_damage_and_limits(monkeypatch):
    with pytest.raises(UsageError, match="cut off"):
        Model(INNER[:-30])
    deep = INNER
    for _ in range(bundle.MAX_INNER_BUNDLES + 1):
        deep = zipped({"again.zip": deep})
    with pytest.raises(UsageError, match="past the limit"):
        Model(deep)
    monkeypatch.setattr(bundle, "MAX_MEMBER_BYTES", 100)
    with pytest.raises(UsageError, match="the limit is 100 B"):
        Model(zipped({"m.tflite": SMALL}))
