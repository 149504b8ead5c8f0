"""Write a disagreement as files that show it again: on a host with pytest, or on a board."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry
from litegauge.model.formats import c_writer
from litegauge.numerics.tolerance import Tolerance
from litegauge.options.keywords import OneBackendOptions
from litegauge.session.config import RuntimeConfig

FILES = ("model.tflite", "inputs.npz", "expected.npz", "test_reproducer.py", "reproducer.h")

_TEST = """\
# Written by litegauge. Run it with: pytest test_reproducer.py
from pathlib import Path

import numpy as np

import litegauge
from litegauge.testing import assert_outputs_close

HERE = Path(__file__).parent
SUMMARY = {summary!r}
TARGET = {config!r}
TOLERANCES = {tolerances!r}  # atol and rtol of each output, in stored values


def test_outputs_match():
    print(SUMMARY)
    result = litegauge.run(HERE / "model.tflite", inputs={inputs}, **TARGET)
    with np.load(HERE / "expected.npz") as expected:
        pairs = zip(result.arrays.values(), expected.values(), TOLERANCES, strict=True)
        for actual, wanted, (atol, rtol) in pairs:
            wanted = wanted.astype(object) if wanted.dtype.kind == "S" else wanted
            assert_outputs_close(actual, wanted, atol=atol, rtol=rtol)
"""


def check_folder(folder: files.PathLike, *sources: object) -> None:
    """Refuse, before any work, a folder that cannot be made or whose files are inputs."""
    path = Path(folder)
    if not path.exists():
        top = next(each for each in (path, *path.absolute().parents) if each.parent.exists())
        files.check_writable(top)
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
    """Write `FILES` for one case. The three sequences follow the order of the entry's ports.

    `target` is the runtime at fault, and `summary` says in a sentence what it gets wrong.
    """
    test = _TEST.format(
        summary=summary,
        config=_keywords(config, entry),
        tolerances=[(each.atol, each.rtol) for each in tolerances],
        inputs='HERE / "inputs.npz"' if inputs else None,
    )
    header = _header(entry, inputs, expected, tolerances, summary)
    contents: Sequence[bytes | memoryview | str] = (
        entry.model.data,
        _archive(inputs),
        _archive(expected),
        test,
        header,
    )
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
    for name, content in zip(FILES, contents, strict=True):
        files.write(Path(folder) / name, content)


def _keywords(config: RuntimeConfig, entry: Entry) -> Mapping[str, Any]:
    usual = RuntimeConfig()
    chosen = {
        key: value
        for key in OneBackendOptions.__annotations__
        if (value := getattr(config, key)) != getattr(usual, key) or key == "backend"
    }
    if config.delegate and not config.host and Path(config.delegate).is_file():
        chosen["delegate"] = str(Path(config.delegate).resolve())
    return chosen | ({"signature": entry.signature.key} if entry.signature else {})


def _archive(arrays: Sequence[Array]) -> bytes:
    """By position, as arr_0, arr_1..., which no tensor's name can upset."""
    plain = [each.astype(bytes) if each.dtype == object else each for each in arrays]
    np.savez(stream := io.BytesIO(), *plain)
    return stream.getvalue()


def _header(
    entry: Entry,
    inputs: Sequence[Array],
    expected: Sequence[Array],
    tolerances: Sequence[Tolerance],
    summary: str,
) -> str:
    parts = [
        c_writer.comment(summary),
        "/* An element passes if |output - expected| <= atol + rtol * |expected|. */",
        f"#pragma once\n\n{c_writer.INCLUDES}",
        c_writer.array("reproducer_model", entry.model.data, align=16, qualifiers="static const"),
    ]
    sides = (("input", entry.inputs, inputs), ("expected", entry.outputs, expected))
    for stem, ports, arrays in sides:
        for port, values in zip(ports, arrays, strict=True):
            name = f"reproducer_{stem}_{port.position}"
            flat = c_writer.array(name, _storable(values), qualifiers="static const")
            parts += [c_writer.comment(f"{port}: {port.tensor.type} {list(values.shape)}"), flat]
    for name in ("atol", "rtol"):
        limits = np.array([getattr(each, name) for each in tolerances], float)
        parts.append(c_writer.array(f"reproducer_{name}", limits, qualifiers="static const"))
    return "\n".join(parts)


def _storable(values: Array) -> Array | bytes:
    return dtypes.encode(values, "string") if values.dtype == object else values
