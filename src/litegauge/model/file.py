"""A model as the user has it: its bytes, its name and its graph."""

import hashlib
import mmap
import os
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from litegauge import files
from litegauge.errors import UsageError
from litegauge.model.formats import c_reader
from litegauge.model.formats.identify import not_a_model
from litegauge.model.formats.reader import read_graph
from litegauge.model.formats.writer import write_graph
from litegauge.model.graph import Graph
from litegauge.model.schema import IDENTIFIER
from litegauge.results.records import ModelInfo
from litegauge.units import size

MAX_MODEL_BYTES = 64 * 2**30


class Model:
    """A .tflite model, from a file, a C array, 'sample:NAME' or flatbuffer bytes.

    A file is memory-mapped, so its weights are read only when something needs them.
    """

    name: str
    data: memoryview  # The flatbuffer, exactly as the user gave it.
    path: Path | None  # A file that holds exactly `data`, if there is one.

    def __init__(self, source: "ModelLike", *, name: str | None = None) -> None:
        self.path = None
        if isinstance(source, Model):
            vars(self).update(vars(source))
            self.name = name or source.name
        elif isinstance(source, bytes | bytearray | memoryview):
            self.name = name or "model"
            self.data = memoryview(bytes(source))
        elif isinstance(source, str) and source.startswith("sample:"):
            from litegauge.model.builder.samples import sample

            self.name = name or source
            self.data = memoryview(write_graph(sample(source.removeprefix("sample:"))))
        elif isinstance(source, str | os.PathLike):
            self.name = name or os.fsencode(source).decode(errors="replace")
            self.data = self._open(Path(source))
        else:
            raise UsageError(
                f"a model cannot be made from {type(source).__name__}",
                "Give a path, 'sample:NAME', bytes or a Model.",
            )
        if self.data[4:8] != IDENTIFIER:
            raise not_a_model(self.name, bytes(self.data[:4096]), len(self.data))
        if "graph" not in vars(self):
            self.graph = read_graph(self.data, self.name)

    @classmethod
    def from_graph(cls, graph: Graph, name: str = "model") -> "Model":
        """Write a graph, such as an edited copy of another model's `graph`."""
        model = cls.__new__(cls)
        model.name, model.graph, model.path = name, graph, None
        model.data = memoryview(write_graph(graph))
        return model

    def _open(self, path: Path) -> memoryview:
        with files.reading(path) as file:
            length = os.fstat(file.fileno()).st_size
            head = file.read(4096)
            is_source = path.suffix.lower() in c_reader.SUFFIXES and head[4:8] != IDENTIFIER
            limit = c_reader.MAX_SOURCE_BYTES if is_source else MAX_MODEL_BYTES
            if length > limit:
                raise UsageError(f"{self.name} is {size(length)}; the limit is {size(limit)}")
            if length == 0 or head.lstrip().lower().startswith((b"version http", b"<!doctype")):
                raise not_a_model(self.name, head, length)
            if is_source:
                return memoryview(c_reader.read_c_array(head + file.read(), self.name))
            self.path = path.resolve()
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

    @cached_property
    def sha256(self) -> str:
        if self.path is None:
            return hashlib.sha256(self.data).hexdigest()
        # Hashing the mapping would make the whole file resident.
        digest = hashlib.sha256()
        with files.reading(self.path) as file:
            while block := file.read(2**20):
                digest.update(block)
        return digest.hexdigest()

    @property
    def size_bytes(self) -> int:
        return len(self.data)

    @property
    def info(self) -> ModelInfo:
        return ModelInfo(name=self.name, sha256=self.sha256, size_bytes=self.size_bytes)

    def save(self, path: files.PathLike) -> None:
        """Write the flatbuffer to a file."""
        files.write(path, self.data)

    def __bytes__(self) -> bytes:
        return bytes(self.data)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}, {self.size_bytes:,} bytes>"


ModelLike: TypeAlias = Model | files.PathLike | bytes | bytearray | memoryview
