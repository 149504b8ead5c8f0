import re
from pathlib import Path

import models
import pytest

import litegauge
from litegauge import UsageError
from litegauge.micro.arena.kernel_table import BUILTIN_KERNELS, CUSTOM_KERNELS


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def listed_ops(folder):
    return re.findall(r'^  OP\("(\w+)", Add', (folder / "litegauge_ops.h").read_text(), re.M)


def append(path, text="// Mine.\n"):
    path.write_text(path.read_text() + text)


def test_without_a_model_every_op_is_linked(cli, tmp_path):
    folder = tmp_path / "new" / "runner"
    result = cli("firmware", "-o", folder, "--json").json
    assert result["model"] is None
    assert result["warnings"] == []
    assert set(result["ops"]) == {*BUILTIN_KERNELS, *CUSTOM_KERNELS}
    assert listed_ops(folder) == result["ops"]
    assert set(map(Path, result["files"])) == set(contents(folder))


def test_the_top_of_the_folder_is_a_sketch_with_no_other_port(tmp_path, monkeypatch):
    (tmp_path / "blink").mkdir()
    monkeypatch.chdir(tmp_path / "blink")
    assert litegauge.firmware(output=".").sketch == "blink.ino"
    top = [path for path in Path().iterdir() if path.is_file()]
    assert {path.suffix for path in top} == {".ino", ".h", ".c", ".cpp"}
    ports = [path.name for path in top if "litegauge_port_ticks(void) {" in path.read_text()]
    assert ports == ["blink.ino"]


def test_a_folder_that_the_arduino_ide_refuses_gets_a_warning(tmp_path):
    (warning,) = litegauge.firmware(output=tmp_path / "my runner").warnings
    assert "rename the folder to litegauge_sketch" in warning.message


def test_a_renamed_folder_gets_no_second_sketch(tmp_path):
    litegauge.firmware(output=tmp_path / "old")
    (tmp_path / "old").rename(tmp_path / "new")
    assert litegauge.firmware(output=tmp_path / "new").warnings
    assert [path.name for path in (tmp_path / "new").glob("*.ino")] == ["old.ino"]


def test_a_model_links_its_own_ops_and_the_named_ones(tmp_path):
    assert litegauge.firmware(models.dense(), tmp_path).ops == ["FULLY_CONNECTED"]
    litegauge.firmware(models.dense(), tmp_path, ops=["add, signalrfft", "ADD"])
    assert listed_ops(tmp_path) == ["ADD", "FULLY_CONNECTED", "SignalRfft"]


def test_an_op_without_a_kernel_gets_a_warning(tmp_path):
    (warning,) = litegauge.firmware(models.custom(), tmp_path / "runner").warnings
    assert warning.code == "no-kernel"
    assert "Mystery" in warning.message


def test_the_view_gives_the_next_steps(cli, saved, tmp_path, monkeypatch):
    saved(models.dense(), "my model.tflite")
    monkeypatch.chdir(tmp_path)
    words = cli("firmware", "my model.tflite", "-o", "runner", "--ram", "96KiB").words
    assert "ops FULLY_CONNECTED RAM 96.0 KiB" in words
    assert f"open {Path('runner/runner.ino')}" in words
    assert "litegauge bench 'my model.tflite' --port" in words
    assert "\n#define LITEGAUGE_RAM_BYTES 98304\n" in Path("runner/litegauge_config.h").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--ops", "CONV2D"], "Did you mean 'CONV_2D'?"),
        (["--ops", "TILE"], "no kernel for an op 'TILE'"),
        (["--ops", ","], "names no op"),
        (["--ram", "96"], "from 1 KiB"),
        (["--ram", "96KB"], "ambiguous"),
        (["missing.tflite"], "missing.tflite"),
    ],
)
def test_bad_arguments_write_nothing(cli, tmp_path, arguments, words):
    outcome = cli("firmware", "-o", tmp_path / "runner", *arguments)
    assert outcome.code == 2
    assert words in outcome.err
    assert not (tmp_path / "runner").exists()


def test_the_function_needs_a_folder():
    with pytest.raises(UsageError, match="needs a folder"):
        litegauge.firmware()


def test_a_file_in_the_way_stops_all_writing(tmp_path):
    (tmp_path / "ports").write_text("mine")
    with pytest.raises(UsageError, match="not a folder"):
        litegauge.firmware(output=tmp_path)
    assert contents(tmp_path) == {tmp_path / "ports": b"mine"}


def test_an_edited_port_survives_a_new_model(tmp_path):
    first = litegauge.firmware(output=tmp_path)
    append(Path(first.sketch))
    assert litegauge.firmware(models.dense(), tmp_path).kept == [first.sketch]
    assert Path(first.sketch).read_text().endswith("// Mine.\n")
    assert listed_ops(tmp_path) == ["FULLY_CONNECTED"]


def test_edits_that_would_be_lost_stop_all_writing_unless_forced(tmp_path):
    litegauge.firmware(output=tmp_path)
    append(tmp_path / "litegauge_ops.h")
    before = contents(tmp_path)
    with pytest.raises(UsageError, match=r"lose your changes to litegauge_ops\.h"):
        litegauge.firmware(models.dense(), tmp_path)
    assert contents(tmp_path) == before
    litegauge.firmware(models.dense(), tmp_path, force=True)
    assert listed_ops(tmp_path) == ["FULLY_CONNECTED"]


def test_a_sketch_of_the_users_is_not_replaced(tmp_path):
    (tmp_path / "blink").mkdir()
    (tmp_path / "blink" / "blink.ino").write_text("void setup() {}")
    with pytest.raises(UsageError, match=r"blink\.ino"):
        litegauge.firmware(output=tmp_path / "blink")


def test_other_line_endings_and_a_byte_order_mark_are_no_edit(tmp_path):
    litegauge.firmware(output=tmp_path)
    for path, data in contents(tmp_path).items():
        path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert litegauge.firmware(models.dense(), tmp_path).kept == []


def test_the_model_is_not_replaced_even_by_force(tmp_path):
    path = tmp_path / "litegauge_model.c"
    litegauge.firmware(models.dense(), tmp_path)
    path.write_bytes(bytes(models.dense()))
    with pytest.raises(UsageError):
        litegauge.firmware(path, tmp_path, force=True)
    assert path.read_bytes() == bytes(models.dense())
