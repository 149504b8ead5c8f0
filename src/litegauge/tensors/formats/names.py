"""Tensor names as files hold them. A name comes from a model, so it could be anything."""

import re
from urllib.parse import quote, unquote

# A path that leaves its archive, a spreadsheet formula, a comment, or what a reader strips.
_UNSAFE = re.compile(
    r"""^[/=+\-@#"'\s,;\ufeff]|\s$|^\w:[/\\]|(^|/)\.\.(/|$)|\\|#case\d+$|[,;]\s*"?[=+\-@]"""
)


def to_file(name: str) -> str:
    """The name itself, or percent-encoded if it would be more than plain text."""
    if name.isprintable() and not _UNSAFE.search(name) and unquote(name) == name:
        return name
    return quote(name, safe="").replace("-", "%2D").replace(".", "%2E")


def from_file(name: str) -> str:
    plain = unquote(name)
    return plain if to_file(plain) == name else name
