"""Tensor names as files hold them. A name comes from a model, so it could be anything."""

import re
from urllib.parse import quote, unquote

# Cases that differ in shape cannot be stacked, so an .npz has a member for each: NAME#case0...
_CASE_SUFFIX = r"#case\d+$"
_UNSAFE_PATTERNS = (
    r"^/|^\w:[/\\]|(^|/)\.\.(/|$)|\\",  # A path that leaves its archive.
    r'^[=+\-@]|[,;]\s*"?[=+\-@]',  # A spreadsheet's formula, in the first cell or a later one.
    r"^#",  # A comment.
    r"""^["'\s,;\ufeff]|\s$""",  # What a reader strips.
    _CASE_SUFFIX,
)
_UNSAFE = re.compile("|".join(_UNSAFE_PATTERNS))


def to_file(name: str) -> str:
    """The name itself, or percent-encoded if it would be more than plain text."""
    if name.isprintable() and not _UNSAFE.search(name) and unquote(name) == name:
        return name
    return quote(name, safe="").replace("-", "%2D").replace(".", "%2E")


def from_file(name: str) -> str:
    """Undo `to_file`. A name that `to_file` would not have written stays as it is."""
    decoded = unquote(name)
    return decoded if to_file(decoded) == name else name


def with_case(label: str, number: int) -> str:
    """The name of the .npz member that holds one case of a tensor."""
    return f"{label}#case{number}"


def without_case(member: str) -> str:
    """Undo `with_case`. Any other name stays as it is."""
    return re.sub(_CASE_SUFFIX, "", member)
