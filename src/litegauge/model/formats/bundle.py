"""Take one model out of a bundle: a MediaPipe .task file, or any other zip archive."""

import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from litegauge.errors import UsageError
from litegauge.model.formats.archive import Archive
from litegauge.model.schema import IDENTIFIER_SPAN, has_identifier
from litegauge.units import counted, size

MAX_MEMBER_BYTES = 2**30  # For a model, and for all the bundles within a bundle together.
MAX_INNER_BUNDLES = 16

_BUNDLE_SUFFIXES = (".task", ".zip")
_MAX_LISTED = 20


class _Member(NamedTuple):
    """A model in a bundle. Its `name` starts with those of the bundles around it: "a.task:b"."""

    name: str
    archive: Archive
    file: str


def unpack_model(data: memoryview, bundle: str, wanted: str | None) -> tuple[str, bytes]:
    """Return the name and the bytes of a bundle's only model, or of the one that is `wanted`.

    `wanted` may be the end of a name, without the folders and bundles around it, or an inner
    bundle. `bundle` is what errors call the archive.
    """
    members = list(_Search(bundle).members(data, prefix=""))
    if not members:
        raise UsageError(f"{bundle} is a zip archive with no .tflite model in it")
    chosen = _matching(members, wanted) if wanted else members
    if not chosen:
        raise UsageError(f"{bundle} has no model '{wanted}'", _choices(bundle, members))
    if len(chosen) > 1:
        condition = f" that match '{wanted}'" if wanted else ""
        message = f"{bundle} holds {counted(len(chosen), 'model')}{condition}"
        raise UsageError(message, _choices(bundle, chosen))
    name, archive, file = chosen[0]
    return name, archive.read(file, MAX_MEMBER_BYTES, f"{bundle}:{name}")


class _Search:
    """A walk through a bundle and those within it. It has limits, as an archive can hold itself."""

    def __init__(self, bundle: str) -> None:
        self._bundle = bundle
        self._inner_bundles = 0
        self._inner_bytes = 0

    def members(self, data: memoryview, prefix: str) -> Iterator[_Member]:
        """Yield the models in an archive, with `prefix` before each name."""
        archive = Archive(data)
        if not archive.sizes:
            subject = f"{self._bundle}:{prefix}".removesuffix(":")
            raise UsageError(
                f"{subject} is a zip archive that is empty, cut off, or has too many files",
                "Download it again, or unpack it with a zip tool.",
            )
        for file, size_bytes in archive.sizes.items():
            path = PurePosixPath(file.lower())
            name = prefix + file
            if path.name.startswith("._"):
                continue  # macOS keeps a file's attributes under such a name.
            if path.suffix in _BUNDLE_SUFFIXES:
                self._count_inner_bundle(size_bytes)
                inner = archive.read(file, MAX_MEMBER_BYTES, f"{self._bundle}:{name}")
                yield from self.members(memoryview(inner), f"{name}:")
            elif path.suffix == ".tflite" or _starts_like_model(archive, file):
                yield _Member(name, archive, file)

    def _count_inner_bundle(self, size_bytes: int) -> None:
        self._inner_bundles += 1
        self._inner_bytes += size_bytes
        if self._inner_bundles > MAX_INNER_BUNDLES or self._inner_bytes > MAX_MEMBER_BYTES:
            raise UsageError(
                f"the archives within {self._bundle} are past the limit: "
                f"{MAX_INNER_BUNDLES} of them, of {size(MAX_MEMBER_BYTES)} in all",
                "Unpack it with a zip tool.",
            )


def _starts_like_model(archive: Archive, file: str) -> bool:
    try:
        return has_identifier(archive.head(file, IDENTIFIER_SPAN.stop, file))
    except UsageError:
        return False


def _matching(members: list[_Member], wanted: str) -> list[_Member]:
    exact = [member for member in members if member.name == wanted]
    return exact or [member for member in members if _steps(wanted) in _steps(member.name)]


def _steps(name: str) -> str:
    """A name with "/" around each folder, bundle and file, so that only whole ones match."""
    return "/" + name.lower().replace(":", "/").replace("\\", "/") + "/"


def _choices(bundle: str, members: list[_Member]) -> str:
    lines = ["Choose one as the model:"]
    for name, archive, file in members[:_MAX_LISTED]:
        argument = shlex.quote(f"{bundle}:{name}").replace("\n", "\\n")
        lines.append(f"  {argument}  ({size(archive.sizes[file])})")
    if len(members) > _MAX_LISTED:
        lines.append(f"  and {len(members) - _MAX_LISTED:,} more")
    return "\n".join(lines)
