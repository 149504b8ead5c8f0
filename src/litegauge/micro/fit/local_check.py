"""Hold the predicted faults against the micro wheel, by running the model and its slices."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import Node
from litegauge.micro.fit.arena_search import TimedOut, Wheel
from litegauge.micro.fit.blockers import Fault
from litegauge.model import dtypes
from litegauge.model.dtypes import Array
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.slices import Slicer
from litegauge.progress import progress
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.session.slice_runner import SliceRunner
from litegauge.tensors.feed import Feed
from litegauge.units import listed

MAX_SEARCH_OPS = 2_000  # The search loads a model many times, and each load is quadratic in them.
_UNPREDICTED = "Change the op's types, shapes or options to ones that its kernel takes."


@dataclass
class Trial:
    """The faults as the wheel leaves them: confirmed, dropped or added to."""

    wheel: Wheel
    model: Model
    allocator: Allocator
    faults: list[Fault]
    timeout: float
    warnings: list[Notice] = field(default_factory=list)
    minimum: int | None = None

    def hold(self, *, search: bool) -> None:
        try:
            self._hold(search)
        except (TimedOut, RunError) as error:
            message = f"The check on this machine stopped: {error.message}. {error.hint}"
            self.warnings.append(Notice("not-run", message.strip()))

    def _hold(self, search: bool) -> None:
        entry = select(self.model)
        feed = _feed(self.model)
        inputs = feed.case(0) if feed else None
        error = self.wheel.attempt(entry, inputs)
        suspects = [fault.node for fault in self.faults if fault.node and fault.refused]
        self._judge(self.allocator.nodes if error else suspects)
        if inputs is not None and not error:
            if search and not self.is_blocked:
                self._search(entry, inputs)
        elif error and self.is_blocked:
            self.faults = [f if f.node else replace(f, confirmed=True) for f in self.faults]
        elif error and feed and _may_be_the_values(feed, error):
            message = f"{error.message}. The generated inputs may be the cause: try your own with "
            self.warnings.append(Notice("not-run", message + "'litegauge run --backend micro'."))
        elif error:
            fix = "Run 'litegauge inspect' for defects, and export the model again."
            self.faults.append(Fault("refused", None, _cause(error), fix, confirmed=True))

    def _search(self, entry: Entry, inputs: list[Array]) -> None:
        if (count := len(self.allocator.nodes)) <= MAX_SEARCH_OPS:
            self.minimum = self.wheel.minimum(entry, inputs)
            return
        message = (
            f"The model ran on this machine, but its smallest arena here was not searched for: it "
            f"has {count:,} ops, and the limit is {MAX_SEARCH_OPS:,}. The targets' figures stand."
        )
        self.warnings.append(Notice("not-searched", message))

    @property
    def is_blocked(self) -> bool:
        return any(fault.stops_wheel for fault in self.faults)

    def _judge(self, nodes: list[Node]) -> None:
        predicted = {f.node for f in self.faults if f.stops_wheel}
        outcomes: dict[Hashable, str | None] = {}
        verdicts: dict[Node | None, str] = {}  # The cause of a failure, or '' if the op ran.
        for done, node in enumerate(nodes):
            progress("running each op alone", done, len(nodes))
            if (key := self._likeness(node)) not in outcomes:
                outcomes[key] = self._run_alone(node, node in predicted)
            if (outcome := outcomes[key]) is not None:
                verdicts[node] = outcome
        cleared = [f for f in self.faults if f.refused and verdicts.get(f.node) == ""]
        if stale := [fault.node for fault in cleared if fault.node and self._is_called(fault.node)]:
            message = (
                f"The installed TFLite Micro runs {listed(stale, 3)}, which older versions do not. "
                "Build your firmware from a version at least as new."
            )
            self.warnings.append(Notice("newer-kernel", message))
        self.faults = [
            replace(f, confirmed=bool(verdicts.get(f.node)) and f.stops_wheel)
            for f in self.faults
            if not (f.refused and verdicts.get(f.node) == "")
        ]
        self.faults += [
            Fault("refused", node, cause, _UNPREDICTED, confirmed=True)
            for node, cause in verdicts.items()
            if cause and node not in predicted
        ]

    def _run_alone(self, node: Node, is_predicted: bool) -> str | None:
        """Why the op fails, '' if it runs, or None if that cannot be told."""
        number, index = node.place
        slicer, has_kernel = self._slicers[number], node not in self.allocator.unsized
        if has_kernel and (node.op.subgraphs or slicer.obstacle(index)):
            return None  # The ops of its subgraphs are tried on their own.
        try:
            piece = slicer.cut([index])  # With the stored shapes, which are what micro uses.
        except UsageError:
            return None
        # An op that is never called must only prepare.
        feed = _feed(piece.entry.model) if self._is_called(node) else None
        inputs = feed.case(0) if feed else None
        if not (error := self.wheel.attempt(piece.entry, inputs)):
            return "" if feed or not self._is_called(node) else None
        if is_predicted or not feed or not inputs or error.phase != "invoke":
            return _cause(error)
        # Generated values can be wrong for one op, as an index can. Its real ones cannot.
        real = [self._activations.get(i) if number == 0 else None for i in piece.inputs]
        pairs = zip(real, inputs, strict=True)
        usable = [a for a, b in pairs if a is not None and (a.shape, a.dtype) == (b.shape, b.dtype)]
        if len(usable) < len(inputs):
            return None if _may_be_the_values(feed, error) else _cause(error)
        return _cause(error) if (error := self.wheel.attempt(piece.entry, usable)) else ""

    def _likeness(self, node: Node) -> Hashable:
        """Ops that are alike in all that a kernel checks are run once."""
        op = node.op
        if node in self.allocator.unsized:
            return op.name, op.custom, self.allocator.unsized[node]
        operands = [
            t and (t.type, t.shape, t.quantization, t.variable, t.data and bytes(t.data[:64]))
            for t in (*node.inputs, *node.outputs)
        ]
        options = repr(getattr(op.options, "__dict__", None))
        return op.name, options, op.custom_options, op.intermediates, node.place[0], *operands

    def _is_called(self, node: Node) -> bool:
        return node.place[0] in self._called

    @cached_property
    def _called(self) -> set[int]:
        return {0, *self.model.graph.reachable(self.model.graph.subgraphs[0])}

    @cached_property
    def _slicers(self) -> list[Slicer]:
        # Only the graph is read, and in the allocator's each RESHAPE's -1 is resolved.
        resolved = Model(self.model)
        resolved.graph = self.allocator.graph
        count = len(resolved.graph.subgraphs)
        return [Slicer(Entry(resolved, number, None, (), ())) for number in range(count)]

    @cached_property
    def _activations(self) -> dict[int, Array]:
        """Subgraph 0's values on LiteRT, if it can run the model."""
        try:
            with open_session(RuntimeConfig("builtin", timeout=self.timeout)) as session:
                runner = SliceRunner(session, Slicer(select(self.model)))
                return runner.activations(Feed(self.model).case(0))
        except LitegaugeError:
            return {}


def _feed(model: Model) -> Feed | None:
    """None where no values can be made, so that the model can only be loaded."""
    main = model.graph.subgraphs[0]
    if any(dtypes.bits(t.type) is None or -1 in t.shape for t in main.present(main.inputs)):
        return None
    try:
        return Feed(model)
    except UsageError:
        return None


def _may_be_the_values(feed: Feed, error: RunError) -> bool:
    return error.phase == "invoke" and feed.explain(error) is not error


def _cause(error: RunError) -> str:
    """The runtime's own reason, without the number that the op has in a slice."""
    if error.kind == "crash":
        return error.message.replace("micro", "TFLite Micro", 1)
    return f"TFLite Micro refuses it: {error.reason.rstrip('.')}"
