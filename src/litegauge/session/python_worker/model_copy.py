"""A private file with a model's bytes, for workers to load.

A runtime maps the file that it loads, as it does in an app. It would crash, or run other weights,
if the user's own file were overwritten meanwhile, as a training script does.
"""

import os
import tempfile
import weakref
from pathlib import Path

from litegauge.model.file import Model

_COPIES: weakref.WeakKeyDictionary[Model, Path] = weakref.WeakKeyDictionary()


def private_copy(model: Model) -> Path | None:
    """The path of a copy that lasts as long as the model, or None if there is no room for one."""
    if model not in _COPIES:
        try:
            _COPIES[model] = _write(model)
        except OSError:
            return None
    return _COPIES[model]


def _write(model: Model) -> Path:
    descriptor, name = tempfile.mkstemp(prefix="litegauge-", suffix=".tflite")
    path = Path(name)
    weakref.finalize(model, _remove, path, os.getpid())
    with os.fdopen(descriptor, "wb") as file:
        file.write(model.data)
    return path


def _remove(path: Path, owner_pid: int) -> None:
    if os.getpid() == owner_pid:  # A forked child must leave its parent's copy.
        path.unlink(missing_ok=True)
