"""Rewrite a region so that it computes its output one band after another.

For each band, a pass from the last op to the first finds the rows that every tensor must hold.
A pass from the first op to the last then copies the ops, with crops where rows are in the way.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.regions.cuts import COLUMNS, CONVOLUTIONS, ROWS, Cut, sliding_window
from litegauge.micro.regions.finding import Region
from litegauge.micro.regions.windows import Border, Span, Window, smallest_band
from litegauge.micro.shrink.tiling.draft import Band, Draft
from litegauge.model.schema import fb


@dataclass(frozen=True)
class Tiling:
    """One way to run a region in bands. The sets hold indices of ops in the subgraph.

    A SAME op computes wrong rows at the edges of a band. It is cheapest in memory to let them flow
    through the later ops. Cropping them first saves those ops' time, and padding saves all of it.
    """

    region: Region
    sizes: tuple[int, ...]  # The rows of the region's output in each band.
    step: int = 1  # The search keeps the sizes multiples of this, but for the last one.
    cropped: frozenset[int] = frozenset()  # These get no more rows than they need.
    padded: frozenset[int] = frozenset()  # These become a PAD and a VALID convolution.
    # Cut the inputs into all their bands at the start, so that each band's share can be freed.
    cuts_first: bool = False


class _Need(NamedTuple):
    """What a band needs of a tensor."""

    right: Span  # The rows that must have their true values.
    held: Span  # Those and any others that must be there, to keep a later op's windows in place.


def can_be_padded(op: PlacedOp, window: Window) -> bool:
    """Whether a PAD can replace an op's own padding. Not a pool's, which is no row of zeros."""
    return window.is_same and window.size > 1 and op.name in CONVOLUTIONS


def add_bands(draft: Draft, tiling: Tiling) -> list[int]:
    """Add the ops that replace a region. Returns the number of ops in the draft after each band."""
    region = tiling.region
    edges = pairwise(accumulate(tiling.sizes, initial=0))
    writers = [_BandWriter(draft, tiling, Span(*edge)) for edge in edges]
    if tiling.cuts_first:
        for writer in writers:
            writer.cut_inputs()
    parts = []
    op_counts = []
    for writer in writers:
        parts.append(writer.add_ops())
        op_counts.append(len(draft.operators))
    draft.join(parts, region.axis, region.output)
    return op_counts


class _BandWriter:
    """Adds the ops that compute the rows `output` of a region's output."""

    def __init__(self, draft: Draft, tiling: Tiling, output: Span) -> None:
        self._draft = draft
        self._tiling = tiling
        self._region = tiling.region
        self._axis = tiling.region.axis
        self._output = output
        self._needs = {self._region.output: _Need(output, output)}  # By tensor.
        self._fed: dict[PlacedOp, Span] = {}  # The fewest input rows that each op can run on.
        self._bands: dict[int, Band] = {}  # By the tensor of which they hold rows.
        self._crops: dict[tuple[int, Span], Band] = {}
        for op, cut in zip(self._region.ops[::-1], self._region.cuts[::-1], strict=True):
            self._trace_back(op, cut)

    def cut_inputs(self) -> None:
        """Copy this band's rows out of the inputs that only the region still needs."""
        for index in sorted(self._region.ending_inputs.intersection(self._needs)):
            self._bands[index] = self._crop(index, self._needs[index].held)

    def add_ops(self) -> int:
        """Add a copy of each op, and return the index of the band's output."""
        for op, cut in zip(self._region.ops, self._region.cuts, strict=True):
            self._add_op(op, cut)
        return self._crop(self._region.output, self._output).tensor

    def _trace_back(self, op: PlacedOp, cut: Cut) -> None:
        """Add what an op needs of its inputs to what their other readers need."""
        right, held = self._needs[op.op.outputs[0]]
        if isinstance(cut.window, Border) or op.place.index in self._tiling.padded:
            fed = cut.window.reads(held)
        else:
            fed = smallest_band(cut.window, right, held)
        self._fed[op] = fed
        need = _Need(cut.window.reads(right), fed)
        for index in self._cut_activations(op, cut):
            other = self._needs.get(index, need)
            self._needs[index] = _Need(need.right.hull(other.right), need.held.hull(other.held))

    def _add_op(self, op: PlacedOp, cut: Cut) -> None:
        draft = self._draft
        fed = self._rows_to_feed(op, cut)
        inputs = list(op.op.inputs)
        for position, axis in cut.axes.items():
            tensor = op.input(position)
            if tensor.constant:
                inputs[position] = draft.constant(draft.stock.part_of_constant(tensor, axis, fed))
            else:
                inputs[position] = self._crop(inputs[position], fed).tensor

        options = op.op.options
        computed: Span | None = self._needs[op.op.outputs[0]].held
        assert computed
        if isinstance(cut.window, Border):
            above = cut.window.above
            computed = computed.hull(Span(fed.start + above, fed.stop + above))
            paddings = [tuple(each) for each in op.input(1).values.tolist()]
            paddings[self._axis] = _padding(cut.window, computed)
            inputs[1] = draft.constant(draft.stock.integers(tuple(paddings)))
        elif op.place.index in self._tiling.padded:
            inputs[0] = self._padded_input(op, inputs[0], computed)
            options = draft.stock.changed(options, padding=fb.Padding.VALID)
        else:
            computed = cut.window.computes(fed)
            assert computed
        output = draft.resized(op.op.outputs[0], self._axis, computed.size)
        draft.add_copy(op, tuple(inputs), output, options)
        self._bands[op.op.outputs[0]] = Band(output, computed)

    def _rows_to_feed(self, op: PlacedOp, cut: Cut) -> Span:
        """All the rows that the op's inputs have, if that spares a crop, or else the fewest."""
        fewest = self._fed[op]
        is_exact = op.place.index in self._tiling.cropped or op.place.index in self._tiling.padded
        bands = [
            self._bands[each] for each in self._cut_activations(op, cut) if each in self._bands
        ]
        if is_exact or not bands or isinstance(cut.window, Border):
            return fewest
        common = bands[0].span
        for band in bands[1:]:
            common = common.overlap(band.span)
        return common if cut.window.gives(common, self._needs[op.op.outputs[0]].held) else fewest

    def _padded_input(self, op: PlacedOp, index: int, output: Span) -> int:
        """Add the padding that a SAME convolution has around these rows of its whole output."""
        paddings = [(0, 0)] * len(op.output.shape)
        for axis in (ROWS, COLUMNS):
            window = sliding_window(op, axis)
            paddings[axis] = _padding(window, output if axis == self._axis else window.whole_output)
        return self._draft.pad(index, tuple(paddings)) if any(map(any, paddings)) else index

    def _crop(self, index: int, span: Span) -> Band:
        """These rows of a tensor: from its band, or from the whole if it is an input."""
        if (index, span) not in self._crops:
            whole = Band(index, Span(0, self._draft.tensors[index].shape[self._axis]))
            source = self._bands.get(index, whole)
            self._crops[index, span] = self._draft.crop(source, self._axis, span)
        return self._crops[index, span]

    @staticmethod
    def _cut_activations(op: PlacedOp, cut: Cut) -> list[int]:
        return [op.op.inputs[position] for position in cut.axes if not op.input(position).constant]


def _padding(window: Window | Border, output: Span) -> tuple[int, int]:
    """How many rows above and below the input these output rows reach."""
    start, stop = window.reach(output)
    return max(0, -start), max(0, stop - window.rows)
