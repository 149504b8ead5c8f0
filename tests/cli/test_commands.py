"""What holds for every command: its help, its completion and its function."""

import inspect
import os
import subprocess
import sys

import click
import pytest

import litegauge
from litegauge.catalog.kinds import KINDS
from litegauge.cli.main import cli as group
from litegauge.options.keywords import RunOptions

COMMANDS = group.list_commands(click.Context(group))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_fits_80_columns(cli, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    outcome = cli(name, "--help")
    text = outcome.out + outcome.err
    assert outcome.code == 0
    assert f"  litegauge {name} " in text
    if name in KINDS:  # Upstream's tools list their flags as upstream does.
        assert max(map(len, text.splitlines())) <= 80


def test_help_imports_no_heavy_library():
    script = "from litegauge.cli.main import run; import sys; run(['-h']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "rich", "msgspec", "jinja2"}.intersection(loaded)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("litegauge pro", "plain,profile"), ("litegauge bench m --backend mi", "plain,micro")],
)
def test_shell_completion(typed, offered):
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    environment = os.environ | words | {"_LITEGAUGE_COMPLETE": "bash_complete"}
    output = subprocess.check_output(
        [sys.executable, "-m", "litegauge"], env=environment, text=True
    )
    assert output.split() == [offered]


@pytest.mark.parametrize("name", KINDS)
def test_each_option_is_a_keyword_of_the_function(name):
    function = getattr(litegauge, name.replace("-", "_"))
    command = group.get_command(click.Context(group), name)
    options = {each.name for each in command.params if isinstance(each, click.Option)}
    keywords = set(inspect.signature(function).parameters)
    if "options" in keywords:
        keywords |= set(RunOptions.__annotations__)
    assert options - keywords <= {"as_json", "save", "verbose", "markdown"}
