"""Write a failing case as files that show it again: under pytest, or in firmware on a board."""

import io
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port
from litegauge.model.formats import c_writer
from litegauge.numerics.tolerance import Tolerance
from litegauge.session.config import RuntimeConfig

if TYPE_CHECKING:
    import jinja2

FILES = ("model.tflite", "inputs.npz", "expected.npz", "test_reproducer.py", "reproducer.h")


def check_folder(folder: files.PathLike, *sources: object) -> None:
    """Refuse, before any work, a folder that cannot be made or whose `FILES` are `sources`."""
    path = Path(folder)
    if not path.exists():
        upwards = (path, *path.absolute().parents)
        outermost_missing = next(each for each in upwards if each.parent.exists())
        files.check_writable(outermost_missing)
    elif not path.is_dir():
        raise UsageError(f"{folder} is a file, not a folder", "Choose another name.")
    else:
        for name in FILES:
            files.check_writable(path / name, *sources)


def write_reproducer(
    folder: files.PathLike,
    entry: Entry,
    inputs: Sequence[Array],
    expected: Sequence[Array],
    tolerances: Sequence[Tolerance],
    config: RuntimeConfig,
    summary: str,
) -> None:
    """Write `FILES` for one case.

    Args:
        folder: Where to write them. It is made if it is missing.
        entry: The model that fails.
        inputs: The values of each of the entry's inputs.
        expected: The base's values for each of its outputs.
        tolerances: The tolerance for each of its outputs.
        config: The config on which it fails.
        summary: A sentence on what that config gets wrong.
    """
    contents: Sequence[bytes | memoryview | str] = (
        entry.model.data,
        _npz_archive(inputs),
        _npz_archive(expected),
        _pytest_file(entry, tolerances, config, summary, has_inputs=bool(inputs)),
        _c_header(entry, inputs, expected, tolerances, summary),
    )
    files.make_folder(folder)
    for name, content in zip(FILES, contents, strict=True):
        files.write(Path(folder) / name, content)


def _npz_archive(arrays: Sequence[Array]) -> bytes:
    """Store arrays by position, as arr_0, arr_1..., which no tensor's name can upset."""
    # Strings held as objects would be pickled.
    plain = [array.astype(bytes) if array.dtype == object else array for array in arrays]
    stream = io.BytesIO()
    np.savez(stream, *plain)
    return stream.getvalue()


def _pytest_file(
    entry: Entry,
    tolerances: Sequence[Tolerance],
    config: RuntimeConfig,
    summary: str,
    *,
    has_inputs: bool,
) -> str:
    return _template("test_reproducer.py.jinja").render(
        summary=summary,
        run_keywords=_run_keywords(config, entry),
        tolerances=[(tolerance.atol, tolerance.rtol) for tolerance in tolerances],
        has_inputs=has_inputs,
    )


def _run_keywords(config: RuntimeConfig, entry: Entry) -> dict[str, Any]:
    """The keywords for `litegauge.run`: the backend, and whatever else is not the default."""
    defaults = RuntimeConfig().options
    options = config.options
    backend = options.pop("backend")
    keywords = {name: value for name, value in options.items() if value != defaults[name]}
    keywords["backend"] = backend
    if config.delegate and not config.host and Path(config.delegate).is_file():
        # The test may be run from any folder.
        keywords["delegate"] = str(Path(config.delegate).resolve())
    if entry.signature:
        keywords["signature"] = entry.signature.key
    return keywords


class _PortValues(NamedTuple):
    """An input or an output as the C header shows it."""

    description: str
    data: Array | bytes


def _c_header(
    entry: Entry,
    inputs: Sequence[Array],
    expected: Sequence[Array],
    tolerances: Sequence[Tolerance],
    summary: str,
) -> str:
    return _template("reproducer.h.jinja").render(
        summary=summary,
        includes=c_writer.INCLUDES,
        array=partial(c_writer.array, qualifiers="static const"),
        model=entry.model.data,
        inputs=_port_values(entry.inputs, inputs),
        expected=_port_values(entry.outputs, expected),
        atol=np.array([tolerance.atol for tolerance in tolerances], float),
        rtol=np.array([tolerance.rtol for tolerance in tolerances], float),
    )


def _port_values(ports: Sequence[Port], arrays: Sequence[Array]) -> list[_PortValues]:
    described = []
    for port, array in zip(ports, arrays, strict=True):
        data = dtypes.encode(array, "string") if array.dtype == object else array
        described.append(_PortValues(f"{port}: {port.tensor.type} {list(array.shape)}", data))
    return described


@cache
def _template(name: str) -> "jinja2.Template":
    import jinja2  # It is slow to import, and few runs write a reproducer.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("litegauge.accuracy", "templates"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(repr=repr, comment=c_writer.comment)
    return environment.get_template(name)
