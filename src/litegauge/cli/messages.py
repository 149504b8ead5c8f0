"""Print errors and warnings to standard error."""

import click


def print_error(message: str, hint: str = "") -> None:
    """Print what went wrong, with the next step under it."""
    _print_labelled("error:", "red", message, hint)


def print_warning(message: str) -> None:
    """Print the message of one of a result's warnings."""
    _print_labelled("warning:", "yellow", message, hint="")


def _print_labelled(label: str, colour: str, message: str, hint: str) -> None:
    from litegauge.render.blocks import printable

    click.echo(f"{click.style(label, fg=colour, bold=True)} {printable(message)}", err=True)
    if not hint:
        return
    indent = " " * len(label)
    for line in hint.split("\n"):
        click.echo(f"{indent} {printable(line)}", err=True)
