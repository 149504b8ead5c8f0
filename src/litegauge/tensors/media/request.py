"""What a source of images or of sound is made from."""

from collections.abc import Iterator

from msgspec import Struct

from litegauge.model.entry import Entry, Port
from litegauge.progress import progress
from litegauge.tensors.formats.layout import Shape
from litegauge.tensors.media.options import MediaOptions
from litegauge.tensors.streams.file_list import FileList
from litegauge.tensors.twins import Twin


class MediaRequest(Struct, frozen=True):
    """Files for one input. `pattern` is its shape, with -1 for each dimension that they may set."""

    files: FileList
    entry: Entry
    port: Port
    pattern: Shape
    twin: Twin | None
    options: MediaOptions

    def each_path(self) -> Iterator[str]:
        """Yield the files, and report the progress through them."""
        for number, path in enumerate(self.files.paths):
            progress("Checking files", number, len(self.files.paths))
            yield path
