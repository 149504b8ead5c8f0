"""Read the examples in a page of the docs.

A comment on the line before a block changes what is done with it. `<!-- not run -->` marks
commands that need something absent, such as a board. `<!-- varies -->` marks output that
depends on the computer, such as times.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"(?:<!-- (?P<mark>[\w ]+) -->\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```",
    re.DOTALL | re.MULTILINE,
)


class Command(NamedTuple):
    arguments: list[str]
    exit_code: int
    output: re.Match | None  # The block of text right below, if this is the last command above it.


def commands(block):
    """The commands of litegauge in a block of shell."""
    lines = block["text"].replace("\\\n", " ").splitlines()
    below = BLOCK.match(block.string, block.end() + len("\n\n"))
    output = below if below and below["language"] == "text" else None
    for line in lines:
        if line.startswith("litegauge "):
            code = re.search(r"# exits with (\d)", line)
            arguments = shlex.split(line, comments=True)[1:]
            yield Command(
                arguments, int(code[1]) if code else 0, output if line == lines[-1] else None
            )


def shown_passages(output):
    """The parts of an output that must be printed as they stand. A line of '...' parts them."""
    if output is None or output["mark"] == "varies":
        return []
    passages = re.split(r"^ *\.\.\.$", output["text"], flags=re.MULTILINE)
    return [" ".join(passage.split()) for passage in passages]
