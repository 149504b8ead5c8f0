"""Print errors and warnings to standard error."""

import sys

import click


def print_error(message: str, hint: str = "") -> None:
    """Print what went wrong, with the next step under it."""
    _print_labelled("error:", "red", message, hint)


def print_warning(message: str) -> None:
    """Print the message of one of a result's warnings."""
    _print_labelled("warning:", "yellow", message, hint="")


def _print_labelled(label: str, colour: str, message: str, hint: str) -> None:
    lines = _lines([message, *(hint.split("\n") if hint else ())], indent=len(label) + 1)
    indent = "\n" + " " * (len(label) + 1)
    click.echo(f"{click.style(label, fg=colour, bold=True)} {indent.join(lines)}", err=True)


def _lines(paragraphs: list[str], indent: int) -> list[str]:
    """Wrap only where there is a width. In a pipe, a script can grep a message as one line."""
    from litegauge.render.blocks import printable
    from litegauge.render.wrapping import width_of, wrapped

    lines = list(map(printable, paragraphs))
    width = width_of(sys.stderr)
    if width is None:
        return lines
    # The arguments are the paths that a message is likeliest to quote.
    return [line for each in lines for line in wrapped(each, width - indent, whole=sys.argv[1:])]
