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

COMMANDS = group.list_commands(click.Context(group))
OUTPUT_FLAGS = {"csv", "markdown", "as_json", "save", "verbose", "details", "top"}
ONLY_KEYWORDS = {"run": {"keep_arrays"}, "bench": {"listeners", "params"}, "check": {"executor"}}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_fits_80_columns(cli, name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    outcome = cli(name, "--help")
    text = outcome.out + outcome.err
    assert outcome.code == 0
    assert f"  litegauge {name} " in text
    if name in KINDS:  # Upstream's tools list their flags as upstream does.
        assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize("name", COMMANDS)
def test_the_list_of_commands_gives_the_summary_of_each_ones_own_help(cli, name):
    summary = group.get_command(click.Context(group), name).get_short_help_str(70)
    assert f"{name} {summary}" in cli("--help").words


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
def test_the_flags_are_the_keywords_of_the_function(name):
    command = group.get_command(click.Context(group), name)
    flags = {each.name for each in command.params if isinstance(each, click.Option)}
    argument_count = sum(isinstance(each, click.Argument) for each in command.params)
    function = getattr(litegauge, name.replace("-", "_"))
    parameters = list(inspect.signature(function).parameters.values())
    keywords = {
        each.name for each in parameters[argument_count:] if each.kind is not each.VAR_KEYWORD
    }
    assert flags - keywords == OUTPUT_FLAGS - keywords  # profile() has the keyword `csv`.
    assert keywords - flags == ONLY_KEYWORDS.get(name, set())
