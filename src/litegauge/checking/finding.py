"""Find the models that some paths stand for, and name each."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.file import Model, ModelLike
from litegauge.model.folder import models_in, name_within


class _Found(NamedTuple):
    name: str
    source: ModelLike
    path: str | None  # Absolute, if it is a file.


def find_models(given: Iterable[ModelLike], left_out: str | None = None) -> dict[str, ModelLike]:
    """Map names to models, in the order given. Folders are searched, but for the one `left_out`.

    A name is the path within the folder that was given, or else the file's own. If two files would
    share one, all are named from the folder that holds them all.
    """
    found: list[_Found] = []
    paths: set[str] = set()
    for source in given:
        for each in _models_of(source, left_out):
            if each.path not in paths:
                found.append(each)
            if each.path:
                paths.add(each.path)
    if len({each.name for each in found if each.path}) < len(paths):
        names = _distinct_names(paths)
        found = [each._replace(name=names[each.path]) if each.path else each for each in found]
    models: dict[str, ModelLike] = {}
    for place, each in enumerate(found, 1):
        # Models that are given as bytes all have one name.
        models[f"{each.name} ({place})" if each.name in models else each.name] = each.source
    return models


def matches(name: str, pattern: str) -> bool:
    """Whether a shell pattern matches a model's name, its end, or a folder in it."""
    pattern = pattern.replace("\\", "/").removeprefix("./").removeprefix("**/").strip("/")
    return fnmatchcase(f"/{name}/", f"*/{pattern}/*")


def _distinct_names(paths: set[str]) -> dict[str, str]:
    try:
        root = os.path.commonpath(list(paths))
    except ValueError:  # No folder holds files on two drives.
        return {path: files.path_text(Path(path).as_posix()) for path in paths}
    return {path: name_within(path, root) for path in paths}


def _models_of(source: ModelLike, left_out: str | None) -> Iterator[_Found]:
    if not isinstance(source, str | os.PathLike):
        name = source.name if isinstance(source, Model) else "model"
        yield _Found(Path(name).name, source, None)
        return
    path = os.fspath(source)
    if not os.path.isdir(path):  # noqa: PTH112  Path.is_dir raises for a name that is too long.
        yield _Found(files.path_text(Path(path).name), path, _absolute(path))
        return
    held = models_in(path, left_out)
    if not held:
        raise UsageError(
            f"the folder {path} holds no model",
            "In a folder, .tflite files and other flatbuffers count. Name C arrays and bundles.",
        )
    for name, file in held.items():
        yield _Found(name, file, _absolute(file))


def _absolute(path: str) -> str:
    return os.path.abspath(path)  # noqa: PTH100  A link keeps its own name.
