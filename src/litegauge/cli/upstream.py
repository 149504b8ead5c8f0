"""A command whose arguments go untouched to one of upstream's tools in `compat`."""

import importlib
from typing import Any

import click

_ARGUMENTS = "litegauge.arguments"


class Tool(click.Command):
    """`-h` or `--help` alone shows this help; anything else is in upstream's syntax."""

    def __init__(self, name: str, module: str, text: str, usage: str = "--FLAG=VALUE...") -> None:
        super().__init__(name, help=text, options_metavar=usage)
        self._module = f"litegauge.compat.{module}"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = args
        return super().parse_args(ctx, ["--help"] if args in (["-h"], ["--help"]) else [])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if flags := getattr(importlib.import_module(self._module), "FLAGS", ()):
            with formatter.section("Flags, with their defaults"):
                formatter.write_dl([(flag.example, flag.summary) for flag in flags])

    def invoke(self, ctx: click.Context) -> Any:
        return importlib.import_module(self._module).main(ctx.meta[_ARGUMENTS])
