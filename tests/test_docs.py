"""The docs' examples run and print what they show, links lead somewhere, the schema is current."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from doc_examples import BLOCK, PAGES, ROOT, commands, shown_passages
from micro.compiling import STRICT, needs_headers, real_headers
from support import needs_micro

import litegauge

SHARED = ROOT.parent / "shared"
# The public models and data that some examples use. Without them, those examples are not run.
PUBLIC_FILES = {
    "audio_preprocessor_int8.tflite": "models",
    "kws_ref_model.tflite": "models",
    "kws_ref_model_float32.tflite": "models",
    "micro_speech_quantized.tflite": "models",
    "person_detect.tflite": "models",
    "trained_lstm_int8.tflite": "models",
    "vww_96_int8.tflite": "models",
    "digits": "data",
    "kws_features.npy": "data",
    "kws_labels.txt": "data",
    "yes_1000ms.wav": "data",
}


def check_command(cli, command, *, can_run):
    public = PUBLIC_FILES.keys() & set(command.arguments)
    if not can_run or (public and not SHARED.is_dir()):
        # An example that cannot run here must at least have real flags.
        known = cli(command.arguments[0], "--help").out
        flags = [each.partition("=")[0] for each in command.arguments if each.startswith("--")]
        assert [flag for flag in flags if flag not in known] == [], command.arguments
        return
    for name in public:
        if not Path(name).exists():
            Path(name).symlink_to(SHARED / PUBLIC_FILES[name] / name)
    outcome = cli(*command.arguments)
    assert outcome.code == command.exit_code, f"{command.arguments}\n{outcome.err}"
    for passage in shown_passages(command.output):
        assert passage in outcome.words


@needs_micro
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    """Each page's examples run in order, beside model.tflite and its twin float.tflite."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    litegauge.Model("sample:dscnn").save("model.tflite")
    litegauge.Model("sample:dscnn-float").save("float.tflite")
    names = {"__name__": "example"}
    for block in BLOCK.finditer(page.read_text("utf-8")):
        can_run = block["mark"] != "not run"
        if block["language"] == "python" and can_run:
            exec(compile(block["text"], page.name, "exec"), names)
        if block["language"] == "sh":
            for command in commands(block):
                check_command(cli, command, can_run=can_run)


@needs_headers
def test_the_walkthroughs_firmware_compiles(tmp_path):
    blocks = BLOCK.finditer((ROOT / "docs" / "walkthrough.md").read_text("utf-8"))
    (source,) = [block["text"] for block in blocks if block["language"] == "cpp"]
    litegauge.export("sample:dscnn", tmp_path, name="wake")
    (tmp_path / "start.cc").write_text(source)
    subprocess.run(["c++", *real_headers(), *STRICT, "-c", "start.cc"], check=True, cwd=tmp_path)


def python_of(page):
    """A page's Python examples as one script, in which each line keeps its number."""
    text = page.read_text("utf-8")
    script = ""
    for example in BLOCK.finditer(text):
        if example["language"] == "python":
            lines_before = text.count("\n", 0, example.start("text"))
            script += "\n" * (lines_before - script.count("\n")) + example["text"]
    return script


def test_the_python_examples_pass_strict_mypy(tmp_path):
    """It takes the project's settings, and so shares the cache of `make check`."""
    scripts = [tmp_path / f"{page.stem.replace('-', '_')}_md.py" for page in PAGES]
    for script, page in zip(scripts, PAGES, strict=True):
        script.write_text(python_of(page), "utf-8")
    command = [sys.executable, "-m", "mypy", "src", *scripts]
    outcome = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_schema_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "schema.py"))
    stored = json.loads(script["FILE"].read_text("utf-8"))
    assert stored == json.loads(json.dumps(script["schema"]())), "Run 'make schema'."
