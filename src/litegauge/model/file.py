"""A model as the user has it: its bytes, its name and its graph."""

import hashlib
import mmap
import os
from pathlib import Path
from typing import NamedTuple, TypeAlias

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.formats import c_reader
from litegauge.model.formats.identify import HEAD_BYTES, is_bundle, not_a_model
from litegauge.model.formats.reader import read_graph
from litegauge.model.formats.writer import write_graph
from litegauge.model.graph import Graph
from litegauge.model.schema import has_identifier
from litegauge.results.records import ModelInfo
from litegauge.units import size

MAX_MODEL_BYTES = 64 * 2**30
MAX_COPIED_BYTES = 128 * 2**20

_SAMPLE_PREFIX = "sample:"
_HASH_BLOCK_BYTES = 2**20
# How a Git LFS pointer and a web page start. A failed download leaves one under any suffix.
_FAILED_DOWNLOADS = (b"version http", b"<!doctype")


class Model:
    """A .tflite model.

    A file is read at once, so later changes to it do not matter. Only one above 128 MiB is
    memory-mapped instead, and must then stay as it is while the model is in use.

    Args:
        source: The path of a .tflite file or of C source that holds one as an array,
            'sample:NAME', a flatbuffer's bytes, or another Model. A .task file or other zip
            archive gives the model in it; if it holds several, write 'bundle.task:member.tflite'.
        name: What messages and results call the model. By default it is the path or the sample,
            the other Model's name, or 'model' for bytes.

    Attributes:
        name: What messages and results call the model.
        data: The flatbuffer, exactly as it was given.
        path: The file that held exactly `data` when it was opened, or None if there was none.
        graph: The subgraphs, ops and tensors, as immutable values.

    Raises:
        UsageError: The source cannot be read, is not a model, is damaged or is too large.
    """

    name: str
    data: memoryview
    path: Path | None
    graph: Graph

    def __init__(self, source: "ModelLike", *, name: str | None = None) -> None:
        if isinstance(source, Model):
            self.name = name or source.name
            self.data = source.data
            self.path = source.path
            self.graph = source.graph
            self._sha256: str | None = source._sha256
            self._source_file: Path | None = source._source_file
            return
        source, member = _file_and_member(source)
        self.name = name or _default_name(source)
        self.data, self.path, self._source_file = _load(source, self.name)
        if is_bundle(self.data):
            from litegauge.model.formats.bundle import unpack_model  # Lazily, as zipfile is slow.

            member, data = unpack_model(self.data, self.name, member)
            self.name = name or f"{self.name}:{member}"
            self.data = memoryview(data)
            self.path = None
        elif member:
            raise UsageError(f"{self.name} is not a zip archive, so it has no member '{member}'")
        if not has_identifier(self.data):
            raise not_a_model(self.name, bytes(self.data[:HEAD_BYTES]), len(self.data))
        self.graph = read_graph(self.data, self.name)
        self._sha256 = None

    @classmethod
    def from_graph(cls, graph: Graph, name: str = "model") -> "Model":
        """Write a graph as a new model.

        Args:
            graph: What the model holds, such as an edited copy of another model's `graph`.
            name: What messages and results call the model.

        Returns:
            A model that is held in memory.

        Raises:
            UsageError: The installed schema cannot store an op, a type or a value of the graph.
        """
        # __init__ would parse the bytes again, only to find this graph.
        model = cls.__new__(cls)
        model.name = name
        model.data = memoryview(write_graph(graph))
        model.path = None
        model.graph = graph
        model._sha256 = None
        model._source_file = None
        return model

    @property
    def sha256(self) -> str:
        """The SHA-256 of the flatbuffer, in hexadecimal. It is computed on first use."""
        if self._sha256 is None:
            self._sha256 = _hash(self.data, mapped_path(self))
        return self._sha256

    @property
    def size_bytes(self) -> int:
        """The size of the flatbuffer."""
        return len(self.data)

    @property
    def info(self) -> ModelInfo:
        """The name, hash and size, as a result records them."""
        return ModelInfo(name=self.name, sha256=self.sha256, size_bytes=self.size_bytes)

    def save(self, path: files.PathLike) -> None:
        """Write the flatbuffer to a file.

        Args:
            path: The file to create or replace.

        Raises:
            UsageError: The file cannot be written.
        """
        files.write(path, self.data)

    def __bytes__(self) -> bytes:
        """Return a copy of the flatbuffer."""
        return bytes(self.data)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}, {self.size_bytes:,} bytes>"


ModelLike: TypeAlias = Model | files.PathLike | bytes | bytearray | memoryview


def mapped_path(model: Model) -> Path | None:
    """The file that a model is mapped from, or None if its bytes are in memory."""
    return model.path if isinstance(model.data.obj, mmap.mmap) else None


def source_file(model: Model) -> Path | None:
    """The file that a model came from, even if that is C source or a bundle."""
    return model._source_file


class _Contents(NamedTuple):
    """A source's bytes, the file that holds exactly those, and the file that they came from."""

    data: memoryview
    path: Path | None = None
    source_file: Path | None = None


def _file_and_member(source: ModelLike) -> tuple[ModelLike, str | None]:
    is_sample = isinstance(source, str) and source.startswith(_SAMPLE_PREFIX)
    if isinstance(source, str | os.PathLike) and not is_sample:
        return files.split_member(source)
    return source, None


def _default_name(source: ModelLike) -> str:
    if isinstance(source, str | os.PathLike):
        return files.path_text(source)
    return "model"


def _load(source: object, name: str) -> _Contents:
    if isinstance(source, bytes | bytearray | memoryview):
        return _Contents(memoryview(bytes(source)))
    if isinstance(source, str) and source.startswith(_SAMPLE_PREFIX):
        from litegauge.model.samples import sample  # Lazily, as most runs are given a file.

        graph = sample(source.removeprefix(_SAMPLE_PREFIX))
        return _Contents(memoryview(write_graph(graph)))
    if isinstance(source, str | os.PathLike):
        return _load_file(Path(source), name)
    raise UsageError(
        f"a model cannot be made from {type(source).__name__}",
        "Give a path, 'sample:NAME', bytes or a Model.",
    )


def _load_file(path: Path, name: str) -> _Contents:
    """Read or map a flatbuffer, or parse the array in C source."""
    with files.reading(path) as file:
        length = os.fstat(file.fileno()).st_size
        head = file.read(HEAD_BYTES)
        is_c_source = path.suffix.lower() in c_reader.SUFFIXES and not has_identifier(head)
        limit = c_reader.MAX_SOURCE_BYTES if is_c_source else MAX_MODEL_BYTES
        if length > limit:
            raise UsageError(f"{name} is {size(length)}; the limit is {size(limit)}")
        if length == 0 or head.lstrip().lower().startswith(_FAILED_DOWNLOADS):
            raise not_a_model(name, head, length)
        resolved = path.resolve()
        if is_c_source:
            array = c_reader.read_c_array(head + file.read(), name)
            return _Contents(memoryview(array), None, resolved)
        # Reading a mapping after its file is cut short kills the process.
        if length <= MAX_COPIED_BYTES:
            file.seek(0)
            return _Contents(memoryview(file.read()), resolved, resolved)
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return _Contents(memoryview(mapping), resolved, resolved)


def _hash(data: memoryview, path: Path | None) -> str:
    if path is None:
        return hashlib.sha256(data).hexdigest()
    # Hashing the mapping would make the whole file resident.
    digest = hashlib.sha256()
    with files.reading(path) as file:
        while block := file.read(_HASH_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()
