"""The shared flags: they follow the table, and what they pass to the library."""

import click
import pytest

from litegauge.cli import options
from litegauge.cli.main import cli as group
from litegauge.options.table import RUNTIME_OPTIONS, Option


def parsed(line):
    name, command, arguments = group.resolve_command(click.Context(group), line.split())
    return command.make_context(name, arguments).params


@pytest.mark.parametrize(
    ("line", "keyword", "value"),
    [
        ("run m", "backend", None),
        ("run m --backend MICRO", "backend", "micro"),
        ("run m --shape a=b=1x2 --shape c=scalar", "shape", {"a=b": (1, 2), "c": ()}),
        ("run m --shape a=(5,)", "shape", {"a": (5,)}),
        ("run m --range a=-1.5,9007199254740993", "range", {"a": (-1.5, 2**53 + 1)}),
        ("run m --input a=b=c.npy", "input", {"a": "b=c.npy"}),
        ("run m --input a=1 --input b=2 --input a=3", "input", {"a": ("1", "3"), "b": "2"}),
        ("run m --inputs a", "inputs", "a"),
        ("bench m --inputs a --inputs b", "inputs", ("a", "b")),
        ("compare m --inputs a --inputs b", "inputs", ["a", "b"]),
        ("run m --backend micro --backend MICRO", "backend", "micro"),
        ("bench m", "threads", None),
        ("bench m --threads 1 --threads 2", "threads", [1, 2]),
        ("bench m --threads 1,2 --threads 4", "threads", [1, 2, 4]),
        ("compare m --threads 1,4", "threads", [1, 4]),
        ("compare m --seed 3", "seed", [3]),
        ("compare m --quantize", "quantize", True),
        (
            "compare m --shape a=1 --shape b=2 --shape a=3",
            "shape",
            [{"a": (1,), "b": (2,)}, {"a": (3,), "b": (2,)}],
        ),
    ],
)
def test_what_a_flag_passes(line, keyword, value):
    assert parsed(line)[keyword] == value


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run m --input a", "'a' is not of the form NAME=FILE"),
        ("bench m --threads 1,two", "'1,two' is not of the form 4 or 1,2,4"),
        ("compare m --threads 1,2,4", "--threads is given 3 times"),
        ("run m --range a=1", "'a=1' is not of the form NAME=LOW,HIGH"),
        ("run m --shape a=1 --shape a=2", "'a' is given twice"),
        ("compare m --shape a=1 --shape a=2 --shape a=3", "'a' is given three times"),
    ],
)
def test_a_bad_value_is_refused(cli, line, message):
    outcome = cli(*line.split())
    assert outcome.code == 2
    assert message in outcome.err


def test_no_flag_of_any_command_keeps_only_its_last_value():
    context = click.Context(group)
    for name in group.list_commands(context):
        _, command, _ = group.resolve_command(context, [name])
        for parameter in command.params:
            if isinstance(parameter, click.Option) and not parameter.is_flag:
                assert parameter.multiple, (name, parameter.name)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run m --seed 1 --seed 2", "--seed takes one value, but is given '1' and '2'"),
        ("run m -o a --output b", "--output takes one value, but is given 'a' and 'b'"),
        ("fit m --target a --target a --target b", "--target takes one value"),
        ("inspect m --save a --save b", "--save takes one value"),
        ("shrink m", "Missing option '-o'"),
    ],
)
def test_a_flag_for_one_value_refuses_two(cli, line, message):
    outcome = cli(*line.split())
    assert outcome.code == 2
    assert message in outcome.err


def test_a_new_row_of_the_table_becomes_a_flag(monkeypatch):
    row = Option("baud_rate", "int", "The speed of the serial line.", metavar="N")
    monkeypatch.setattr(options, "RUNTIME_OPTIONS", (*RUNTIME_OPTIONS, row))

    @click.command()
    @options.runtime()
    def command(**keywords):
        pass

    context = command.make_context("command", ["--baud-rate", "9600"])
    assert context.params["baud_rate"] == 9600
    assert "--baud-rate N The speed of the serial line." in " ".join(context.get_help().split())
