"""The docs' examples run, their links lead somewhere, and the schema matches the code."""

import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import needs_micro

import litegauge

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"(<!-- not run -->\n)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@needs_micro
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    """Each page's examples run in order, beside model.tflite and its twin float.tflite."""
    monkeypatch.chdir(tmp_path)
    litegauge.Model("sample:dscnn").save("model.tflite")
    litegauge.Model("sample:dscnn-float").save("float.tflite")
    names = {"__name__": "example"}
    for skipped, language, text in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python" and not skipped:
            exec(compile(text, page.name, "exec"), names)
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("litegauge "):
                arguments = shlex.split(line, comments=True)[1:]
                # An example that cannot run here must at least have real flags.
                known = cli(arguments[0], "--help").out if skipped else ""
                flags = re.findall(r" (--[\w-]+)", line) if skipped else []
                assert [flag for flag in flags if flag not in known] == [], line
                if not skipped:
                    outcome = cli(*arguments)
                    assert outcome.code == 0, f"{line}\n{outcome.err}"


def python_of(page):
    """A page's Python examples as one script, in which each line keeps its number."""
    text = page.read_text("utf-8")
    script = ""
    for example in EXAMPLE.finditer(text):
        if example[2] == "python":
            lines_before = text.count("\n", 0, example.start(3))
            script += "\n" * (lines_before - script.count("\n")) + example[3]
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
    prose = EXAMPLE.sub("", page.read_text("utf-8"))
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
