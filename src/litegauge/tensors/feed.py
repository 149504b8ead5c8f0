"""The inputs of one run of a command: given, generated, or some of each."""

import copy
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from litegauge.errors import RunError, UsageError, reworded
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, Port, select
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.options.values import with_streams
from litegauge.tensors.case_sources import MAX_CASES, CaseSource
from litegauge.tensors.checked_options import check_options, whole_number
from litegauge.tensors.generated_sources import generated_sources
from litegauge.tensors.given_sources import common_count, media_sources, tensor_sources
from litegauge.tensors.input_shapes import choose_shapes
from litegauge.tensors.ranges.suspects import suspects
from litegauge.tensors.streams.parts import Parts
from litegauge.tensors.twins import SAME_INPUTS, ConvertedSource
from litegauge.units import counted, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MAX_NAMED_SUSPECTS = 3


class Feed:
    """A command's cases. Each is a list with an array for every input, in the model's order.

    Making one checks the options and all given values, and raises UsageError if any is bad. Of
    images and WAV files it reads only the headers, so `case` can raise that too.

    Args:
        model: The model whose inputs are fed.
        cases: The number of cases that the user asked for.
        default_cases: The number of cases if none is asked for and no values are given.
        resizable: Whether a given array may set a dynamic shape. If not, its rows are cases.
        twin: A second model that is to get the same real values. See `for_twin`.
        options: The input options, as in `options.table`.

    Attributes:
        entry: The subgraph that runs, with its ports.
        count: The number of cases.
        shapes: The shape that each input runs with.
        inputs: What results say about each input.
        settings: The input options, for a result's `settings`. Under "prepared" is what was done
            to each input's files, if anything.
        warnings: About the choice of the entry, the shapes and the given values.
        value_warnings: Only those about the given values.
        files: Where given values come from, so that no output is written over them.
        skipped: The stray files among those.
    """

    def __init__(
        self,
        model: Model,
        *,
        cases: int | None = None,
        default_cases: int = 1,
        resizable: bool = True,
        twin: Model | None = None,
        **options: "Unpack[InputOptions]",
    ) -> None:
        if cases is not None:
            cases = whole_number(cases, "--cases", 1, MAX_CASES)
        self._twin = None if twin is None else _twins_entry(twin, options.get("signature"))
        self._resizable = resizable
        self._checked = check_options(model, with_streams(options), self._twin, cases)
        self.settings = self._checked.settings()
        given = self._open_given()
        self.count = _count_cases(self.entry.inputs, given, cases, default_cases)
        self._use(given | generated_sources(self._checked, self.shapes))

    def _open_given(self) -> dict[int, CaseSource]:
        """Settle the shapes, and make a source for each input that has given values."""
        checked = self._checked
        self.entry = checked.entry
        media = media_sources(checked, resizable=self._resizable)
        media_shapes = {position: tuple(each.describe().shape) for position, each in media.items()}
        resizing_items = {
            position: given.items
            for position, given in checked.given.by_input.items()
            if self._resizable and isinstance(given, Parts)
        }
        self.shapes, self._shape_warnings = choose_shapes(
            self.entry.inputs, checked.shapes | media_shapes, resizing_items
        )
        return media | tensor_sources(checked, self.shapes)

    def _use(self, sources: Mapping[int, CaseSource]) -> None:
        """Take a source for every input, and gather what they have to say."""
        self._sources = [sources[port.position] for port in self.entry.inputs]
        file_lists = self._checked.given.file_lists
        self.value_warnings = [
            *(warning for files in file_lists for warning in files.warnings()),
            *(warning for source in self._sources for warning in source.warnings),
        ]
        self.warnings = [*self.entry.warnings, *self._shape_warnings, *self.value_warnings]
        self.inputs = [source.describe() for source in self._sources]
        self.files = [path for files in file_lists for path in files.paths]
        self.skipped = [path for files in file_lists for path in files.skipped]
        prepared = {each.name: each.preparation for each in self.inputs if each.preparation}
        if prepared:
            self.settings["prepared"] = prepared

    def for_twin(self) -> "Feed":
        """The feed of the `twin` model: the same cases as real values, with no file read anew."""
        assert self._twin is not None
        second = copy.copy(self)
        second._twin = None
        second._checked = self._checked.for_twin(self._twin)
        second.settings = {key: self.settings[key] for key in self.settings if key != "prepared"}
        sources = second._open_given()
        for position, twin in second._checked.twins.items():
            if position not in sources:
                generated = self._sources[twin.port.position]
                port = second.entry.inputs[position]
                sources[position] = ConvertedSource(generated, twin, port, second.shapes[position])
        second._use(sources)
        if second._held_counts() != self._held_counts():
            names = f"{self.entry.model.name} and {second.entry.model.name}"
            message = f"the inputs of {names} differ in size, so they get different cases"
            raise UsageError(message, SAME_INPUTS)
        return second

    def _held_counts(self) -> list[int]:
        return sorted(source.count or 0 for source in self._sources)

    def case(self, number: int) -> list[Array]:
        """One case's arrays, in the model's order. They do not depend on the number of cases."""
        return [source.case(number) for source in self._sources]

    def __iter__(self) -> Iterator[list[Array]]:
        return map(self.case, range(self.count))

    def file_of(self, number: int) -> str | None:
        """The file that a case comes from, if any. Several cases may share one."""
        # An input with a single case serves them all, so its file tells none apart.
        by_count = sorted(self._sources, key=lambda source: -(source.count or 0))
        return next(filter(None, (source.place(number).file for source in by_count)), None)

    @property
    def is_audio(self) -> bool:
        """Whether the cases are the frames of WAV files."""
        return any(each.sample_rate_hz for each in self.inputs)

    def continues(self, number: int) -> bool:
        """Whether a case is a later frame of a WAV file, for which a model keeps its state."""
        sources = zip(self._sources, self.inputs, strict=True)
        return any(info.sample_rate_hz and each.place(number).number for each, info in sources)

    def resets(self, number: int, stateful: bool) -> bool:
        """Whether a model starts afresh at a case. Each WAV file is a stream of its own."""
        return not (self.continues(number) if self.is_audio else stateful)

    def with_count(self, count: int) -> "Feed":
        """A copy with another number of cases. Generated ones do not depend on their number."""
        changed = copy.copy(self)
        changed.count = count
        return changed

    def explain(self, error: RunError) -> RunError:
        """Add to a failed invoke's error the generated inputs that may have caused it."""
        ports = suspects(self.entry, error)
        generated = [port for port in ports if self.inputs[port.position].source != "given"]
        if not generated:
            return error
        # A plain integer is likelier to be an index or a size than an activation is.
        likeliest = [port for port in generated if _is_plain_integer(port)] or generated
        described = [f"{port} ({self.inputs[port.position].origin})" for port in likeliest]
        name = shlex.quote(likeliest[0].name)
        hint = (
            f"The generated values of {listed(described, _MAX_NAMED_SUSPECTS)} may be the cause. "
            f"Set valid ones with --range {name}=LOW,HIGH or --input {name}=FILE."
        )
        return reworded(error, hint=f"{hint}\n{error.hint}".strip())


def _twins_entry(twin: Model, key: str | None) -> Entry:
    """In `compare` each side has its own --signature, which the other model need not have."""
    return select(twin, key if any(each.key == key for each in twin.graph.signatures) else None)


def _is_plain_integer(port: Port) -> bool:
    return dtypes.is_integer(port.tensor.type) and not port.tensor.quantized


def _count_cases(
    ports: Sequence[Port], given: Mapping[int, CaseSource], asked: int | None, default: int
) -> int:
    """Settle the number of cases. An input that is given once serves every case."""
    counts = {
        str(ports[position]): source.count
        for position, source in given.items()
        if source.count is not None
    }
    if not counts:
        return asked or default
    held = common_count(counts)
    if asked is None:
        return held
    # More cases are of use only if some other input is generated, and so differs between them.
    can_make_more = held == 1 and len(counts) < len(ports)
    if asked > held and not can_make_more:
        raise UsageError(f"--cases is {asked:,}, but {counted(held, 'case')} are given")
    return asked
