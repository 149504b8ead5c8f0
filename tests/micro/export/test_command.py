import os
import re

import models
import numpy as np
import pytest
from micro.compiling import HOSTILE
from micro.networks import M4, M55, layers, single

import litegauge
from litegauge import Model, UsageError
from litegauge.model.builder.builder import Builder


def test_the_array_is_the_users_own_bytes_and_the_arena_is_fits(cli, saved, tmp_path):
    model = Model(bytes(models.conv_int8()) + b"appended")
    path, folder = saved(model, "Wake-Word.v2.tflite"), tmp_path / "out"
    outcome = cli("export", path, "-o", folder, "--target", M55, "--save", tmp_path / "r.json")
    assert (outcome.code, "wake_word_v2_data" in outcome.out) == (0, True)
    assert Model(folder / "wake_word_v2_data.cc").sha256 == model.sha256
    fit = litegauge.fit(model, no_run=True).targets[M55]
    header = (folder / "wake_word_v2_data.h").read_text()
    assert f"#define WAKE_WORD_V2_MIN_ARENA_BYTES {fit.min_arena_bytes}\n" in header
    assert f"#define WAKE_WORD_V2_ARENA_BYTES {fit.recommended_arena_bytes} " in header
    assert litegauge.load(tmp_path / "r.json").min_arena_bytes == fit.min_arena_bytes


def test_a_blocked_model_is_exported_only_by_force(cli, saved, tmp_path):
    b = Builder()
    path, folder = (
        saved(b.build(b.custom(HOSTILE, layers(b, b.input((1, 4)), [4])))),
        tmp_path / "o",
    )
    outcome = cli("export", path, "-o", folder)
    assert (outcome.code, folder.exists(), "--force" in outcome.out) == (1, False, True)
    folder.mkdir()
    (folder / "model_self_test.cc").write_text("of an earlier model")
    assert cli("export", path, "-o", folder, "--force", "--target", M4).code == 0
    assert {p.name for p in folder.iterdir()} == {"model_data.cc", "model_data.h", "model_ops.h"}
    code = re.sub(r"/\*.*?\*/", "", (folder / "model_ops.h").read_text())
    assert ("MicroMutableOpResolver<2>" in code, "error" in code) == (True, False)
    assert "ARENA_BYTES" not in (folder / "model_data.h").read_text()


def test_bad_usage_writes_nothing(cli, saved, tmp_path):
    path, folder = saved(single("ABS", (-1, 4))), tmp_path / "out"
    assert cli("export", path, "-o", path).code == 2
    assert cli("export", path, "-o", folder, "--shape", "0=2x4").code == 2
    assert not folder.exists()
    (folder / "model_ops.h").mkdir(parents=True)
    assert cli("export", path, "-o", folder).code == 2
    assert [each.name for each in folder.iterdir()] == ["model_ops.h"]


@pytest.mark.parametrize("save", ["m_data.h", "m_self_test.cc"])
def test_the_saved_result_replaces_no_source(cli, saved, tmp_path, save):
    path = saved(single("ABS", (4,)), "m.tflite")
    assert cli("export", path, "-o", tmp_path, "--save", tmp_path / save).code == 2
    assert cli("export", path, "-o", tmp_path / "a/b", "--save", tmp_path / "a").code == 2
    assert [each.name for each in tmp_path.iterdir()] == ["m.tflite"]


@pytest.mark.skipif(os.name == "nt", reason="there a symlink takes a privilege")
def test_no_source_replaces_another_through_a_link(tmp_path):
    (tmp_path / "model_ops.h").symlink_to("model_data.h")
    with pytest.raises(UsageError, match="named twice"):
        litegauge.export(single("ABS", (4,)), tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["model_ops.h"]


def test_a_forced_export_deletes_no_input_as_stale(tmp_path):
    b = Builder()
    blocked = b.build(b.custom("Mystery", b.input((4,), name="x")))
    given = tmp_path / "model_self_test.h"
    given.write_bytes(np.ones(4, np.float32).tobytes())
    for options in ({"inputs": given}, {"input": {"x": given}}):
        with pytest.raises(UsageError, match="destroy an input"):
            litegauge.export(blocked, tmp_path, force=True, **options)
    assert list(tmp_path.iterdir()) == [given]


def test_a_model_in_c_source_is_not_exported_over_itself(tmp_path):
    litegauge.export(single("ABS", (4,)), tmp_path)
    source = tmp_path / "model_data.cc"
    before = source.read_bytes()
    for model in (source, Model(source)):
        with pytest.raises(UsageError, match="destroy an input"):
            litegauge.export(model, tmp_path / "new/..", name="model")
    assert source.read_bytes() == before
