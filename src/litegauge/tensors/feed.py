"""The inputs of one run of a command: given, generated, or some of each."""

import copy
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from litegauge.errors import RunError, UsageError, reworded
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Port
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.tensors.case_sources import CaseSource, generated_sources
from litegauge.tensors.checked_options import check_options, whole_number
from litegauge.tensors.given_sources import common_count, given_sources
from litegauge.tensors.input_shapes import choose_shapes
from litegauge.tensors.ranges.suspects import suspects
from litegauge.units import counted, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_CASES = 1_000_000
_MAX_NAMED_SUSPECTS = 3


class Feed:
    """A command's cases. Each is a list with an array for every input, in the model's order.

    Making one checks the options and all given values, and raises UsageError if any is bad.

    Args:
        model: The model whose inputs are fed.
        cases: The number of cases that the user asked for.
        default_cases: The number of cases if none is asked for and no values are given.
        resizable: Whether a given array may set a dynamic shape. If not, its rows are cases.
        options: The input options, as in `options.table`.

    Attributes:
        entry: The subgraph that runs, with its ports.
        count: The number of cases.
        shapes: The shape that each input runs with.
        inputs: What results say about each input.
        settings: The input options, for a result's `settings`.
        warnings: About the choice of the entry, the shapes and the given values.
        value_warnings: Only those about the given values.
        files: Where given values come from, so that no output is written over them.
    """

    def __init__(
        self,
        model: Model,
        *,
        cases: int | None = None,
        default_cases: int = 1,
        resizable: bool = True,
        **options: "Unpack[InputOptions]",
    ) -> None:
        checked = check_options(model, options)
        self.entry = checked.entry
        ports = self.entry.inputs
        resizing_items = checked.given.by_input if resizable else {}
        self.shapes, shape_warnings = choose_shapes(ports, checked.shapes, resizing_items)

        given = given_sources(checked, self.shapes)
        self.count = _count_cases(ports, given, cases, default_cases)
        sources = given | generated_sources(checked, self.shapes)
        self._sources = [sources[port.position] for port in ports]

        self.value_warnings = [warning for source in self._sources for warning in source.warnings]
        self.warnings = [*self.entry.warnings, *shape_warnings, *self.value_warnings]
        self.inputs = [source.describe() for source in self._sources]
        self.settings = checked.settings()
        self.files = [item.source for items in checked.given.by_input.values() for item in items]

    def case(self, number: int) -> list[Array]:
        """One case's arrays, in the model's order. They do not depend on the number of cases."""
        return [source.case(number) for source in self._sources]

    def __iter__(self) -> Iterator[list[Array]]:
        return map(self.case, range(self.count))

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


def _is_plain_integer(port: Port) -> bool:
    return dtypes.is_integer(port.tensor.type) and not port.tensor.quantized


def _count_cases(
    ports: Sequence[Port], given: Mapping[int, CaseSource], asked: int | None, default: int
) -> int:
    """Settle the number of cases. An input that is given once serves every case."""
    if asked is not None:
        asked = whole_number(asked, "--cases", 1, MAX_CASES)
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
